/* The `phong` and `ao` integrators. */
#include "reference/look.h"
#include "reference/visible.h"

static const double LEAST_WEIGHT = 0x1p-12;

static vec3 direct_light(ref_tracer *tracer, const ref_surface *surface, const phong_terms *terms,
                         light_beam beam) {
    double cosine = vec3_dot(surface->normal, beam.direction);
    bool shadows = tracer->stage->settings.shadows;
    vec3 color = vec3_scale(cosine > 0 ? terms->diffuse : terms->translucent, fabs(cosine));
    if (cosine > 0 || !shadows)
        color = vec3_add(color, ref_highlights(surface, terms, beam.direction));
    color = vec3_mul(color, beam.strength);
    if (!shadows || vec3_largest(color) == 0)
        return color;
    ref_ray ray = ref_shadow_ray(surface, cosine > 0 ? START_LIFTED : START_BELOW, beam.direction,
                                 beam.distance);
    return vec3_mul(color, ref_visible(tracer, surface, ray, true));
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

static void follow(ref_tracer *tracer, ref_ray ray, ref_history history, vec3 weight,
                   uint32_t depth);

static void shade(ref_tracer *tracer, const ref_surface *surface, vec3 weight, uint32_t depth) {
    phong_terms terms = ref_terms_of(surface);
    add_light(tracer, weight, local_color(tracer, surface, &terms));
    if (depth >= tracer->stage->settings.max_depth)
        return;
    ref_history beyond = surface->history, before = surface->history;
    beyond.media = surface->beyond, before.sees_backdrop = false;
    vec3 refracted = vec3_scale(surface->view, -1);
    bool thin = surface->material->type == PHOTIC_MATERIAL_PBR && surface->material->thin_walled;
    if (thin || ref_refract(surface->view, surface->bent, surface->ior, &refracted))
        follow(tracer, ref_ray_from(surface, START_BELOW, refracted), beyond,
               vec3_mul(weight, terms.transmission), depth + 1);
    else
        terms.reflection = vec3_add(terms.reflection, terms.transmission);
    follow(tracer, ref_ray_from(surface, START_ABOVE, ref_mirror(surface->view, surface->bent)),
           before, vec3_mul(weight, terms.reflection), depth + 1);
}

static double sample_width(const ref_tracer *tracer, ref_ray ray, double distance) {
    const camera_frame *camera = &tracer->stage->camera;
    const photic_settings *settings = &tracer->stage->settings;
    static const double octaves[] = {-3.0 / 8, 1.0 / 8, -1.0 / 8, 3.0 / 8};
    bool is_centered = settings->integrator == PHOTIC_PHONG && settings->samples == 1;
    double pixels = is_centered ? 0.9 : 0.4 * exp2(octaves[tracer->sample % 4]);
    return pixels / fabs(camera->fx) *
           (camera->orthographic ? 1 : vec3_length(vec3_sub(ray.origin, camera->eye)) + distance);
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
        hit.footprint = vec3_scale(ray.direction, sample_width(tracer, ray, hit.t) *
                                                      (hit.placement->is_lace ? 2 : 1));
        ref_surface surface =
            ref_surface_at(tracer->world, &hit, hit.placement->material, ray.direction);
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
