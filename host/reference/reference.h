/* The reference renderer: plain C in double precision, sharing nothing with the kernels. */
#ifndef PHOTIC_REFERENCE_REFERENCE_H
#define PHOTIC_REFERENCE_REFERENCE_H

#include "film/unit.h"
#include "studio/stage.h"

typedef struct reference reference;

/* The scene must outlive the reference. */
photic_status reference_create(const photic_scene *scene, reference **created, photic_error *error);
void reference_destroy(reference *reference);
/* Follows the edits of its scene. After a failure, only destroy it. */
photic_status reference_update(reference *reference, photic_error *error);

/* Adds to `rays`. */
photic_status reference_render(reference *reference, const stage *stage, const work_unit *unit,
                               photic_ray_counts *rays, photic_error *error);

/* Adds to `seen` what about that many samples meet, which are spread evenly over the picture. */
struct witness;
photic_status reference_witness(reference *reference, const stage *stage, uint64_t samples,
                                struct witness *seen, photic_error *error);

photic_status reference_answer(reference *reference, const query_batch *batch, photic_error *error);

/* ---- Single rays, for verification ----
 * Trial 0 gives the true answer. Each other trial gives one that the rounding of floats might have
 * led to. Once a stage is prepared, any number of threads may ask about it. */

photic_status reference_prepare(reference *reference, const stage *stage, photic_error *error);

/* One sample of a pixel, in premultiplied RGBA. Returns the number of rays that it took. */
uint64_t reference_sample(const reference *reference, const stage *stage, uint32_t x, uint32_t y,
                          uint32_t sample, uint32_t trial, double color[4]);

typedef struct reference_finding {
    double passes[PHOTIC_PASS_COUNT][3];
    int32_t material; /* -1 for a miss */
    double barycentrics[2];
} reference_finding;

reference_finding reference_look(const reference *reference, const stage *stage, uint32_t x,
                                 uint32_t y, uint32_t trial);

/* Finds what a ray query reports: t as the distance, the geometric normal and the ids. */
reference_finding reference_query(const reference *reference, const photic_ray64 *ray,
                                  bool skip_hidden_backs, uint32_t trial);

/* Without a sign. It looks only at one face of one object, unless `object` is -1. */
photic_nearest reference_nearest(const reference *reference, vec3 point, double reach,
                                 int32_t object, int32_t face);
bool reference_is_inside(const reference *reference, vec3 point);

#endif
