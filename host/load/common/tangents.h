/* Tangents as normal maps are baked with, for meshes whose files have none. */
#ifndef PHOTIC_LOAD_TANGENTS_H
#define PHOTIC_LOAD_TANGENTS_H

#include "scene/scene.h"

/* For each vertex of a mesh that has been given tangents. */
typedef struct tangent_plan {
    uint32_t *sources; /* the vertex that it is, or is a copy of */
    uint32_t *leaders; /* the one whose tangent it shares */
} tangent_plan;

/* The coordinates that a mesh's tangents follow, or NULL if it needs none made. */
const float *tangents_wanted(const shape *mesh, const photic_material *material);

/* Vertices keep their numbers, and one that needs several tangents gets copies at the end. Free the
 * plan's arrays even on failure. */
photic_status tangents_make(shape *mesh, const float *uvs, tangent_plan *plan, photic_error *error);

/* Makes them for the same mesh in another pose. */
photic_status tangents_follow(shape *mesh, const float *uvs, const uint32_t *leaders,
                              photic_error *error);

#endif
