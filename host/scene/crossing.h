/* Where a line crosses one primitive, in doubles and in its shape's own coordinates. The reference
 * and the studio's probes both use this; nothing that reaches a device does. */
#ifndef PHOTIC_SCENE_CROSSING_H
#define PHOTIC_SCENE_CROSSING_H

#include "scene/scene.h"

/* The points origin + t * direction. */
typedef struct shape_line {
    vec3 origin, direction;
    vec3 across[2]; /* perpendicular to it */
} shape_line;

typedef struct crossing {
    double t;
    bool front;
    vec3 weights; /* of the corners: the point, or the nearest of a solid's core */
    vec3 normal;  /* of the front, of unit length */
} crossing;

/* A line of the world in a shape's coordinates, with the same t. */
shape_line shape_line_from(const transform *to_object, vec3 origin, vec3 direction);

/* A kind of primitive. Each is a file in kinds/. */
typedef struct exact_kind {
    /* Gives the number of crossings, which come in the order of t. */
    int (*cross)(const shape *shape, uint32_t primitive, const shape_line *line, crossing found[2]);
    double (*area)(const shape *shape, uint32_t primitive);
    /* The weights and normal of a point that is uniform by area, if u and v are from 0 to 1. */
    crossing (*sample)(const shape *shape, uint32_t primitive, double u, double v);
} exact_kind;

extern const exact_kind exact_triangle, exact_sphere, exact_capsule;

static inline const exact_kind *exact_kind_of(const shape *shape) {
    static const exact_kind *const kinds[SHAPE_KINDS] = {&exact_triangle, &exact_sphere,
                                                         &exact_capsule};
    return kinds[shape->kind];
}

static inline int shape_crossings(const shape *shape, uint32_t primitive, const shape_line *line,
                                  crossing found[2]) {
    return exact_kind_of(shape)->cross(shape, primitive, line, found);
}

box3 shape_primitive_box(const shape *shape, size_t primitive);

#endif
