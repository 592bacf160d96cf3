/* Strays are a few points or specks so far from the rest that a view of everything would show
 * nothing. */
#ifndef PHOTIC_STUDIO_STRAYS_H
#define PHOTIC_STUDIO_STRAYS_H

#include "studio/patch.h"

/* A cube that holds all but the strays. */
typedef struct core {
    vec3 middle;
    double half_side;
    uint64_t strays; /* primitives that are left out */
} core;

core core_round(vec3 middle, box3 box);
/* Of what a walk meets, which lies within `bounds`. */
core core_of_walk(patch_walk walk, box3 bounds);
/* Of a whole scene. A glance is enough for most. */
core core_of_scene(const photic_scene *scene, box3 bounds);

/* Half the side of the cube round the middle that just holds the point. */
static inline double core_remoteness(const core *core, vec3 point) {
    return vec3_largest(vec3_max(vec3_sub(point, core->middle), vec3_sub(core->middle, point)));
}

bool core_holds(const core *core, const patch *patch);

#endif
