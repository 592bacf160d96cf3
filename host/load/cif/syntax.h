/* The syntax of CIF 1.1: tables of values, written as loops or as one row of pairs. */
#ifndef PHOTIC_LOAD_CIF_SYNTAX_H
#define PHOTIC_LOAD_CIF_SYNTAX_H

#include "base/memory.h"
#include "load/common/text.h"

/* A category, such as _atom_site, at one of its rows. Zero it but for `text`, and `at` its start.
 */
typedef struct cif_table {
    const text_file *text;
    const char *start, *at;
    text_span category;
    ARRAY(text_span) names;  /* of the columns, without the category */
    ARRAY(text_span) values; /* without quotes; empty for . and ?. One more is always empty. */
    bool is_loop, row_given;
    bool is_broken;     /* by `at`, where a row stops short */
    const char *ragged; /* the first row that ends within a line or stops short, or NULL */
    bool starts_block;  /* a data_ line came before it */
} cif_table;

/* Passes over the rows that are left, and reports a broken one. */
photic_status cif_finish_table(cif_table *table, photic_error *error);
/* Finishes this table and moves to the next. At the end there are no names. */
photic_status cif_next_table(cif_table *table, photic_error *error);
/* Goes back to a table by its `start`. */
photic_status cif_table_at(cif_table *table, const char *start, photic_error *error);
/* Moves to the next row, at first to the first. False past the last, and at a broken one, which
 * cif_finish_table then reports. */
bool cif_next_row(cif_table *table);
void cif_table_release(cif_table *table);

/* The column of the first of the blank-separated names that the table has, or else the empty one
 * after the last. */
size_t cif_column(const cif_table *table, const char *names);

/* The finite number in a column, without its uncertainty in brackets. */
photic_status cif_number(const cif_table *table, size_t column, double *value, photic_error *error);

#endif
