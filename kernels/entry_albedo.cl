/* Integrates the albedo tables of layout.h, one cell in each work-item. */
#include "microfacet.cl"

/* A simulator may be given fewer. */
#ifndef ALBEDO_SAMPLES
#define ALBEDO_SAMPLES 512
#endif

INLINE float reflected_share(float3 view, float3 facet, float alpha) {
    float cosine = mirror(view, facet).z;
    return cosine > 0.0f ? unshadowed(view.z, cosine, alpha) : 0.0f;
}

INLINE float glass_share(float3 view, float3 facet, float alpha, float eta) {
    float reflected = fresnel(dot3(view, facet), eta);
    float cosine = refract(view, facet, eta).z;
    return reflected * reflected_share(view, facet, alpha) +
           (cosine < 0.0f ? (1.0f - reflected) * unshadowed(view.z, cosine, alpha) : 0.0f);
}

__kernel void integrate_albedo(__global float2 *tables, uint table, float ior) {
    uint cell = get_global_id(0);
    if (cell >= ALBEDO_CELLS)
        return;
    float cosine = greater(square(cell % ALBEDO_SIDE / (ALBEDO_SIDE - 1.0f)), 1e-4f);
    float alpha = greater(square(cell / ALBEDO_SIDE / (ALBEDO_SIDE - 1.0f)), 1e-5f);
    float3 view = (float3)(sqrt(1.0f - cosine * cosine), 0.0f, cosine);
    float2 sum = 0.0f;
    for (uint i = 0; i < ALBEDO_SAMPLES; i++) {
        /* Light is lost in the distribution's tail, so samples crowd there and weigh less. */
        float rest = (i + 0.5f) / ALBEDO_SAMPLES;
        float turn = 0.5f * (reverse_uint(i) * 0x1p-32f + 0.5f / ALBEDO_SAMPLES);
        float3 facet = sample_facet(view, alpha, (float2)(1.0f - rest * rest, turn));
        float2 share;
        if (table == 0)
            share = reflected_share(view, facet, alpha) *
                    (float2)(1.0f, schlick_weight(dot3(view, facet)));
        else
            share = (float2)(glass_share(view, facet, alpha, ior),
                             glass_share(view, facet, alpha, 1.0f / ior));
        sum += 2.0f * rest * share;
    }
    tables[table * ALBEDO_CELLS + cell] = sum / ALBEDO_SAMPLES;
}
