#include "reference/look.h"

#include "reference/microfacet.h"

static double shininess_of(double roughness) {
    return ref_clamp(2 / pow(roughness, 4) - 2, 2, 1000);
}

static void add_layers(const ref_surface *surface, phong_terms *terms) {
    double r = fmax(surface->sheen_roughness, LEAST_SHEEN_ROUGHNESS);
    double rest = fmax(1 - fabs(vec3_dot(surface->normal, surface->view)), 0);
    double uncoated = 1 - CLEARCOAT_F0 * surface->clearcoat;
    vec3 sheen = vec3_scale(surface->sheen,
                            uncoated * (0.14 * r * r + (1 - 0.55 * r) * pow(rest, 1 + 0.5 / r)));
    vec3 *under[] = {&terms->diffuse, &terms->translucent, &terms->specular, &terms->reflection,
                     &terms->transmission};
    for (size_t i = 0; i < COUNT_OF(under); i++)
        *under[i] = vec3_scale(*under[i], uncoated - vec3_largest(sheen));
    terms->diffuse = vec3_add(terms->diffuse, sheen);
}

static phong_terms terms_of_pbr(const ref_surface *surface) {
    vec3 c = surface->color, f0 = ref_with_film(surface, surface->f0, surface->dielectric_film);
    double m = surface->metallic, t = surface->transmission, opaque = (1 - m) * (1 - t);
    double alpha = pow(surface->roughness, 2),
           along = sqrt(alpha + (1 - alpha) * pow(surface->anisotropy, 2));
    double polish = fmax(0, 1 - 2.5 * along),
           shininess = sqrt(shininess_of(surface->roughness) * shininess_of(along));
    double bright = ref_clamp(5 * vec3_largest(surface->f0) - 1, 0, 1),
           like_metal = fmax(bright, surface->iridescence);
    vec3 metal = vec3_scale(ref_with_film(surface, c, surface->metal_film), m);
    vec3 shine = vec3_add_scaled(metal, f0, opaque * like_metal);
    double body = opaque * (1 - like_metal * vec3_largest(f0));
    phong_terms terms = {
        .diffuse = vec3_add_scaled(vec3_scale(c, body * (1 - surface->translucency)), shine,
                                   0.6 * (1 - 0.75 * polish)),
        .translucent = vec3_scale(surface->translucent_color, body * surface->translucency),
        .shininess = shininess_of(surface->roughness),
        .grain_shininess = shininess_of(along),
        .specular =
            vec3_add(vec3_scale(f0, (1 - m - opaque * bright) * fmin(1 + shininess / 8, 20)),
                     vec3_scale(vec3_add_scaled(metal, f0, opaque * bright),
                                fmin(0.3 + shininess / 64, 1.5))),
        .reflection =
            vec3_scale(vec3_add(vec3_scale(shine, 0.75), vec3_scale(f0, (1 - m) * t)), polish),
        .transmission = vec3_scale(vec3_mul(c, vec3_sub(ref_grey(1), f0)), (1 - m) * t)};
    add_layers(surface, &terms);
    terms.ambient = vec3_add(terms.diffuse, terms.translucent);
    return terms;
}

phong_terms ref_terms_of(const ref_surface *surface) {
    const photic_material *material = surface->material;
    if (material->type == PHOTIC_MATERIAL_UNLIT)
        return (phong_terms){0};
    if (material->type == PHOTIC_MATERIAL_PBR)
        return terms_of_pbr(surface);
    return (phong_terms){.diffuse = surface->color,
                         .ambient = vec3_mul(vec3_from_floats(material->ambient), surface->tint),
                         .shininess = material->shininess,
                         .specular =
                             vec3_mul(vec3_from_floats(material->specular), surface->specular_tint),
                         .reflection = vec3_from_floats(material->reflection),
                         .transmission = vec3_from_floats(material->transmission)};
}

vec3 ref_highlights(const ref_surface *surface, const phong_terms *terms, vec3 light) {
    vec3 half = vec3_normalize(vec3_add(light, surface->view));
    double cosine = vec3_dot(surface->normal, half), shininess = terms->shininess;
    if (surface->anisotropy > 0) {
        vec3 flat = vec3_normalize(vec3_add_scaled(half, surface->normal, -cosine));
        shininess += (terms->grain_shininess - shininess) * pow(vec3_dot(flat, surface->grain), 2);
    }
    vec3 sum = vec3_scale(terms->specular, pow(fmax(cosine, 0), shininess));
    if (surface->clearcoat == 0)
        return sum;
    shininess = shininess_of(surface->clearcoat_roughness);
    return vec3_add(sum,
                    ref_grey(surface->clearcoat * CLEARCOAT_F0 * fmin(1 + shininess / 8, 20) *
                             pow(fmax(vec3_dot(surface->clearcoat_normal, half), 0), shininess)));
}
