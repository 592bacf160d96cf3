/* Brings vertex data that arrives as arrays of floats to the form that shapes hold. */
#ifndef PHOTIC_LOAD_COMMON_VERTICES_H
#define PHOTIC_LOAD_COMMON_VERTICES_H

#include "scene/scene.h"

/* `rgba` is linear, 4 a vertex. Values are clamped to [0, 1]. */
photic_status vertices_set_colors(shape *shape, const float *rgba, photic_error *error);

/* Scales tangents to unit length. Those and texture coordinates that are not finite become
 * zero: exporters leave them at degenerate triangles. */
void vertices_tidy(shape *shape);

/* Moves one with its normal and tangent. */
void vertex_transform(shape *shape, size_t vertex, const transform *by);

/* Replaces the vertices by copies of those at `sources`. False when memory runs out. */
bool vertices_gather(shape *shape, const uint32_t *sources, uint32_t count);

#endif
