/* The parts of the reader for the Protein Data Bank's format, version 3.3, and for PQR. Columns
 * count from 0 here. */
#ifndef PHOTIC_LOAD_PDB_PDB_H
#define PHOTIC_LOAD_PDB_PDB_H

#include "load/common/molecule/molecule.h"

enum {
    SHORT_ATOM_LINE = 55, /* bytes */
    SERIAL_COLUMN = 6,
    SERIAL_WIDTH = 5
};

typedef struct pdb_atom {
    atom atom;
    atom_names names;
    text_span serial;
    text_span values[2]; /* occupancy and B factor, or PQR's charge and radius */
} pdb_atom;

/* Without its blanks. */
static inline text_span pdb_field(text_span line, size_t column, size_t width) {
    size_t end = MIN(column + width, line.length);
    column = MIN(column, end);
    while (column < end && is_space(line.start[column]))
        column++;
    while (column < end && is_space(line.start[end - 1]))
        end--;
    return (text_span){line.start + column, end - column};
}

photic_status pdb_atom_from_columns(const text_file *text, text_span line, pdb_atom *atom,
                                    photic_error *error);
/* False when the line's words are not those of PQR. */
bool pdb_atom_from_words(text_span line, pdb_atom *atom);

#endif
