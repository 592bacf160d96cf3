/* Where floats serve best, and shapes rounded to floats there. */
#ifndef PHOTIC_FLATTEN_SPACE_H
#define PHOTIC_FLATTEN_SPACE_H

#include "scene/detail.h"

/* A point lies at (point - center) * scale. The scale is a power of two and the centre a
 * round number, so that points on a grid stay on one. */
typedef struct space {
    vec3 center;
    double scale;
} space;

static inline vec3 space_point(space space, vec3 point) {
    return vec3_scale(vec3_sub(point, space.center), space.scale);
}

/* For a run of instances, or with `instances` NULL, for a run of shapes where they are. */
space space_for(const photic_scene *scene, const instance *instances, size_t first, size_t count);
transform space_transform(space space);
/* Whether it only moves, and scales evenly. */
bool keeps_directions(const transform *t);

/* The largest coordinate that the box has there. */
static inline double space_reach(space space, box3 box) {
    return space.scale * vec3_largest(vec3_max(vec3_sub(box.high, space.center),
                                               vec3_sub(space.center, box.low)));
}

/* A shape as it lies in the leaves of a tree. */
typedef struct leaf_shape {
    const shape *shape;
    transform to_leaves;
    uint32_t part; /* counted from the tree's first */
    uint32_t material;
    uint64_t owner; /* only primitives of one owner can be repeats */
} leaf_shape;

/* The corner of the shape's triangle that the leaves hold as `corner`. A mirroring transform would
 * turn the triangle inside out, so two corners change places. */
static inline int leaf_corner(const leaf_shape *placed, int corner) {
    return corner && placed->shape->indices && transform_determinant(&placed->to_leaves) < 0
               ? 3 - corner
               : corner;
}

static inline void leaf_vertex(const leaf_shape *placed, size_t vertex, float out[3]) {
    vec3_store_floats(transform_point(&placed->to_leaves, shape_position(placed->shape, vertex)),
                      out);
}

/* Those from `first` to before `end`, each into its own row. */
void leaf_vertices(const leaf_shape *placed, size_t first, size_t end, float (*rows)[3]);

/* The transform of a shape of solids scales evenly. */
static inline float leaf_radius(const leaf_shape *placed, size_t index) {
    return (float)(placed->shape->radii[index] *
                   vec3_length(transform_column(&placed->to_leaves, 0)));
}

#endif
