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
    vec3 weights; /* of a triangle's corners */
    vec3 normal;  /* of the front, of unit length */
} crossing;

/* A line of the world in a shape's coordinates, with the same t. */
shape_line shape_line_from(const transform *to_object, vec3 origin, vec3 direction);

/* Gives the number of crossings, which come in the order of t. */
int shape_crossings(const shape *shape, uint32_t primitive, const shape_line *line,
                    crossing found[2]);

box3 shape_primitive_box(const shape *shape, size_t primitive);

#endif
