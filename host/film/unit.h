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
    uint32_t retaken;  /* earlier samples that its worker may take again, having learned */
} work_unit;

/* The samples in a unit, over all its pixels. */
static inline double unit_work(const work_unit *unit) {
    return (double)unit->band.width * unit->band.row_count * unit->sample_count;
}

/* A query of `photic_ray` or `photic_ray64` records, of which there is at least one. */
#define RAYS_AS_ARRAYS(rays, number, type)                                                         \
    ((photic_ray_query){.count = (number),                                                         \
                        .origins = {(rays)->origin, type, .stride = sizeof *(rays)},               \
                        .directions = {(rays)->direction, type, .stride = sizeof *(rays)},         \
                        .ranges = {&(rays)->t_min, type, .stride = sizeof *(rays)}})

/* Rays, or points if it has `nearest`. */
typedef struct query_batch {
    photic_ray_query arrays; /* the origins are the points */
    const photic_ray *rays;  /* the same rays, if they lie in that form */
    photic_nearest *nearest;
    double reach;
    bool wants_signs;
} query_batch;

#endif
