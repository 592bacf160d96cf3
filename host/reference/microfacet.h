/* GGX microfacets and their albedos. Directions are unit vectors; `alpha` is roughness squared. */
#ifndef PHOTIC_REFERENCE_MICROFACET_H
#define PHOTIC_REFERENCE_MICROFACET_H

#include "reference/tracer.h"

/* Below this alpha a surface is perfectly smooth. */
#define SMOOTH_ALPHA 0.001

/* The density of the microfacet normals that are visible from `view`, by solid angle. */
double ref_facet_density(vec3 normal, vec3 view, vec3 facet, double alpha);
/* Draws from that density, given two uniform numbers. */
vec3 ref_facet_sample(vec3 normal, vec3 view, double alpha, double u, double v);
/* G2 / G1: the share of the visible microfacets that the light reaches too. */
double ref_facet_lit(double view_cosine, double light_cosine, double alpha);

double ref_fresnel(double cosine, double ior);

static inline double ref_schlick(double cosine) {
    double rest = 1 - cosine;
    return rest * rest * rest * rest * rest;
}

/* A and B of docs/shading.md, and the albedo of a solid from outside and from inside. */
typedef struct ref_albedo {
    double a, b, outside, inside;
} ref_albedo;

enum {
    ALBEDO_STEPS = 40
};

/* Rows are even in roughness and columns in the square root of the view's cosine. */
typedef struct ref_albedo_table {
    struct ref_albedo_table *next;
    float ior;
    bool known[ALBEDO_STEPS + 1];
    ref_albedo rows[ALBEDO_STEPS + 1][ALBEDO_STEPS + 1];
} ref_albedo_table;

/* Integrates the rows that a range of roughness needs. */
void ref_albedo_prepare(ref_albedo_table *table, double lowest, double highest);
ref_albedo ref_albedo_at(const ref_albedo_table *table, double roughness, double cosine);

#endif
