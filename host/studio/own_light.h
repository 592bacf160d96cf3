/* A model's own lights were often meant to add to a viewer's, and leave most of it dark. The
 * default lighting makes up what they lack. */
#ifndef PHOTIC_STUDIO_OWN_LIGHT_H
#define PHOTIC_STUDIO_OWN_LIGHT_H

#include "studio/body.h"
#include "studio/probe.h"

typedef struct own_light {
    /* From each side, then from the model's camera: 0 where they suffice, up to 1. */
    double lack[PROBE_VIEWS];
    vec3 camera_forward; /* zero without a camera */
} own_light;

own_light own_light_survey(const body *body);

/* Changes smoothly as a camera goes round. */
double own_light_lack(const own_light *light, vec3 forward);

#endif
