/* The chemical elements, by atomic number. */
#ifndef PHOTIC_LOAD_COMMON_MOLECULE_ELEMENTS_H
#define PHOTIC_LOAD_COMMON_MOLECULE_ELEMENTS_H

#include "base/memory.h"
#include "load/common/text.h"

enum {
    HYDROGEN = 1,
    CARBON = 6,
    OXYGEN = 8,
    PHOSPHORUS = 15,
    ZINC = 30,
    ELEMENT_COUNT = 104 /* up to lawrencium, and 0 for an unknown one */
};

#define PICOMETRES_PER_ANGSTROM 100.0

typedef struct element_facts {
    char symbol[3];
    uint16_t van_der_waals, covalent; /* radii in picometres */
    uint32_t srgb;
} element_facts;

extern const element_facts ELEMENTS[ELEMENT_COUNT];

/* The atomic number of a symbol in any letter case, or 0. */
uint8_t element_find(text_span symbol);

/* For files that give only names, where CA is a carbon in most residues and calcium in one.
 * `symbol_first` says that the name is placed as the PDB format places two-letter symbols. */
uint8_t element_from_name(text_span name, text_span residue, bool symbol_first);

#endif
