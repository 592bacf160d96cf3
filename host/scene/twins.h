/* Meshes that have each face in both windings. Their crossings would all cancel, so what is inside
 * them is found from one face of each pair. */
#ifndef PHOTIC_SCENE_TWINS_H
#define PHOTIC_SCENE_TWINS_H

#include "scene/scene.h"

/* Brings the shapes' `winding_sum`, the objects' `is_twinned` and the scene's `has_twins` up to
 * date. An object is twinned if it has the two windings in different shapes. */
void scene_find_twins(const photic_scene *scene);

static inline bool shape_is_twinned(const shape *shape) {
    return shape->indices && shape->winding_sum == 0;
}

#endif
