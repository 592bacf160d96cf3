/* Cuts the space that lessons lie in into zones, each of one facing and with about as many. */
#ifndef PHOTIC_LAUNCH_LEARN_ZONES_H
#define PHOTIC_LAUNCH_LEARN_ZONES_H

#include "launch/learn/lessons.h"

/* A box of voxels. It comes after its parent in the list. */
typedef struct region {
    uint32_t parent; /* NONE for a whole facing */
    uint32_t zone;   /* NONE if it is cut further */
} region;

typedef struct zoning {
    learned_record head; /* its low, scale and size */
    size_t voxels;       /* of all facings */
    uint16_t *grid;
    ARRAY(region) regions;
    uint32_t zone_count;
    uint32_t *homes; /* each lesson's zone */
} zoning;

/* There may be no lessons. Release it even after a failure. */
photic_status zoning_create(const lesson_list *lessons, zoning *zones, photic_error *error);
void zoning_release(zoning *zones);

#endif
