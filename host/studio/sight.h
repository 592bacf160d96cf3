/* Whether a view shows anything. */
#ifndef PHOTIC_STUDIO_SIGHT_H
#define PHOTIC_STUDIO_SIGHT_H

#include "scene/scene.h"

/* A model's camera is often one that nobody aimed. This removes it if it sees next to nothing. */
void studio_drop_leftover_camera(photic_scene *scene, const char *path,
                                 const photic_notices *notices);

#endif
