/* GGX microfacets and their albedos. Directions are unit vectors; `alpha` is roughness squared. */
#ifndef PHOTIC_REFERENCE_MICROFACET_H
#define PHOTIC_REFERENCE_MICROFACET_H

#include "reference/tracer.h"

/* Below this alpha a surface is perfectly smooth. */
#define SMOOTH_ALPHA 0.001
#define LEAST_SHEEN_ROUGHNESS 0.1

typedef struct ref_facets {
    vec3 normal, grain;   /* the grain is zero where the two alphas are the same */
    double along, across; /* alpha, which is 0 where the surface is smooth */
} ref_facets;

/* The unit vector at height `z` along `normal`, and `turn` of the way round it. */
static inline vec3 ref_at_height(vec3 normal, double z, double turn) {
    double ring = sqrt(fmax(1 - z * z, 0)), angle = 2 * M_PI * turn;
    return ref_from_frame(normal, (vec3){ring * cos(angle), ring * sin(angle), z});
}

/* The density of the microfacet normals that are visible from `view`, by solid angle. */
double ref_facet_density(ref_facets facets, vec3 view, vec3 facet);
/* Draws from that density, given two uniform numbers. */
vec3 ref_facet_sample(ref_facets facets, vec3 view, double u, double v);
/* G2 / G1: the share of the visible microfacets that the light reaches too, from either side. */
double ref_facet_lit(ref_facets facets, vec3 view, vec3 light);

/* Short of total reflection, only the share `bare` of a solid, which has no film, reflects. */
double ref_fresnel(double cosine, double ior, double bare);

/* The sheen's lobe times the light's cosine. */
double ref_sheen(vec3 normal, vec3 view, vec3 light, double roughness);
/* Its place among an albedo table's rows. */
double ref_sheen_row(double roughness);

static inline double ref_schlick(double cosine) {
    double rest = 1 - cosine;
    return rest * rest * rest * rest * rest;
}

/* A and B of docs/shading.md, the albedo of a solid from outside and from inside, and of the sheen.
 */
typedef struct ref_albedo {
    double a, b, outside, inside, sheen;
} ref_albedo;

enum {
    ALBEDO_STEPS = 40
};

/* Rows are even in roughness and columns in the square root of the view's cosine. */
typedef struct ref_albedo_table {
    struct ref_albedo_table *next;
    float ior;
    bool has_sheen;
    bool known[ALBEDO_STEPS + 1];
    ref_albedo rows[ALBEDO_STEPS + 1][ALBEDO_STEPS + 1];
} ref_albedo_table;

/* Integrates the rows that a range of roughness needs. */
void ref_albedo_prepare(ref_albedo_table *table, double lowest, double highest);
ref_albedo ref_albedo_at(const ref_albedo_table *table, double roughness, double cosine);
/* Without a table, for a solid whose index beyond the surface is `ior` times that before it. */
ref_albedo ref_albedo_for(ref_facets facets, vec3 view, double ior, double bare);

#endif
