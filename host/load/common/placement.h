/* The transforms of nodes, which formats allow to be singular. */
#ifndef PHOTIC_LOAD_COMMON_PLACEMENT_H
#define PHOTIC_LOAD_COMMON_PLACEMENT_H

#include "base/vector.h"

/* Whether what the transform places can be seen. A scale of zero along one axis is how modellers
 * flatten things, so that axis gets a tiny length. More zeros hide the node. */
static inline bool placement_make_invertible(transform *placement) {
    static const double thickness = 1e-5;
    for (int axis = 0; axis < 3; axis++) {
        if (vec3_length(transform_column(placement, axis)) != 0)
            continue;
        vec3 across = vec3_cross(transform_column(placement, (axis + 1) % 3),
                                 transform_column(placement, (axis + 2) % 3));
        vec3 column = vec3_scale(vec3_normalize(across), thickness * sqrt(vec3_length(across)));
        for (int row = 0; row < 3; row++)
            placement->m[row][axis] = vec3_at(column, row);
    }
    transform inverse;
    return transform_invert(placement, &inverse);
}

/* The mean factor by which it stretches lengths. */
static inline double placement_scale(const transform *placement) {
    return cbrt(fabs(transform_determinant(placement)));
}

#endif
