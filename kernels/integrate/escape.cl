/* What a ray that hits nothing sees. */
#include "integrate/floor.cl"

/* Premultiplied colour and alpha, which count only in `lanes`. */
INLINE tuple behind_scene(view v, const __global uint *sky, truth lanes, vec direction,
                          truth is_backdrop) {
    truth is_plain = is_backdrop & all_if(v->flags & (VIEW_BACKDROP | VIEW_TRANSPARENT));
    bool is_clear = v->flags & VIEW_TRANSPARENT;
    vec color = is_clear ? vec_all(0.0f) : vec_load(v->backdrop);
    if (some(lanes & !is_plain))
        color = vec_pick(is_plain, color, sky_radiance(v, sky, direction));
    return tuple_of(color, or_zero(!(is_plain & all_if(is_clear)), 1.0f));
}

/* The colour that a ray of this weight adds for what it sees, and in w the alpha that it takes
 * away. One alpha cannot hold the tint of glass, which therefore shows as it would over white. */
INLINE tuple seen_through(vec weight, whole history, tuple seen) {
    real grey = at_most(at_most(weight.x, weight.y), weight.z), clear = 1.0f - seen.w;
    if (HAS(DISPERSION)) /* one channel of three says nothing of the tint */
        grey = has(history, SPLIT) ? vec_dot(weight, vec_all(1.0f / 3.0f)) : grey;
    vec color = vec_mul(weight, seen.xyz);
    return tuple_of(HAS(GLASS) ? vec_add_scaled(color, vec_sub(weight, vec_all(grey)), clear)
                               : color,
                    grey * clear);
}

/* The floor's shadow is from 0 to 1. */
INLINE tuple under_shadow(tuple behind, real shadow) {
    return tuple_of(vec_scale(behind.xyz, 1.0f - shadow), behind.w > 0.0f ? behind.w : shadow);
}

/* Adds the denoiser's guides for those of a row's `lanes` that have hit nothing, or something that
 * can be seen. `at` counts only where they hit. */
INLINE void guide_denoiser(const scene *s, view v, const __global uint *sky, const group *g,
                           lane_set lanes, uint row, const surface *at, whole pixels, whole samples,
                           __global float *guides) {
    truth hit = row_truth(lanes_that_hit(g, lanes), row), guided = row_truth(lanes, row);
    tuple behind = behind_scene(v, sky, guided & !hit, row_vec(g->direction, row), guided);
    vec albedo = vec_add(behind.xyz, vec_all(1.0f - behind.w));
    if (some(hit))
        albedo = vec_pick(hit, guide_color(s, at), albedo);
    if (HAS(VEILS))
        guided &= !(hit & (at->alpha == 0.0f));
    add_guides(guides, guided, pixels, samples, albedo, vec_or_zero(hit, at->normal));
}
