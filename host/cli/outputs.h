/* The files that a render writes for each view: their names, their checks and their saving. */
#ifndef PHOTIC_CLI_OUTPUTS_H
#define PHOTIC_CLI_OUTPUTS_H

#include "setup.h"

#include <limits.h>

/* One byte longer than the system allows, so that a name that was cut short is never usable. */
typedef struct file_path {
    char text[PATH_MAX + 1];
} file_path;

__attribute__((format(printf, 2, 3))) void path_append(file_path *path, const char *format, ...);

typedef struct output_plan {
    const scene_setup *setup;
    file_path picture;        /* before a view's number goes in */
    bool is_pattern;          /* the user wrote its name, so #### in it is a mark */
    pass_requests pass_files; /* the passes that get files of their own */
    unsigned passes, layers;  /* sets: all that are rendered, and those that go in the picture */
    file_path rescue;         /* empty for none */
} output_plan;

/* The file of -o, or that in --output-dir, or else NAME.render.png. */
file_path picture_path(const options *given);

/* Also checks that each file of the command can be written, and is neither an input nor another. */
photic_status output_plan_create(const options *given, const scene_setup *setup, output_plan *plan,
                                 photic_error *error);
/* File 0 of a view is its picture, and the files of passes follow. */
file_path output_path(const output_plan *plan, uint32_t view, size_t file);
/* `path` with `word` before its extension, as in "a.word.png". */
file_path path_with_word(const char *path, const char *word);
photic_status output_save(const output_plan *plan, const photic_picture *picture, size_t file,
                          const char *path, photic_error *error);

#endif
