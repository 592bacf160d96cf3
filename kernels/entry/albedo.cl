/* Integrates the albedo tables of layout.h, one row of cells in each work-item. */
#include "shade/microfacet.cl"

/* A simulator may be given fewer. */
#ifndef ALBEDO_SAMPLES
#define ALBEDO_SAMPLES 512
#endif

INLINE real reflected_share(vec view, vec facet, real alpha) {
    real cosine = mirror(view, facet).z;
    return or_zero(cosine > 0.0f, unshadowed(view.z, cosine, alpha));
}

INLINE real glass_share(vec view, vec facet, real alpha, real eta) {
    real reflected = fresnel(vec_dot(view, facet), eta), cosine = refract(view, facet, eta).z;
    return reflected * reflected_share(view, facet, alpha) +
           or_zero(cosine < 0.0f, (1.0f - reflected) * unshadowed(view.z, cosine, alpha));
}

__kernel void integrate_albedo(__global float2 *tables, uint table, float ior) {
    uint first = get_global_id(0) * ROW_WIDTH;
    if (first >= ALBEDO_CELLS)
        return;
    whole cell = LANE_NUMBERS + first;
    real cosine =
        at_least(square(saturate(to_real(cell % ALBEDO_SIDE) / (ALBEDO_SIDE - 1))), 1e-4f);
    real alpha = at_least(square(saturate(to_real(cell / ALBEDO_SIDE) / (ALBEDO_SIDE - 1))), 1e-5f);
    vec view = vec_of(sqrt(1.0f - cosine * cosine), 0.0f, cosine);
    duo sum = duo_of(0.0f, 0.0f);
    for (uint i = 0; i < ALBEDO_SAMPLES; i++) {
        /* Light is lost in the distribution's tail, so samples crowd there and weigh less. */
        float rest = (i + 0.5f) / ALBEDO_SAMPLES, weight = 2.0f * rest / ALBEDO_SAMPLES;
        real turn = 0.5f * (fraction(reverse_bits(i)) + 0.5f / ALBEDO_SAMPLES);
        vec facet = sample_facet(view, alpha, duo_of(1.0f - rest * rest, turn));
        if (table == 0) {
            real share = weight * reflected_share(view, facet, alpha);
            sum.x += share;
            sum.y += share * schlick_weight(vec_dot(view, facet));
        } else {
            sum.x += weight * glass_share(view, facet, alpha, ior);
            sum.y += weight * glass_share(view, facet, alpha, 1.0f / ior);
        }
    }
    FOR_EACH_TRUE (i, all_if(true))
        tables[table * ALBEDO_CELLS + first + i] =
            (float2)(LANE(float, sum.x, i), LANE(float, sum.y, i));
}
