/* The names of a point file's columns, as a header or a comment gives them. */
#ifndef PHOTIC_LOAD_XYZ_NAMES_H
#define PHOTIC_LOAD_XYZ_NAMES_H

#include "load/common/model.h"
#include "load/common/text.h"

enum {
    XYZ_COLUMNS = 64, /* later ones are passed over */
    NAME_LENGTH = 48
};

/* Names are compared by their letters and digits alone, in lower case and without a unit in
 * brackets: "Pos_X [m]" is posx. */
typedef struct column_names {
    int count;
    bool open_ended; /* a list such as TRACK[] follows */
    text_span written[XYZ_COLUMNS];
    char plain[XYZ_COLUMNS][NAME_LENGTH];
} column_names;

/* Splits a line of names, after any comment sign and any label such as "Columns:". */
void names_split(const char *line, char separator, column_names *names);
/* From the title of extended XYZ. Each column of a vector is named by its index, as in pos0. False
 * when the line has no Properties. */
bool names_from_properties(const char *line, column_names *names);
/* Adds the name in a line such as "# Column 2: x" or "# 2 x", if that is the next column's. */
void names_add_listed(const char *line, column_names *names);
/* Makes way for an unnamed first column. */
void names_shift(column_names *names);

/* The column of the first of the blank-separated plain names that there is, or -1. */
int names_find(const column_names *names, const char *wanted);
/* These are false, and leave the columns alone, when no three have such names. */
bool names_find_position(const column_names *names, int columns[3]);
bool names_find_color(const column_names *names, int columns[3]);
/* Whether the column numbers, times or classifies the rows. */
bool names_is_label(const column_names *names, int column);

/* Finds the column that the source is coloured by: by its name, by its number from 1 to `count`, or
 * as x, y or z. */
photic_status names_find_colored(const column_names *names, const model_source *source,
                                 const int position[3], int count, int *column,
                                 photic_error *error);

#endif
