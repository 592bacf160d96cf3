/* GGX microfacets in the frame of the normal, where the viewer has z > 0. */
#include "sample.cl"

/* Below this, alpha is a perfect mirror. */
#define SMOOTH_ALPHA 0.001f

INLINE float ggx_distribution(float3 facet, float alpha) {
    float spread = (facet.x * facet.x + facet.y * facet.y) / (alpha * alpha) + facet.z * facet.z;
    return M_1_PI_F / square(alpha * spread);
}

/* |cosine| (1 + 2 Lambda), with Smith's Lambda. */
INLINE float smith_term(float cosine, float alpha) {
    return sqrt(cosine * cosine * (1.0f - alpha * alpha) + alpha * alpha);
}

/* G2 / G1(view), height-correlated: the share of a visible facet's light that gets out. */
INLINE float unshadowed(float view_cosine, float light_cosine, float alpha) {
    float view = smith_term(view_cosine, alpha), light = smith_term(light_cosine, alpha);
    light_cosine = fabs(light_cosine);
    return light_cosine * (view + view_cosine) / (view * light_cosine + light * view_cosine);
}

/* The density of a visible facet, over the cosine between it and the view. */
INLINE float visible_density(float3 view, float3 facet, float alpha) {
    return 2.0f * ggx_distribution(facet, alpha) / (view.z + smith_term(view.z, alpha));
}

/* Dupuy and Benyoub, "Sampling Visible GGX Normals with Spherical Caps", 2023. */
INLINE float3 sample_facet(float3 view, float alpha, float2 u) {
    float3 stretched = unit((float3)(view.xy * alpha, view.z));
    float height = (1.0f - u.x) * (1.0f + stretched.z);
    float z = height - stretched.z;
    float2 across = sqrt(saturate(1.0f - z * z)) * circle_point(u.y) + stretched.xy;
    return unit((float3)(across * alpha, height));
}

INLINE float schlick_weight(float cosine) {
    float x = saturate(1.0f - cosine);
    return square(x * x) * x;
}

/* The share of unpolarised light that a dielectric reflects. */
INLINE float fresnel(float cosine, float eta) {
    float beyond2 = refracted_cosine2(cosine, eta);
    if (beyond2 <= 0.0f)
        return 1.0f;
    float beyond = sqrt(beyond2);
    return 0.5f * (square((cosine - eta * beyond) / (cosine + eta * beyond)) +
                   square((eta * cosine - beyond) / (eta * cosine + beyond)));
}
