/* What a glint sends where: see learned.h. */
#include "learned.h"
#include "shade/lobes.cl"

/* Sharper lobes would need more glints than there are, and broader ones make no fireflies. */
#define SHARPEST_GLINT 0.02f
#define BROADEST_GLINT 0.3f

/* As in glint_record. */
typedef struct glint {
    vec geometric, normal, toward;
    vec head_on, light;
    real grazing, alpha, density;
} glint;

INLINE truth may_glint(const surface *at, const bsdf *b) {
    uint others = MATERIAL_GLASS | MATERIAL_ABSORBS | MATERIAL_CLEARCOAT | MATERIAL_SHEEN |
                  MATERIAL_IRIDESCENT | MATERIAL_ANISOTROPIC | MATERIAL_TRANSLUCENT;
    return b->is_rough & (b->alpha.x > SHARPEST_GLINT) & (b->alpha.x < BROADEST_GLINT) &
           !has(at->material.flags, others);
}

/* `light` has been divided by its density. */
INLINE glint glint_at(const surface *at, const bsdf *b, vec toward, vec light, real density) {
    glint own = {at->geometric, at->normal,       toward,     b->plain_head_on,
                 light,         b->plain_grazing, b->alpha.x, density};
    return own;
}

/* Sets the radiance that leaves toward a viewer. It is never more than a shadow ray's share of what
 * the surface reflects: it has single scattering only, and gives way to the densest bounce that the
 * surface could have. */
SHARED void glint_radiance(const glint *g, const vec *to_viewer, vec *radiance) {
    frame own = frame_about(bend_about(all_if(true), g->geometric, g->normal, *to_viewer));
    vec viewer = above_horizon(into_frame(own, *to_viewer)), light = into_frame(own, g->toward);
    vec facet = vec_unit(vec_add(viewer, light));
    duo alpha = duo_of(g->alpha, g->alpha);
    real density = 0.25f * visible_density(viewer, facet, alpha);
    real share = 0.99f / (1.0f + square((density + M_1_PI_F) / g->density));
    vec color = vec_add_scaled(g->head_on, vec_sub(vec_all(g->grazing), g->head_on),
                               schlick_weight(vec_dot(viewer, facet)));
    truth is_seen = (light.z > 0.0f) & (vec_dot(*to_viewer, g->geometric) > 0.0f);
    *radiance = vec_or_zero(is_seen, vec_scale(vec_mul(color, g->light),
                                               share * unshadowed(viewer, light, alpha) * density));
}

/* About the root of the mean square of that radiance, over all viewers. */
INLINE real glare_of(const glint *g) {
    real peak = 0.25f * M_1_PI_F / square(g->alpha);
    vec color = vec_add(g->head_on, vec_all(0.01f * g->grazing));
    return luminance(vec_mul(color, g->light)) *
           sqrt(at_least(vec_dot(g->normal, g->toward), LEAST_GLINT_COSINE)) * 0.1f /
           (g->alpha * (1.0f + square(peak / g->density)));
}
