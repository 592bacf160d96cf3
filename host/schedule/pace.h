/* How fast a worker has been, and so how much to give it next. */
#ifndef PHOTIC_SCHEDULE_PACE_H
#define PHOTIC_SCHEDULE_PACE_H

#include "schedule/worker.h"

/* Long enough to hide a unit's copies, short enough for progress and cancelling. */
#define UNIT_SECONDS 0.2

/* Zeroed, it knows nothing. Work counts samples over all pixels. */
typedef struct pace {
    photic_integrator integrator; /* the one that was measured */
    double work, seconds;         /* sums in which older units fade */
    double largest;               /* the most work in one unit so far */
} pace;

void pace_record(pace *pace, photic_integrator integrator, double work, double seconds);
bool pace_is_known(const pace *pace, photic_integrator integrator);
/* The work for a unit of UNIT_SECONDS: a cautious guess while nothing is known. */
double pace_budget(const pace *pace, photic_integrator integrator, const worker *worker);

#endif
