/* Tangents as normal maps are baked with, for smooth meshes that have none. A vertex may need
 * several, so they belong to corners, and each renderer keeps its own. */
#ifndef PHOTIC_SCENE_TANGENTS_H
#define PHOTIC_SCENE_TANGENTS_H

#include "scene/scene.h"

/* 1 plus the set of coordinates that a shape's tangents follow, or 0 if it needs none made. */
uint8_t tangents_wanted_by(const photic_scene *scene, const instance *placed, const shape *mesh);

/* That for each shape, from the first instance that needs them. NULL when memory runs out. */
uint8_t *tangents_wanted(const photic_scene *scene);

/* 4 floats a corner, as in glTF. NULL when memory runs out. */
float *tangents_make(const shape *mesh, int uv_set);

#endif
