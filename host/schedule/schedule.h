/* Hands units to workers as they become free. All of it runs on the caller's thread. */
#ifndef PHOTIC_SCHEDULE_SCHEDULE_H
#define PHOTIC_SCHEDULE_SCHEDULE_H

#include "schedule/renderer.h"

/* The films being rendered, most urgent first. They share their settings. */
typedef struct workload {
    film **films;
    size_t film_count;
    double later_work; /* samples over all pixels, in views that have no film yet */
} workload;

/* One turn of the render loop, of about UNIT_SECONDS at most. Some film must be incomplete. */
photic_status schedule_turn(photic_renderer *renderer, const workload *workload,
                            photic_error *error);
/* Gives up every unit under way, without waiting, after which no worker refers to a film. */
void schedule_stop(photic_renderer *renderer);

void schedule_count_rays(photic_renderer *renderer, photic_ray_counts rays);

#define FAIL_CANCELLED(error) FAIL(error, PHOTIC_CANCELLED, "the render was cancelled")

/* PHOTIC_CANCELLED if the callback says so. `progress` may be NULL. */
photic_status progress_report(const photic_progress *progress, double done, photic_error *error);

#endif
