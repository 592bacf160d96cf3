/* Views so small or so quick that a lone device does several whole ones in a unit. */
#ifndef PHOTIC_SCHEDULE_BATCHES_H
#define PHOTIC_SCHEDULE_BATCHES_H

#include "schedule/views.h"

/* Renders and delivers views from `next` on, within the window and while they are that quick, and
 * moves `next` past them. `settings` are the job's, resolved, and `wanted` is the planes of its
 * pictures. */
photic_status batches_render(const job_views *views, const photic_settings *settings,
                             uint32_t wanted, uint32_t *next, photic_error *error);

#endif
