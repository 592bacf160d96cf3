/* A shell with something inside. From outside, the shell is all that would be seen. */
#ifndef PHOTIC_STUDIO_DOME_H
#define PHOTIC_STUDIO_DOME_H

#include "studio/shell.h"

typedef enum dome_kind {
    DOME_NONE,
    DOME_ROUND_MODEL, /* which is so much smaller that all of it can be seen from inside */
    DOME_FILLED       /* as a room with furniture is, or a sky with a landscape */
} dome_kind;

typedef struct dome {
    dome_kind kind;
    shell shell;
    box3 content;     /* its bounds, roughly */
    double clearance; /* round a model: from its centre to the nearest wall, but for the ground */
} dome;

/* `whole` is the scene without its strays, and lies within `bounds`. */
dome dome_find(const photic_scene *scene, const core *whole, box3 bounds);

#endif
