/* Lace is a shape whose maps cut a great many holes in it, as in a fence or a grille. `phong`
 * filters its alpha, for which rays have to stop in its holes too. That would be slow among leaves,
 * which have few holes each and lie many deep. */
#ifndef PHOTIC_SCENE_LACE_H
#define PHOTIC_SCENE_LACE_H

#include "scene/scene.h"

bool shape_is_lace(const photic_scene *scene, const shape *shape, const photic_material *material);

#endif
