/* The `phong` and `ao` integrators. */
#include "reference/microfacet.h"

static const double LEAST_WEIGHT = 0x1p-12;

typedef struct phong_terms {
    vec3 diffuse, translucent, ambient, specular, reflection, transmission;
    double shininess, grain_shininess;
} phong_terms;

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

static phong_terms terms_of(const ref_surface *surface) {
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

vec3 ref_phong_transmission(const ref_surface *surface) {
    return terms_of(surface).transmission;
}

static vec3 highlights(const ref_surface *surface, const phong_terms *terms, vec3 light) {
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

static vec3 direct_light(ref_tracer *tracer, const ref_surface *surface, const phong_terms *terms,
                         light_beam beam) {
    double cosine = vec3_dot(surface->normal, beam.direction);
    bool shadows = tracer->stage->settings.shadows;
    vec3 color = vec3_scale(cosine > 0 ? terms->diffuse : terms->translucent, fabs(cosine));
    if (cosine > 0 || !shadows)
        color = vec3_add(color, highlights(surface, terms, beam.direction));
    color = vec3_mul(color, beam.strength);
    if (!shadows || vec3_largest(color) == 0)
        return color;
    ref_ray ray = ref_shadow_ray(surface, cosine > 0 ? START_LIFTED : START_BELOW, beam.direction,
                                 beam.distance);
    return vec3_mul(color, ref_visible(tracer, ray));
}

static vec3 local_color(ref_tracer *tracer, const ref_surface *surface, const phong_terms *terms) {
    vec3 color = surface->emission, ambient = tracer->stage->ambient;
    for (size_t i = 0; i < stage_light_count(tracer->stage); i++) {
        light_beam beam = light_beam_at(stage_light(tracer->stage, i), surface->position);
        ambient = vec3_add_scaled(ambient, beam.strength, stage_light(tracer->stage, i)->ambient);
        color = vec3_add(color, direct_light(tracer, surface, terms, beam));
    }
    ambient = vec3_scale(vec3_mul(ambient, terms->ambient), surface->occlusion);
    if (tracer->stage->settings.integrator == PHOTIC_AO && vec3_largest(ambient) > 0)
        ambient = vec3_mul(ambient, ref_open_share(tracer, surface));
    return vec3_add(color, ambient);
}

static void add_light(ref_tracer *tracer, vec3 weight, vec3 color) {
    tracer->sum.rgb = vec3_add(tracer->sum.rgb, vec3_mul(weight, color));
}

static void follow(ref_tracer *tracer, ref_ray ray, vec3 weight, uint32_t depth);

static void shade(ref_tracer *tracer, const ref_surface *surface, vec3 weight, uint32_t depth) {
    phong_terms terms = terms_of(surface);
    add_light(tracer, weight, local_color(tracer, surface, &terms));
    if (depth >= tracer->stage->settings.max_depth)
        return;
    vec3 refracted = vec3_scale(surface->view, -1);
    bool thin = surface->material->type == PHOTIC_MATERIAL_PBR && surface->material->thin_walled;
    if (thin || ref_refract(surface->view, surface->bent, ref_relative_ior(surface), &refracted))
        follow(tracer, ref_ray_from(surface, START_BELOW, refracted),
               vec3_mul(weight, terms.transmission), depth + 1);
    else
        terms.reflection = vec3_add(terms.reflection, terms.transmission);
    follow(tracer, ref_ray_from(surface, START_ABOVE, ref_mirror(surface->view, surface->bent)),
           vec3_mul(weight, terms.reflection), depth + 1);
}

/* The camera's ray has depth 1. */
static void follow(ref_tracer *tracer, ref_ray ray, vec3 weight, uint32_t depth) {
    tracer->rays.secondary += depth > 1 && vec3_largest(weight) >= LEAST_WEIGHT;
    while (vec3_largest(weight) >= LEAST_WEIGHT) {
        ref_hit hit = ref_cast(tracer, ray, depth == 1 ? FIND_FROM_CAMERA : FIND_NEAREST);
        if (!hit.placement) {
            if (depth == 1)
                ref_add_backdrop(tracer, ray, weight.x);
            else
                add_light(tracer, weight, ref_sky(tracer->stage, ray.direction));
            return;
        }
        ref_surface surface =
            ref_surface_at(tracer->world, &hit, hit.placement->material, ray.direction);
        ref_set_guides(tracer, surface.color, surface.normal);
        shade(tracer, &surface, vec3_scale(vec3_mul(weight, surface.absorption), surface.alpha),
              depth);
        weight = vec3_scale(weight, 1 - surface.alpha);
        ray = ref_ray_beyond(ray, &hit);
    }
}

void ref_phong(ref_tracer *tracer, ref_ray ray) {
    follow(tracer, ray, ref_grey(1), 1);
}
