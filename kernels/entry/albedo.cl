/* Integrates the albedo tables of layout.h, one row of cells in each work-item. */
#undef FEATURES
#define FEATURES 0U
#include "shade/microfacet.cl"

/* A simulator may be given fewer. */
#ifndef ALBEDO_SAMPLES
#define ALBEDO_SAMPLES 512
#endif

/* Samples crowd toward the horizon, where a sharp sheen lies. */
INLINE real sheen_sample(vec to_viewer, real row, float rest, real turn) {
    real roughness = LEAST_SHEEN_ROUGHNESS + (1.0f - LEAST_SHEEN_ROUGHNESS) * square(row);
    return 2.0f * M_PI_F *
           sheen_lobe(to_viewer, sphere_point(rest * rest, turn), sheen_sharpness(roughness));
}

__kernel void integrate_albedo(__global float2 *tables, uint table, float ior) {
    uint first = (uint)get_global_id(0) * ROW_WIDTH;
    if (first >= ALBEDO_CELLS)
        return;
    whole cell = LANE_NUMBERS + first;
    real cosine =
        at_least(square(saturate(to_real(cell % ALBEDO_SIDE) / (ALBEDO_SIDE - 1))), 1e-4f);
    real row = saturate(to_real(cell / ALBEDO_SIDE) / (ALBEDO_SIDE - 1));
    duo alpha = duo_of(at_least(square(row), 1e-5f), at_least(square(row), 1e-5f));
    vec to_viewer = vec_of(sqrt(1.0f - cosine * cosine), 0.0f, cosine);
    duo sum = duo_of(0.0f, 0.0f);
    for (uint i = 0; i < ALBEDO_SAMPLES; i++) {
        /* Light is lost in the distribution's tail, so samples crowd there and weigh less. */
        float rest = (i + 0.5f) / ALBEDO_SAMPLES, weight = 2.0f * rest / ALBEDO_SAMPLES;
        real turn = 0.5f * (fraction(reverse_bits(i)) + 0.5f / ALBEDO_SAMPLES);
        vec facet = sample_facet(to_viewer, alpha, duo_of(1.0f - rest * rest, turn));
        if (table == 0) {
            real share = weight * reflected_share(to_viewer, facet, alpha);
            sum.x += share;
            sum.y += share * schlick_weight(vec_dot(to_viewer, facet));
        } else if (ior == 0.0f) {
            sum.x += weight * sheen_sample(to_viewer, row, rest, turn);
        } else {
            sum.x += weight * glass_share(to_viewer, facet, alpha, ior, 1.0f);
            sum.y += weight * glass_share(to_viewer, facet, alpha, 1.0f / ior, 1.0f);
        }
    }
    FOR_EACH_TRUE (i, all_if(true))
        tables[table * ALBEDO_CELLS + first + i] =
            (float2)(LANE(float, sum.x, i), LANE(float, sum.y, i));
}
