/* The nearest point of the world's surfaces, and whether a point is inside any. */
#ifndef PHOTIC_REFERENCE_NEAREST_H
#define PHOTIC_REFERENCE_NEAREST_H

#include "reference/world.h"

typedef struct ref_nearest {
    const ref_placement *placement; /* NULL if nothing is within reach */
    uint32_t primitive;
    vec3 point;
    double distance;
} ref_nearest;

/* Looks only at one face of one object, unless `object` is -1. */
ref_nearest ref_find_nearest(const ref_world *world, vec3 point, double reach, int32_t object,
                             int32_t face);

/* After scene_find_skins. */
bool ref_is_inside(const ref_world *world, vec3 point);

#endif
