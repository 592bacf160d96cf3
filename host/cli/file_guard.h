/* Refuses a command that would write over one of its inputs, or write one file twice. */
#ifndef PHOTIC_CLI_FILE_GUARD_H
#define PHOTIC_CLI_FILE_GUARD_H

#include "photic.h"

typedef struct guarded_file guarded_file;

/* Empty when zeroed. Running out of memory is reported by file_guard_finish. */
typedef struct file_guard {
    guarded_file *files;
    size_t count, capacity;
    bool out_of_memory;
} file_guard;

/* A NULL path is skipped, and so is an output of "-". */
void file_guard_read(file_guard *guard, const char *path);
void file_guard_read_scene(file_guard *guard, const photic_scene *scene);
void file_guard_write(file_guard *guard, const char *path);
/* Gives the verdict and releases the guard. */
photic_status file_guard_finish(file_guard *guard, photic_error *error);

/* photic_file_check for an option that may be absent or "-". */
photic_status check_report_path(const char *path, photic_error *error);
/* The part of `path` after its last slash. */
const char *file_name_of(const char *path);
/* Where the extension starts, with its dot, or else the end of the path. */
const char *extension_of(const char *path);

#endif
