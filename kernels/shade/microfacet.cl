/* GGX microfacets in the frame of the normal, where the viewer has z > 0. */
#include "base/sample.cl"

/* Below this, alpha is a perfect mirror. */
#define SMOOTH_ALPHA 0.001f

/* |cosine| (1 + 2 Lambda), with Smith's Lambda. */
INLINE real smith_term(real cosine, real alpha) {
    return sqrt(cosine * cosine * (1.0f - alpha * alpha) + alpha * alpha);
}

/* G2 / G1(viewer), height-correlated: the share of a visible facet's light that gets out. */
INLINE real unshadowed(real viewer_cosine, real light_cosine, real alpha) {
    real viewer = smith_term(viewer_cosine, alpha), light = smith_term(light_cosine, alpha);
    light_cosine = fabs(light_cosine);
    return light_cosine * (viewer + viewer_cosine) /
           (viewer * light_cosine + light * viewer_cosine);
}

/* The density of a visible facet, over the cosine between it and the viewer: D G1 / to_viewer.z. */
INLINE real visible_density(vec to_viewer, vec facet, real alpha) {
    real spread = facet.x * facet.x + facet.y * facet.y + square(alpha * facet.z);
    return 2.0f * M_1_PI_F * square(alpha) /
           (square(spread) * (to_viewer.z + smith_term(to_viewer.z, alpha)));
}

/* Dupuy and Benyoub, "Sampling Visible GGX Normals with Spherical Caps", 2023. */
INLINE vec sample_facet(vec to_viewer, real alpha, duo u) {
    vec stretched = vec_unit(vec_of(to_viewer.x * alpha, to_viewer.y * alpha, to_viewer.z));
    real height = (1.0f - u.x) * (1.0f + stretched.z);
    vec halfway = vec_add(sphere_point(height - stretched.z, u.y), stretched);
    return vec_unit(vec_of(halfway.x * alpha, halfway.y * alpha, height));
}

INLINE real schlick_weight(real cosine) {
    real x = saturate(1.0f - cosine);
    return square(x * x) * x;
}

/* The share of unpolarised light that a dielectric reflects. */
INLINE real fresnel(real cosine, real eta) {
    real beyond2 = refracted_cosine2(cosine, eta), beyond = sqrt(beyond2);
    real share = 0.5f * (square((cosine - eta * beyond) / (cosine + eta * beyond)) +
                         square((eta * cosine - beyond) / (eta * cosine + beyond)));
    return beyond2 > 0.0f ? share : (real)(1.0f);
}
