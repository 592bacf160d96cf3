/* Where nearly all of a model's points are. Default radii follow the model's size, and a stray
 * point far away must not swell them. */
#ifndef PHOTIC_LOAD_COMMON_CROWD_H
#define PHOTIC_LOAD_COMMON_CROWD_H

#include "base/vector.h"

#include <stddef.h>
#include <stdint.h>

typedef struct crowd {
    vec3 middle;
    double reach;
} crowd;

/* Point `index` of `wanted` that are spread over `count` positions of three numbers each. */
vec3 crowd_sample(const double *positions, size_t count, uint64_t index, uint64_t wanted);

/* Needs at least one position. */
crowd crowd_find(const double *positions, size_t count);

/* The box, grown unless the point is a stray. */
static inline box3 crowd_grow(const crowd *crowd, box3 box, vec3 point) {
    return vec3_length(vec3_sub(point, crowd->middle)) > crowd->reach ? box : box3_grow(box, point);
}

#endif
