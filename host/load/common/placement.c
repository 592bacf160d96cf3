#include "load/common/placement.h"

#include "load/common/expansion.h"

bool placement_make_invertible(transform *placement) {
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

/* The R of its QR decomposition, by Gram and Schmidt. */
transform placement_scaling(const transform *placement) {
    transform scaling = {0}, identity = transform_identity();
    vec3 axes[3];
    for (int column = 0; column < 3; column++) {
        vec3 rest = transform_column(placement, column);
        for (int row = 0; row < column; row++) {
            scaling.m[row][column] = vec3_dot(rest, axes[row]);
            rest = vec3_add_scaled(rest, axes[row], -scaling.m[row][column]);
        }
        scaling.m[column][column] = vec3_length(rest);
        axes[column] = vec3_normalize(rest);
    }
    return scalings_match(&scaling, &identity) ? identity : scaling;
}

transform placement_after(const transform *placement, const transform *scaling) {
    transform inverse;
    return transform_invert(scaling, &inverse) ? transform_compose(placement, &inverse)
                                               : *placement;
}

bool scalings_match(const transform *a, const transform *b) {
    static const double rounding = 2e-6;
    transform ratio = placement_after(a, b);
    bool match = true;
    for (int i = 0; i < 12; i++)
        match &= fabs(ratio.m[i / 4][i % 4] - (i / 4 == i % 4)) <= rounding;
    return match;
}

bool placement_has_room(const photic_scene *scene, uint64_t more_primitives, uint64_t file_bytes) {
    enum {
        PRIMITIVE_BYTES = 256,
        SHAPE_BYTES = 1024
    };
    return (double)(kinds_total(scene->stored) + more_primitives) * PRIMITIVE_BYTES +
               (double)scene->shapes.count * SHAPE_BYTES <=
           (double)expansion_limit(file_bytes);
}
