/* The side from which an automatic view looks at a model. */
#ifndef PHOTIC_STUDIO_OUTLOOK_H
#define PHOTIC_STUDIO_OUTLOOK_H

#include "scene/camera.h"
#include "studio/survey.h"

/* From the model toward the eye. */
vec3 outlook_direction(const survey *survey, const world_axes *axes);

#endif
