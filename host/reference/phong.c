/* The `phong` and `ao` integrators. */
#include "reference/camera.h"
#include "reference/look.h"
#include "reference/visible.h"
#include "scene/material.h"

static const double LEAST_WEIGHT = 0x1p-12, LEAST_DEEP_WEIGHT = 0x1p-8, LEAST_DEEP_FORK = 0x1p-6;
static const uint32_t DEEP_SURFACE = 5;

static vec3 direct_light(ref_tracer *tracer, const ref_surface *surface, const phong_terms *terms,
                         vec3 weight, light_beam beam) {
    double cosine = vec3_dot(surface->normal, beam.direction);
    bool shadows = tracer->stage->settings.shadows;
    vec3 color = vec3_scale(cosine > 0 ? terms->diffuse : terms->translucent, fabs(cosine));
    if (cosine > 0 || !shadows)
        color = vec3_add(color, ref_highlights(surface, terms, beam.direction));
    if (material_is_glass(surface->material) &&
        vec3_largest(vec3_mul(color, weight)) < LEAST_WEIGHT)
        return ref_grey(0);
    color = vec3_mul(color, beam.strength);
    if (!shadows || vec3_largest(color) == 0)
        return color;
    ref_ray ray = ref_shadow_ray(surface, cosine > 0 ? START_LIFTED : START_BELOW, beam.direction,
                                 beam.distance);
    return vec3_mul(color, ref_visible(tracer, surface, ray, true));
}

static vec3 local_color(ref_tracer *tracer, const ref_surface *surface, const phong_terms *terms,
                        vec3 weight) {
    vec3 color = surface->emission, ambient = tracer->stage->ambient;
    for (size_t i = 0; i < stage_light_count(tracer->stage); i++) {
        light_beam beam = light_beam_at(stage_light(tracer->stage, i), surface->position);
        ambient = vec3_add_scaled(ambient, beam.strength, stage_light(tracer->stage, i)->ambient);
        color = vec3_add(color, direct_light(tracer, surface, terms, weight, beam));
    }
    ambient = vec3_scale(vec3_mul(ambient, terms->ambient), surface->occlusion);
    if (tracer->stage->settings.integrator == PHOTIC_AO && vec3_largest(ambient) > 0)
        ambient = vec3_mul(ambient, ref_open_share(tracer, surface));
    return vec3_add(color, ambient);
}

static void add_light(ref_tracer *tracer, vec3 weight, vec3 color) {
    tracer->sum.rgb = vec3_add(tracer->sum.rgb, vec3_mul(weight, color));
}

static vec3 stray_of(const ref_tracer *tracer) {
    uint32_t point[2];
    ref_pattern_point(tracer->sample, point);
    point[0] += (20120 * tracer->x + 26129 * tracer->y) << 16;
    point[1] += (60562 * tracer->x + 3696 * tracer->y) << 16;
    double z = 1 - (point[0] >> 8) * 0x1p-23, angle = M_PI * ((point[1] >> 8) * 0x1p-23 - 1);
    return (vec3){sqrt(1 - z * z) * cos(angle), sqrt(1 - z * z) * sin(angle), z};
}

/* What rough glass does to the ray that goes through it. */
static void frost(const ref_tracer *tracer, const ref_surface *surface, vec3 *direction,
                  ref_history *history) {
    double turn = surface->material->thin_walled ? 2 : fabs(1 - 1 / surface->ior);
    double spread = fmin(pow(surface->roughness, 2) * turn, 0.75), power = round(log2(spread));
    vec3 strayed = vec3_normalize(vec3_add_scaled(*direction, stray_of(tracer), spread));
    if (vec3_dot(strayed, surface->geometric) < 0)
        *direction = strayed;
    if (power > -15)
        history->spread = fmax(history->spread, exp2(power));
}

static void follow(ref_tracer *tracer, ref_ray ray, ref_history history, vec3 weight,
                   uint32_t depth);

static void shade(ref_tracer *tracer, const ref_surface *surface, vec3 weight, uint32_t depth) {
    phong_terms terms = ref_terms_of(surface);
    add_light(tracer, weight, local_color(tracer, surface, &terms, weight));
    if (depth >= tracer->stage->settings.max_depth)
        return;
    ref_history beyond = surface->history, before = surface->history;
    beyond.media = surface->beyond, before.sees_backdrop = false;
    vec3 refracted = vec3_scale(surface->view, -1);
    bool thin = surface->material->type == PHOTIC_MATERIAL_PBR && surface->material->thin_walled;
    bool is_trapped = !thin && !ref_refract(surface->view, surface->bent, surface->ior, &refracted);
    if (material_is_rough_glass(surface->material))
        frost(tracer, surface, &refracted, &beyond);
    vec3 through = vec3_mul(weight, terms.transmission), back = vec3_mul(weight, terms.reflection);
    double passed = vec3_largest(through), mirrored = vec3_largest(back);
    bool is_deep = depth >= DEEP_SURFACE && material_is_glass(surface->material);
    if (is_deep && passed + mirrored < LEAST_DEEP_WEIGHT)
        return;
    bool joins = is_deep && fmin(passed, mirrored) < LEAST_DEEP_FORK;
    if (is_trapped || (joins && mirrored > passed))
        back = vec3_add(back, through), through = ref_grey(0);
    else if (joins)
        through = vec3_add(through, back), back = ref_grey(0);
    follow(tracer, ref_ray_from(surface, START_BELOW, refracted), beyond, through, depth + 1);
    follow(tracer, ref_ray_from(surface, START_ABOVE, ref_mirror(surface->view, surface->bent)),
           before, back, depth + 1);
}

/* The camera's ray has depth 1. */
static void follow(ref_tracer *tracer, ref_ray ray, ref_history history, vec3 weight,
                   uint32_t depth) {
    tracer->rays.secondary += depth > 1 && vec3_largest(weight) >= LEAST_WEIGHT;
    while (vec3_largest(weight) >= LEAST_WEIGHT) {
        ref_hit hit = ref_cast_visible(tracer, ray, depth == 1, &history);
        if (!hit.placement) {
            if (history.sees_backdrop)
                ref_add_backdrop(tracer, ray, weight);
            else
                add_light(tracer, weight, ref_sky(tracer->stage, ray.direction));
            return;
        }
        double width = ref_sample_width(tracer, ray, hit.t) + history.spread * hit.t;
        hit.footprint = vec3_scale(ray.direction, width);
        ref_surface surface =
            ref_surface_at(tracer->world, &hit, hit.placement->material, ray.direction);
        surface.shadow_width = ref_shadow_width(tracer, width, ray.direction, surface.geometric);
        if (surface.alpha > 0)
            ref_guide_by_surface(tracer, &surface);
        weight = vec3_mul(weight, surface.absorption);
        shade(tracer, &surface, vec3_scale(weight, surface.alpha), depth);
        weight = vec3_scale(weight, 1 - surface.alpha);
        ray = ref_ray_beyond(ray, &hit);
    }
}

void ref_phong(ref_tracer *tracer, ref_ray ray) {
    follow(tracer, ray, (ref_history){.sees_backdrop = true}, ref_grey(1), 1);
}
