/* Molecules as spheres of their elements' colours and van der Waals radii, in ångströms. */
#ifndef PHOTIC_LOAD_COMMON_MOLECULE_H
#define PHOTIC_LOAD_COMMON_MOLECULE_H

#include "load/common/mesh.h"

enum {
    ELEMENT_COUNT = 104 /* up to lawrencium, and 0 for an unknown one */
};

typedef struct atom {
    double position[3];
    uint32_t number; /* among the file's atoms */
    uint8_t element;
} atom;

typedef ARRAY(atom) molecule;

/* The atomic number of a symbol in any letter case, or 0. */
uint8_t element_find(text_span symbol);

photic_status molecule_add(const molecule *molecule, const model_source *source,
                           photic_scene *scene, photic_error *error);

#endif
