/* Cuts a film into units. It is swept again and again, each time to a higher level of samples, so
 * that a render stopped at any moment is a whole picture. */
#ifndef PHOTIC_SCHEDULE_SWEEP_H
#define PHOTIC_SCHEDULE_SWEEP_H

#include "film/film.h"

/* In samples over all pixels. */
typedef struct budget {
    double own;   /* for this unit */
    double total; /* for one unit of every worker */
    /* A unit that *leaps* goes straight past early courses of learning, so as not to take samples
     * in vain. A slow GPU's leap takes seconds, so it *looks* first: a thin sweep gives it a whole
     * picture. */
    double longest_leap;
    photic_device_info device;
    bool is_slow; /* another worker is far faster */
} budget;

/* Marks the next unit's bands busy, and points the unit at them. False: none is to be had. */
bool sweep_claim(film *film, const budget *budget, work_unit *unit);

typedef enum unit_outcome {
    UNIT_DONE,    /* and the film holds its planes */
    UNIT_DROPPED, /* the film is as it was */
    UNIT_SPOILED  /* the film's rows are undefined, and must start again */
} unit_outcome;

void sweep_settle(film *film, const work_unit *unit, unit_outcome outcome);

#endif
