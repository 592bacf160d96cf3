/* For the reference and the studio. The kernels have their own. */
#ifndef PHOTIC_SCENE_BEAM_H
#define PHOTIC_SCENE_BEAM_H

#include "scene/scene.h"

/* A point, spot or directional light, as seen from a point. */
typedef struct light_beam {
    vec3 strength, direction; /* E and L */
    double distance;
} light_beam;

light_beam light_beam_at(const photic_light *light, vec3 point);

#endif
