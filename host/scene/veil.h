/* A veil is a sheet or a room that the camera sees through from behind: a hollow shape, in a
 * material that may veil. */
#ifndef PHOTIC_SCENE_VEIL_H
#define PHOTIC_SCENE_VEIL_H

#include "scene/scene.h"

/* A lamp may not, since paths and shadow rays must agree that it is there. */
static inline bool material_may_veil(const photic_material *material) {
    return material->hide_back && vec3_largest(vec3_from_floats(material->emission)) == 0;
}

/* Whether its fronts enclose next to nothing. */
bool shape_is_hollow(const shape *shape);

#endif
