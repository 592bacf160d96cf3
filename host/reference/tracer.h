/* What the integrators share: one sample's state, rays that leave surfaces, and lights. */
#ifndef PHOTIC_REFERENCE_TRACER_H
#define PHOTIC_REFERENCE_TRACER_H

#include "base/hash.h"
#include "reference/surface.h"
#include "reference/texture.h"
#include "reference/witness.h"
#include "scene/beam.h"

typedef struct ref_tracer {
    const ref_world *world;
    const struct ref_path_tables *tables;
    const stage *stage;
    witness *witness; /* or NULL */
    uint32_t trial;   /* see blur.h */
    uint32_t x, y, sample;
    uint64_t random;
    photic_ray_counts rays;
    ref_rgba sum;  /* the sample so far, premultiplied; alpha starts at 1 */
    bool is_split; /* dispersion has left the path one channel */
    bool has_guides;
    vec3 albedo, normal; /* the guides */
} ref_tracer;

enum {
    STRATA = 16
};

/* Uniform in [0, 1). The samples of a group share `random`, and each takes another of the strata:
 * a Latin hypercube, which is quieter than chance and as unbiased. */
static inline double ref_random(ref_tracer *tracer) {
    tracer->random += 0x9e3779b97f4a7c15U;
    uint64_t shared = hash_mix(tracer->random);
    uint64_t stratum = (tracer->sample * (shared | 1) + (shared >> 32)) % STRATA;
    return ((double)stratum + (double)(hash_mix(shared + tracer->sample) >> 32) * 0x1p-32) / STRATA;
}

/* The vector whose coordinates are `local` in a frame with the unit vector `z` as third axis. */
vec3 ref_from_frame(vec3 z, vec3 local);
vec3 ref_cosine_direction(ref_tracer *tracer, vec3 normal);

ref_hit ref_cast(ref_tracer *tracer, ref_ray ray, ref_search search);

typedef enum ref_start {
    START_LIFTED, /* on the viewer's side, clear of a faceted shadow edge */
    START_ABOVE,
    START_BELOW
} ref_start;

ref_ray ref_ray_from(const ref_surface *surface, ref_start start, vec3 direction);

/* The same, but aimed at the point `distance` away from the surface, and ending just before it. */
ref_ray ref_shadow_ray(const ref_surface *surface, ref_start start, vec3 direction,
                       double distance);

/* Keeps a sample's first guides. */
void ref_set_guides(ref_tracer *tracer, vec3 albedo, vec3 normal);
void ref_guide_by_surface(ref_tracer *tracer, const ref_surface *surface);

/* Adds what a ray that sees the backdrop finds when it hits nothing: the background or the floor.
 */
void ref_add_backdrop(ref_tracer *tracer, ref_ray ray, vec3 weight);

/* Adds a camera ray's colour to the sample. */
void ref_phong(ref_tracer *tracer, ref_ray ray);

#endif
