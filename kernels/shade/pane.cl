/* The light that `path`'s shadow rays take straight through smooth glass. */
#include "shade/lobes.cl"

/* A pane passes just what it would to a path. A solid would bend the light, so it is crossed only
 * on the way to a light that no path can find, and loses as much going out as going in. */
INLINE vec clear_share(const scene *s, const __global float2 *tables, const surface *at,
                       vec to_viewer, bool through_solids) {
    bsdf b;
    bsdf_at(s, tables, at, to_viewer, &b);
    vec share = vec_or_zero(b.eta == 0.0f, b.tint);
    if (through_solids) {
        real eta = at_least(b.eta, 1.0f / b.eta);
        vec solid = vec_scale(b.tint, b.solid * (1.0f - bare_fresnel(b.to_viewer.z, eta, b.bare)));
        share = vec_pick(b.eta > 0.0f, solid, share);
    }
    return vec_or_zero((b.glass_chance > 0.0f) & !b.has_rough_glass, share);
}
