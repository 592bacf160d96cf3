#ifndef PHOTIC_STUDIO_TIME_H
#define PHOTIC_STUDIO_TIME_H

#include "scene/scene.h"

/* As photic_scene_set_time, within an edit. */
photic_status studio_set_time(photic_scene *scene, double seconds, photic_error *error);

#endif
