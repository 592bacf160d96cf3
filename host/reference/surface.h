/* What there is at a hit: its place, its normals, and its material with every map applied. */
#ifndef PHOTIC_REFERENCE_SURFACE_H
#define PHOTIC_REFERENCE_SURFACE_H

#include "reference/world.h"

/* What a clearcoat reflects head on. */
#define CLEARCOAT_F0 0.04

typedef struct ref_surface {
    const photic_material *material;
    bool front;
    vec3 position, uv;
    vec3 view, geometric, normal, bent; /* V, G, N and N' */
    vec3 lift;
    double gap; /* how far off the surface a ray starts */

    vec3 tint;           /* the colour map times the vertex colour */
    vec3 color;          /* the material's colour times the tint */
    vec3 emission;       /* toward the viewer */
    vec3 absorption;     /* the share of light that is left after the way here */
    ref_history history; /* of the ray that came here */
    ref_media beyond;
    double ior;     /* beyond the surface, over that on the viewer's side */
    bool is_nested; /* a solid that borders on another */
    double alpha, occlusion;
    vec3 specular_tint;
    /* pbr only */
    double metallic, roughness, specular, transmission;
    vec3 f0;
    double clearcoat, clearcoat_roughness, sheen_roughness, translucency, iridescence, anisotropy;
    vec3 clearcoat_normal, clearcoat_bent;
    vec3 sheen, translucent_color;
    vec3 dielectric_film, metal_film; /* what the film reflects over each */
    vec3 grain;                       /* the direction in which highlights stretch */
    double shadow_width;              /* over which lace is filtered on the way to a light, or 0 */
} ref_surface;

/* The share of rays that a hit stops: 0 for a hole, 1 unless the material blends. */
double ref_alpha(const ref_world *world, const ref_hit *hit);

vec3 ref_position(const ref_hit *hit);

/* The front's unit normal in the world. */
vec3 ref_front_normal(const ref_hit *hit);

/* `material` is the hit's own, or what stands for it. `direction` is the ray's, of unit length. */
ref_surface ref_surface_at(const ref_world *world, const ref_hit *hit,
                           const photic_material *material, vec3 direction);

static inline vec3 ref_grey(double value) {
    return (vec3){value, value, value};
}

static inline double ref_clamp(double value, double low, double high) {
    return value > low ? MIN(value, high) : low;
}

static inline vec3 ref_with_film(const ref_surface *surface, vec3 plain, vec3 filmed) {
    return vec3_add_scaled(plain, vec3_sub(filmed, plain), surface->iridescence);
}

static inline vec3 ref_mirror(vec3 view, vec3 normal) {
    return vec3_sub(vec3_scale(normal, 2 * vec3_dot(view, normal)), view);
}

/* Snell's law. False under total internal reflection. */
static inline bool ref_refract(vec3 view, vec3 normal, double ior, vec3 *refracted) {
    double cosine = vec3_dot(view, normal), squared = 1 - (1 - cosine * cosine) / (ior * ior);
    if (squared <= 0)
        return false;
    *refracted = vec3_add_scaled(vec3_scale(view, -1 / ior), normal, cosine / ior - sqrt(squared));
    return true;
}

#endif
