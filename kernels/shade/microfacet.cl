/* Microfacets in the frame of the normal, where the viewer has z > 0. GGX has an alpha along x and
 * one along y, which are the same in a scene without anisotropy. */
#include "base/sample.cl"

/* Below this, alpha is a perfect mirror. */
#define SMOOTH_ALPHA 0.001f

/* |cosine| (1 + 2 Lambda), with Smith's Lambda. */
INLINE real smith_term(vec direction, duo alpha) {
    if (HAS(ANISOTROPY))
        return sqrt(square(direction.x * alpha.x) + square(direction.y * alpha.y) +
                    square(direction.z));
    return sqrt(direction.z * direction.z * (1.0f - alpha.x * alpha.x) + alpha.x * alpha.x);
}

/* G2 / G1(viewer), height-correlated: the share of a visible facet's light that gets out. */
INLINE real unshadowed(vec to_viewer, vec to_light, duo alpha) {
    real viewer = smith_term(to_viewer, alpha), light = smith_term(to_light, alpha);
    real cosine = fabs(to_light.z);
    return cosine * (viewer + to_viewer.z) / (viewer * cosine + light * to_viewer.z);
}

/* The density of a visible facet, over the cosine between it and the viewer: D G1 / to_viewer.z. */
INLINE real visible_density(vec to_viewer, vec facet, duo alpha) {
    real ratio = HAS(ANISOTROPY) ? alpha.x / alpha.y : (real)(1.0f);
    real spread =
        facet.x * facet.x + (facet.y * ratio) * (facet.y * ratio) + square(alpha.x * facet.z);
    return 2.0f * M_1_PI_F * square(alpha.x) * ratio /
           (square(spread) * (to_viewer.z + smith_term(to_viewer, alpha)));
}

/* Dupuy and Benyoub, "Sampling Visible GGX Normals with Spherical Caps", 2023. */
INLINE vec sample_facet(vec to_viewer, duo alpha, duo u) {
    alpha.y = HAS(ANISOTROPY) ? alpha.y : alpha.x;
    vec stretched = vec_unit(vec_of(to_viewer.x * alpha.x, to_viewer.y * alpha.y, to_viewer.z));
    real height = (1.0f - u.x) * (1.0f + stretched.z);
    vec halfway = vec_add(sphere_point(height - stretched.z, u.y), stretched);
    return vec_unit(vec_of(halfway.x * alpha.x, halfway.y * alpha.y, height));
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

/* The same where a film takes the place of all but `bare` of it, short of total reflection. */
INLINE real bare_fresnel(real cosine, real eta, real bare) {
    real share = fresnel(cosine, eta);
    return HAS(IRIDESCENCE) ? (share < 1.0f ? share * bare : share) : share;
}

/* What gets out of the light that one visible facet mirrors, or that it mirrors and refracts. */
INLINE real reflected_share(vec to_viewer, vec facet, duo alpha) {
    vec direction = mirror(to_viewer, facet);
    return or_zero(direction.z > 0.0f, unshadowed(to_viewer, direction, alpha));
}

INLINE real glass_share(vec to_viewer, vec facet, duo alpha, real eta, real bare) {
    real reflected = bare_fresnel(vec_dot(to_viewer, facet), eta, bare);
    vec direction = refract(to_viewer, facet, eta);
    return reflected * reflected_share(to_viewer, facet, alpha) +
           or_zero(direction.z < 0.0f,
                   (1.0f - reflected) * unshadowed(to_viewer, direction, alpha));
}

/* The sheen's lobe times the cosine: the distribution of Conty and Kulla (2017), whose `sharpness`
 * is 1 / alpha, with the visibility of Ashikhmin and Premoze (2007). */
INLINE real sheen_lobe(vec to_viewer, vec to_light, real sharpness) {
    vec halfway = vec_add(to_viewer, to_light);
    real sine2 = saturate(1.0f - square(halfway.z) / vec_dot(halfway, halfway));
    return (2.0f + sharpness) * (0.125f * M_1_PI_F) * raise(sine2, 0.5f * sharpness) * to_light.z /
           (halfway.z - to_viewer.z * to_light.z);
}

/* A sharper sheen would be a line that no table or sample resolves. */
#define LEAST_SHEEN_ROUGHNESS 0.1f

INLINE real sheen_sharpness(real roughness) {
    return 1.0f / square(at_least(roughness, LEAST_SHEEN_ROUGHNESS));
}
