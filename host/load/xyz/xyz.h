/* The parts of the reader for points as rows of text. */
#ifndef PHOTIC_LOAD_XYZ_XYZ_H
#define PHOTIC_LOAD_XYZ_XYZ_H

#include "load/common/mesh.h"
#include "load/xyz/names.h"

/* What the columns hold. */
typedef struct xyz_layout {
    const char *first_row;
    const char *count_line; /* a lone count above the rows, as in PTS files, or NULL */
    char separator;         /* a comma, a semicolon, a bar, a tab or a blank */
    int position[3];
    int color[3];      /* -1 for none */
    int radius, value; /* -1 for none; the value is what colours the points */
    uint64_t needed;   /* a bit for each column that must hold a number */
    int column_count;  /* up to the last of those */
} xyz_layout;

/* Whether the line is empty, a comment, only separators or the rule of a table. */
bool xyz_is_empty(const char *at);

/* Whether the line is one whole number and no more. */
bool xyz_is_count(const char *at, int64_t *count);

/* Reads the line's first `count` fields, and returns how many there were. A field that is not a
 * number sets its bit in `words`. */
int xyz_read_row(const char **cursor, char separator, int count, double *values, uint64_t *words);

/* Where field `column` of the line starts, or the line's end. */
const char *xyz_find_field(const char *at, char separator, int column);

photic_status xyz_layout_find(const text_file *text, const model_source *source, xyz_layout *layout,
                              photic_error *error);
/* Sets the position, and perhaps the colour, among `count` columns. It says when it is unsure.
 * `names` is NULL under a header of just "x y z". */
photic_status xyz_guess_columns(const text_file *text, const model_source *source,
                                const column_names *names, int count, xyz_layout *layout,
                                photic_error *error);

bool xyz_is_molecule(const text_file *text);
photic_status xyz_molecule_read(const text_file *text, model_source *source, photic_scene *scene,
                                photic_error *error);

#endif
