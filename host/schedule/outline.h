/* Renders the fine passes in which a picture's edges are found. */
#ifndef PHOTIC_SCHEDULE_OUTLINE_H
#define PHOTIC_SCHEDULE_OUTLINE_H

#include "schedule/renderer.h"

/* Gives the film its lines, if its settings ask for edges and it has none yet. */
photic_status outline_find(photic_renderer *renderer, film *film, const photic_progress *progress,
                           photic_error *error);

#endif
