/* The parts of the reader for PDBx/mmCIF. */
#ifndef PHOTIC_LOAD_CIF_CIF_H
#define PHOTIC_LOAD_CIF_CIF_H

#include "load/cif/syntax.h"
#include "load/common/molecule/molecule.h"

/* Where two tables start, or NULL. */
typedef struct cif_assembly_tables {
    const char *groups, *operators;
} cif_assembly_tables;

/* Gives the molecule the first of the assemblies. */
photic_status cif_assembly_read(const text_file *text, cif_assembly_tables tables,
                                molecule *molecule, photic_error *error);

#endif
