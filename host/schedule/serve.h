/* The end of a link that works for another process. */
#ifndef PHOTIC_SCHEDULE_SERVE_H
#define PHOTIC_SCHEDULE_SERVE_H

#include "schedule/worker.h"

/* Returns only on failure. */
photic_status serve_link(const photic_link *link, const worker *worker, const photic_scene *scene,
                         photic_error *error);

#endif
