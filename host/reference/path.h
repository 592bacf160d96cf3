/* The `path` integrator. */
#ifndef PHOTIC_REFERENCE_PATH_H
#define PHOTIC_REFERENCE_PATH_H

#include "reference/microfacet.h"
#include "reference/sampling.h"

typedef struct ref_path_material {
    photic_material pbr;
    ref_albedo_table *albedos; /* NULL for a Lambertian or unused material */
} ref_path_material;

/* What only `path` needs. It starts zeroed. */
typedef struct ref_path_tables {
    ref_path_material *materials;
    ref_albedo_table *albedos; /* a list, with one for each ior */
    ref_lamps lamps;
    ref_sky_table sky;
} ref_path_tables;

static inline const ref_path_material *ref_path_material_at(const ref_tracer *tracer,
                                                            const ref_hit *hit) {
    return &tracer->tables
                ->materials[hit->placement->material - tracer->world->scene->materials.items];
}

/* Builds whatever the tables lack for this stage. */
photic_status ref_path_prepare(ref_path_tables *tables, const ref_world *world, const stage *stage,
                               photic_error *error);
void ref_path_release(ref_path_tables *tables, const ref_world *world);

/* Adds a camera ray's colour to the sample. */
void ref_path(ref_tracer *tracer, ref_ray ray);

#endif
