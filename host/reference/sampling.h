/* Choosing points on glowing shapes, and directions toward a sky picture. */
#ifndef PHOTIC_REFERENCE_SAMPLING_H
#define PHOTIC_REFERENCE_SAMPLING_H

#include "reference/tracer.h"

/* Running totals of weights. */
typedef struct ref_choice {
    double *totals;
    size_t count;
    double total;
} ref_choice;

/* A placement is chosen by its power, then a point evenly over its shape's own area. */
typedef struct ref_lamps {
    ref_choice placements;
    ref_choice *shapes; /* filled for those that glow somewhere */
} ref_lamps;

/* Release the lamps even after a failure. */
photic_status ref_lamps_build(ref_lamps *lamps, const ref_world *world, photic_error *error);
void ref_lamps_release(ref_lamps *lamps, const ref_world *world);

/* A hit without `t` and `front`. The lamps' total must be above 0. */
ref_hit ref_lamps_sample(const ref_lamps *lamps, ref_tracer *tracer);
/* By solid angle, seen from `distance` away along `direction`. */
double ref_lamps_density(const ref_lamps *lamps, const ref_world *world, const ref_hit *hit,
                         vec3 direction, double distance);

/* The cells of the sky, by their light. Without a picture its total is 0. */
typedef struct ref_sky_table {
    const float_image *picture; /* the one that it was built for */
    uint32_t width, height;
    ref_choice cells;
    vec3 irradiance; /* from the upper half of the picture, over pi */
} ref_sky_table;

/* Rebuilds the table if the stage has another picture. free() the totals of its cells. */
photic_status ref_sky_prepare(ref_sky_table *table, const stage *given, photic_error *error);
vec3 ref_sky_sample(const ref_sky_table *table, ref_tracer *tracer);
double ref_sky_density(const ref_sky_table *table, const stage *stage, vec3 direction);

#endif
