/* The work that a device or the reference is given. */
#ifndef PHOTIC_FILM_UNIT_H
#define PHOTIC_FILM_UNIT_H

#include "film/band.h"

/* A range of samples for a band, and the passes that it has planes for. Each pixel's samples are
 * added to its sums one by one, in order. When first_sample is 0 the sums start from zero and are
 * not read. After a failure their content is undefined. */
typedef struct work_unit {
    band band;
    uint32_t first_sample, sample_count; /* no samples: passes only */
    double brief_work; /* what its worker does in about 0.2 s, counted as by unit_work */
} work_unit;

/* The samples in a unit, over all its pixels. */
static inline double unit_work(const work_unit *unit) {
    return (double)unit->band.width * unit->band.row_count * unit->sample_count;
}

/* One of the two inputs is set, and one of the two outputs. */
typedef struct ray_batch {
    size_t count;
    const photic_ray *rays;
    const photic_ray64 *rays64;
    photic_hit *hits; /* nearest hits */
    uint8_t *blocked; /* 1 for any hit, else 0 */
} ray_batch;

#endif
