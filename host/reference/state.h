/* The inside of a reference. */
#ifndef PHOTIC_REFERENCE_STATE_H
#define PHOTIC_REFERENCE_STATE_H

#include "reference/path.h"
#include "reference/reference.h"

struct reference {
    ref_world world;
    ref_path_tables tables;
    witness *witness; /* while it takes one */
};

/* Fills in the distance, the ids and the material. */
reference_finding ref_finding_of(const ref_world *world, const ref_hit *hit);

#endif
