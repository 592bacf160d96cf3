/* A damaged vertex may lie so far away that no unit lets floats hold both it and the model. */
#ifndef PHOTIC_STUDIO_TETHER_H
#define PHOTIC_STUDIO_TETHER_H

#include "scene/scene.h"

/* Draws such strays of a model that has just been loaded straight toward it, until they fit. From
 * anywhere near the model they look the same. */
photic_status tether_strays(photic_scene *scene, const char *path, const photic_notices *notices,
                            photic_error *error);

#endif
