/* The `phong` and `ao` integrators. */
#include "reference/tracer.h"

static const double LEAST_WEIGHT = 0x1p-12;

typedef struct phong_terms {
    vec3 diffuse, ambient, specular, reflection, transmission;
    double shininess;
} phong_terms;

static phong_terms terms_of_pbr(const ref_surface *surface) {
    vec3 c = surface->color, f0 = surface->f0;
    double m = surface->metallic, r = surface->roughness, t = surface->transmission;
    double polish = fmax(0, 1 - 2.5 * r), shininess = ref_clamp(2 / pow(r, 4) - 2, 2, 1000);
    vec3 diffuse = vec3_scale(c, (1 - m) * (1 - t) + m * 0.6 * (1 - 0.75 * polish));
    return (phong_terms){
        .diffuse = diffuse,
        .ambient = diffuse,
        .shininess = shininess,
        .specular = vec3_add(vec3_scale(f0, (1 - m) * fmin(1 + shininess / 8, 20)),
                             vec3_scale(c, m * fmin(0.3 + shininess / 64, 1.5))),
        .reflection =
            vec3_scale(vec3_add(vec3_scale(c, 0.75 * m), vec3_scale(f0, (1 - m) * t)), polish),
        .transmission = vec3_scale(vec3_mul(c, vec3_sub(ref_grey(1), f0)), (1 - m) * t)};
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

static vec3 direct_light(ref_tracer *tracer, const ref_surface *surface, const phong_terms *terms,
                         light_beam beam) {
    double cosine = vec3_dot(surface->normal, beam.direction);
    vec3 half = vec3_normalize(vec3_add(beam.direction, surface->view));
    double highlight = pow(fmax(vec3_dot(surface->normal, half), 0), terms->shininess);
    vec3 color = vec3_mul(beam.strength, vec3_add(vec3_scale(terms->diffuse, fmax(cosine, 0)),
                                                  vec3_scale(terms->specular, highlight)));
    if (!tracer->stage->settings.shadows || vec3_largest(color) == 0)
        return color;
    if (cosine <= 0)
        return ref_grey(0);
    ref_ray ray = ref_shadow_ray(surface, START_LIFTED, beam.direction, beam.distance);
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
