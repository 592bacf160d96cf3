/* Renders the fine passes in which a picture's edges are found. */
#ifndef PHOTIC_SCHEDULE_OUTLINE_H
#define PHOTIC_SCHEDULE_OUTLINE_H

#include "schedule/renderer.h"

/* Draws the view's edges over its means, or after a failure leaves them as they are. */
photic_status outline_draw(photic_renderer *renderer, const view *coarse, const band *means,
                           const photic_progress *progress, photic_error *error);

#endif
