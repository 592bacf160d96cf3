/* The end of a link that works for another process. */
#ifndef PHOTIC_SCHEDULE_SERVE_H
#define PHOTIC_SCHEDULE_SERVE_H

#include "schedule/renderer.h"

/* The renderer is entered. Returns only on failure. */
photic_status serve_link(const photic_link *link, photic_renderer *renderer, photic_error *error);

#endif
