/* Imitates the rounding of floats, to find out which differences it can explain. Trial 0 is exact.
 * Every other trial has errors of its own, which depend on the ray alone. */
#ifndef PHOTIC_REFERENCE_BLUR_H
#define PHOTIC_REFERENCE_BLUR_H

#include "reference/world.h"

typedef struct ref_blur {
    uint64_t key;
    double angle;    /* the largest error in a unit direction */
    double distance; /* and in a point */
} ref_blur;

ref_blur ref_blur_of(const ref_world *world, ref_ray ray, uint32_t trial);

/* Three numbers from -size to size. Each `name` gives others. */
vec3 ref_blur_noise(const ref_blur *blur, uint64_t name, double size);

/* Moves the origin of a ray that does not start on a surface. */
ref_ray ref_blur_origin(const ref_world *world, ref_ray ray, uint32_t trial);

#endif
