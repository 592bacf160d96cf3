/* How a surface scatters light under `path`. */
#ifndef PHOTIC_REFERENCE_SCATTER_H
#define PHOTIC_REFERENCE_SCATTER_H

#include "reference/microfacet.h"

typedef enum ref_lobe {
    LOBE_DIFFUSE,
    LOBE_GLOSS, /* the metal and the coat */
    LOBE_THIN,
    LOBE_SOLID,
    LOBE_CLEARCOAT,
    LOBE_SHEEN,
    LOBE_TRANSLUCENT,
    LOBE_COUNT
} ref_lobe;

typedef struct ref_bsdf {
    const ref_surface *surface;
    vec3 normal; /* of the diffuse lobe */
    ref_facets facets, clearcoat_facets;
    bool rough_solid;
    double cosine, ior;
    vec3 gloss_head_on, gloss_grazing; /* what multiplies s at the two ends of Schlick's curve */
    vec3 diffuse, thin;                /* what multiplies 1 / pi, and the mirrored s */
    double solid;                      /* what multiplies Walter's model where it reflects */
    vec3 tint;                         /* and where it refracts */
    double clearcoat;                  /* what multiplies its s and Schlick's curve */
    vec3 sheen, translucent;
    double chance[LOBE_COUNT]; /* of being sampled */
} ref_bsdf;

typedef struct ref_scatter {
    vec3 direction;
    bool transmitted;
    vec3 value;     /* f times the cosine; over the density, for a sample */
    double density; /* by solid angle; infinite for a sample of a smooth lobe */
} ref_scatter;

/* `albedos` may be NULL for a Lambertian material. */
ref_bsdf ref_bsdf_of(const ref_surface *surface, const ref_albedo_table *albedos);

/* Leaves out the smooth lobes. */
ref_scatter ref_bsdf_evaluate(const ref_bsdf *bsdf, vec3 direction, bool transmitted);

ref_scatter ref_bsdf_sample(const ref_bsdf *bsdf, ref_tracer *tracer);

#endif
