/* The share of light that a rough lobe sends back, which says how much it has to make up for. */
#include "base/grid.cl"
#include "shade/microfacet.cl"

INLINE span table_span(real coordinate) {
    real position = saturate(coordinate) * (ALBEDO_SIDE - 1);
    whole first = min(to_whole(position), (whole)(ALBEDO_SIDE - 2));
    span between = {first, first + 1, position - to_real(first)};
    return between;
}

INLINE duo table_albedo(const __global float2 *tables, whole table, real cosine, real roughness) {
    square_of_four four = square_at(table_span(sqrt(cosine)), table_span(roughness), ALBEDO_SIDE);
    duo sum = duo_of(0.0f, 0.0f);
#pragma unroll
    for (int i = 0; i < 4; i += 2) {
        tuple pair = gather4(tables, table * ALBEDO_CELLS + four.index[i], sizeof *tables);
        sum.x += pair.xyz.x * four.weight[i] + pair.xyz.z * four.weight[i + 1];
        sum.y += pair.xyz.y * four.weight[i] + pair.w * four.weight[i + 1];
    }
    return sum;
}

/* A and B of docs/shading.md. */
INLINE duo facet_albedo(const __global float2 *tables, truth is_rough, real cosine,
                        real roughness) {
    duo albedo = duo_of(1.0f, schlick_weight(cosine));
    if (!some(is_rough))
        return albedo;
    duo rough = table_albedo(tables, 0, cosine, roughness);
    return duo_of(is_rough ? rough.x : albedo.x, is_rough ? rough.y : albedo.y);
}

/* Sets A, B and, `with_glass`, a solid's albedo, where they depend on more than a table can hold.
 * Two Fibonacci numbers make the lattice, which gives A to within 1%. */
SHARED void integrate_facets(const vec *to_viewer, const duo *alpha, bool with_glass, real eta,
                             real bare, vec *albedo) {
    const uint points = 89, stride = 55;
    vec sum = vec_all(0.0f);
#pragma unroll 1
    for (uint i = 0; i < points; i++) {
        float rest = (i + 0.5f) * (1.0f / points), weight = rest * (2.0f / points);
        duo u = duo_of(1.0f - rest * rest, (i * stride % points + 0.5f) * (1.0f / points));
        vec facet = sample_facet(*to_viewer, *alpha, u);
        real share = weight * reflected_share(*to_viewer, facet, *alpha);
        sum.x += share;
        sum.y += share * schlick_weight(vec_dot(*to_viewer, facet));
        if (with_glass)
            sum.z += weight * glass_share(*to_viewer, facet, *alpha, eta, bare);
    }
    *albedo = sum;
}
