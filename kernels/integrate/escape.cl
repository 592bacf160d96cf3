/* What a ray that hits nothing sees. */
#include "integrate/floor.cl"

/* Premultiplied colour and alpha. */
INLINE tuple behind_scene(view v, const __global uint *sky, vec direction, bool from_camera) {
    if (from_camera && (v->flags & VIEW_TRANSPARENT))
        return tuple_of(vec_all(0.0f), 0.0f);
    return tuple_of(background(v, sky, direction, from_camera), 1.0f);
}

/* The floor's shadow is from 0 to 1. */
INLINE tuple under_shadow(tuple behind, real shadow) {
    return tuple_of(vec_scale(behind.xyz, 1.0f - shadow), behind.w > 0.0f ? behind.w : shadow);
}

/* Adds the denoiser's guides for the first rays of a row. `at` counts only where they hit. */
INLINE void guide_denoiser(view v, const __global uint *sky, const group *g, uint lanes, uint row,
                           const surface *at, whole pixels, whole samples, __global float *guides) {
    truth hit = row_truth(lanes_that_hit(g, lanes), row);
    vec behind = v->flags & VIEW_TRANSPARENT ? vec_all(1.0f)
                                             : background(v, sky, row_vec(g->direction, row), true);
    vec albedo = vec_pick(hit, at->color, behind);
    add_guides(guides, row_truth(lanes, row), pixels, samples, albedo,
               vec_or_zero(hit, at->normal));
}
