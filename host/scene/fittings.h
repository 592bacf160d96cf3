/* A model's lights and lenses scale with it, so that it looks the same at any size. */
#ifndef PHOTIC_SCENE_FITTINGS_H
#define PHOTIC_SCENE_FITTINGS_H

#include "base/vector.h"
#include "photic.h"

photic_light light_carried(photic_light light, const transform *to_world);
photic_camera camera_carried(photic_camera camera, const transform *to_world);

#endif
