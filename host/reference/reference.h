/* The reference renderer: plain C in double precision, sharing nothing with the kernels. */
#ifndef PHOTIC_REFERENCE_REFERENCE_H
#define PHOTIC_REFERENCE_REFERENCE_H

#include "scene/stage.h"

typedef struct reference reference;

/* The scene must outlive the reference. */
photic_status reference_create(const photic_scene *scene, reference **created, photic_error *error);
void reference_destroy(reference *reference);

/* Adds to `rays`. */
photic_status reference_render(reference *reference, const stage *stage, const work_unit *unit,
                               photic_ray_counts *rays, photic_error *error);

photic_status reference_trace(reference *reference, const ray_batch *batch, photic_error *error);

#endif
