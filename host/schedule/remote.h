/* The two ends of a link. The serving end greets once; after that, each request is followed by its
 * sums so far, and each reply by its planes. Structs travel as they lie in memory. */
#ifndef PHOTIC_SCHEDULE_REMOTE_H
#define PHOTIC_SCHEDULE_REMOTE_H

#include "schedule/worker.h"

/* Waits until the other end is ready, learns its device, and checks that it has the same scene. */
photic_status remote_meet(worker *worker, uint64_t fingerprint, photic_error *error);
photic_status remote_render(const photic_link *link, const view *view, const work_unit *unit,
                            unit_cost *cost, photic_error *error);
/* Returns only on failure. */
photic_status remote_serve(const photic_link *link, const worker *worker, const photic_scene *scene,
                           photic_error *error);

#endif
