/* A sky dome or sky box: a bare, convex shell round a model that is far smaller. From outside, it
 * is all that would be seen. */
#ifndef PHOTIC_STUDIO_DOME_H
#define PHOTIC_STUDIO_DOME_H

#include "studio/patch.h"

typedef struct dome {
    box3 content;     /* the model's bounds, roughly */
    double clearance; /* from their centre to the nearest wall, but for the ground; 0: no dome */
} dome;

dome dome_find(const photic_scene *scene);

#endif
