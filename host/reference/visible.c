#include "reference/visible.h"

#include "reference/look.h"
#include "reference/path.h"
#include "reference/scatter.h"

static bool is_unseen_veil(const ref_tracer *tracer, const ref_hit *hit) {
    if (!hit->history.behind_veil || !hit->front || !hit->placement->is_veil)
        return false;
    const camera_frame *camera = &tracer->stage->camera;
    vec3 from_eye =
        camera->orthographic ? camera->forward : vec3_sub(ref_position(hit), camera->eye);
    return vec3_dot(from_eye, ref_front_normal(hit)) > 0;
}

ref_hit ref_cast_visible(ref_tracer *tracer, ref_ray ray, bool from_camera, ref_history *history) {
    bool filters = tracer->stage->settings.integrator != PHOTIC_PATH;
    for (double start = ray.t_min;;) {
        ref_hit hit = ref_cast(tracer, ray, filters ? FIND_WITH_LACE : FIND_NEAREST);
        hit.start = start, hit.history = *history;
        bool is_veil = hit.placement && is_unseen_veil(tracer, &hit);
        ref_witness_hit(tracer->witness, tracer->world, &hit, is_veil);
        if (!hit.placement)
            return hit;
        const photic_material *material = hit.placement->material;
        if (from_camera && material->hide_back && !hit.front)
            history->behind_veil |= hit.placement->is_veil;
        else if (!is_veil)
            return hit;
        ray = ref_ray_beyond(ray, &hit);
    }
}

/* What a shadow ray takes through a hit under `path`. Sets the hit's surface. */
static vec3 path_transmission(const ref_tracer *tracer, const ref_hit *hit, vec3 direction,
                              bool is_punctual, ref_surface *surface) {
    const ref_path_material *material = ref_path_material_at(tracer, hit);
    *surface = ref_surface_at(tracer->world, hit, &material->pbr, direction);
    if (surface->transmission == 0)
        return ref_grey(0);
    ref_bsdf bsdf = ref_bsdf_of(surface, material->albedos);
    if (material->pbr.thin_walled || !is_punctual || bsdf.rough_solid)
        return bsdf.facets.along == 0 ? bsdf.thin : ref_grey(0);
    return vec3_scale(bsdf.tint, 1 - ref_fresnel(bsdf.cosine, fmax(bsdf.ior, 1 / bsdf.ior),
                                                 1 - surface->iridescence));
}

vec3 ref_visible(ref_tracer *tracer, const ref_surface *from, ref_ray ray, bool is_punctual) {
    vec3 visible = ref_grey(1);
    ref_history history = {.behind_veil = from->history.behind_veil};
    double width = is_punctual ? from->shadow_width : 0;
    tracer->rays.shadow++;
    while (vec3_largest(visible) > 0) {
        ref_hit hit = ref_cast(tracer, ray, width > 0 ? FIND_BLOCKER_WITH_LACE : FIND_BLOCKER);
        if (!hit.placement)
            break;
        if (width > 0 && hit.placement->is_lace)
            hit.footprint = vec3_scale(ray.direction, width * (1 - hit.t / ray.t_max));
        else if (ref_lets_no_light_through(hit.placement))
            return ref_grey(0);
        hit.start = ray.t_min, hit.history = history;
        ray = ref_ray_beyond(ray, &hit);
        bool is_veil = is_unseen_veil(tracer, &hit);
        ref_witness_hit(tracer->witness, tracer->world, &hit, is_veil);
        if (is_veil)
            continue;
        ref_surface surface;
        vec3 clear;
        if (tracer->stage->settings.integrator == PHOTIC_PATH) {
            clear = path_transmission(tracer, &hit, ray.direction, is_punctual, &surface);
        } else {
            surface = ref_surface_at(tracer->world, &hit, hit.placement->material, ray.direction);
            clear = ref_terms_of(&surface).transmission;
        }
        visible =
            vec3_mul(visible, vec3_add_scaled(ref_grey(1 - surface.alpha), clear, surface.alpha));
        visible = vec3_mul(visible, surface.absorption);
        history.media = surface.beyond;
        /* A device goes on from just under the surface, which near an edge is past the next. */
        if (tracer->trial)
            ray.origin = vec3_add_scaled(ray.origin, surface.geometric, -surface.gap);
    }
    return visible;
}

double ref_sample_width(const ref_tracer *tracer, ref_ray ray, double distance) {
    const camera_frame *camera = &tracer->stage->camera;
    const photic_settings *settings = &tracer->stage->settings;
    static const double octaves[] = {-3.0 / 8, 1.0 / 8, -1.0 / 8, 3.0 / 8};
    bool is_centered = settings->integrator == PHOTIC_PHONG && settings->samples == 1;
    double pixels = is_centered ? 0.9 : 0.32 * exp2(octaves[tracer->sample % 4]);
    return pixels / fabs(camera->fx) *
           (camera->orthographic ? 1 : vec3_length(vec3_sub(ray.origin, camera->eye)) + distance);
}

double ref_shadow_width(const ref_tracer *tracer, double width, vec3 direction, vec3 normal) {
    if (tracer->stage->settings.integrator == PHOTIC_PATH)
        return 0;
    return width / sqrt(fmax(fabs(vec3_dot(normal, direction)), 0x1p-10));
}

vec3 ref_open_share(ref_tracer *tracer, const ref_surface *surface) {
    vec3 direction = ref_cosine_direction(tracer, surface->normal);
    ref_ray ray = ref_ray_from(surface, START_LIFTED, direction);
    ray.t_max = tracer->stage->settings.ao_distance;
    return ref_visible(tracer, surface, ray, false);
}
