/* Path tracing. Lamps and the sky picture are found both by sampling them and by following the
 * surface's own scattering, and the two are joined by the balance heuristic (Veach, 1997). */
#include "reference/path.h"

#include "reference/scatter.h"
#include "reference/visible.h"
#include "scene/material.h"

/* Russian roulette starts after this many surfaces, on paths that carry less than this. */
static const uint32_t ROULETTE_DEPTH = 3;
static const double ROULETTE_WEIGHT = 0.5;

typedef struct path {
    ref_tracer *tracer;
    ref_ray ray;
    ref_history history;
    bool from_camera;
    vec3 weight;
    uint32_t reflections; /* between the camera and the ray */
    double density;       /* of the ray's direction; infinite if nothing else could have found it */
} path;

static void add_light(const path *path, vec3 color, uint32_t reflections) {
    ref_tracer *tracer = path->tracer;
    double limit = tracer->stage->settings.clamp;
    color = vec3_mul(color, path->weight);
    if (limit > 0 && reflections >= 2 && vec3_largest(color) > limit)
        color = vec3_scale(color, limit / vec3_largest(color));
    tracer->sum.rgb = vec3_add(tracer->sum.rgb, color);
}

/* Adds light that the ray has run into, and that light sampling finds with `density`. */
static void add_found_light(const path *path, vec3 color, double density) {
    double share = isinf(path->density) ? 1 : path->density / (path->density + density);
    add_light(path, vec3_scale(color, share), path->reflections);
}

/* Whether a ray that goes through a rough surface would see the backdrop in place of the sky. */
static bool hides_sky_beyond(const path *path, const ref_bsdf *bsdf) {
    const stage *stage = path->tracer->stage;
    return path->history.sees_backdrop && bsdf->chance[LOBE_TRANSLUCENT] == 0 &&
           (stage->has_backdrop || stage->settings.transparent);
}

/* Adds light that was sampled with `density`, or with 0 if scattering can never find it. */
static void add_sampled_light(const path *path, const ref_bsdf *bsdf, light_beam beam,
                              double density) {
    bool is_hidden_sky = density > 0 && isinf(beam.distance) && hides_sky_beyond(path, bsdf);
    for (int transmitted = 0; transmitted <= !is_hidden_sky; transmitted++) {
        ref_scatter scatter = ref_bsdf_evaluate(bsdf, beam.direction, transmitted);
        vec3 color = vec3_mul(scatter.value, beam.strength);
        if (vec3_largest(color) <= 0)
            continue;
        if (density > 0)
            color = vec3_scale(color, 1 / (density + scatter.density));
        ref_ray ray = ref_shadow_ray(bsdf->surface, transmitted ? START_BELOW : START_LIFTED,
                                     beam.direction, beam.distance);
        add_light(path,
                  vec3_mul(color, ref_visible(path->tracer, bsdf->surface, ray, density == 0)),
                  path->reflections + 1);
    }
}

static void sample_lamp(const path *path, const ref_bsdf *bsdf) {
    ref_tracer *tracer = path->tracer;
    const ref_lamps *lamps = &tracer->tables->lamps;
    ref_hit hit = ref_lamps_sample(lamps, tracer);
    vec3 span = vec3_sub(ref_position(&hit), bsdf->surface->position);
    vec3 direction = vec3_normalize(span);
    hit.t = vec3_length(span);
    hit.front = vec3_dot(ref_front_normal(&hit), direction) < 0;
    double density = ref_lamps_density(lamps, tracer->world, &hit, direction, hit.t);
    if (!(density > 0))
        return;
    ref_surface lamp = ref_surface_at(tracer->world, &hit, hit.placement->material, direction);
    /* The shadow ray ends clear of the lamp, even at a glancing angle. */
    double distance = hit.t - lamp.gap / vec3_dot(lamp.geometric, lamp.view);
    if (distance > 0)
        add_sampled_light(path, bsdf,
                          (light_beam){vec3_scale(lamp.emission, lamp.alpha), direction, distance},
                          density);
}

static void sample_lights(const path *path, const ref_bsdf *bsdf) {
    ref_tracer *tracer = path->tracer;
    const stage *stage = tracer->stage;
    for (size_t i = 0; i < stage_light_count(stage); i++) {
        light_beam beam = light_beam_at(stage_light(stage, i), bsdf->surface->position);
        beam.strength = vec3_scale(beam.strength, M_PI);
        add_sampled_light(path, bsdf, beam, 0);
    }
    const ref_sky_table *sky = &tracer->tables->sky;
    if (sky->cells.total > 0) {
        vec3 direction = ref_sky_sample(sky, tracer);
        add_sampled_light(path, bsdf, (light_beam){ref_sky(stage, direction), direction, INFINITY},
                          ref_sky_density(sky, stage, direction));
    }
    if (tracer->tables->lamps.placements.total > 0 &&
        path->reflections + 2 <= stage->settings.max_depth)
        sample_lamp(path, bsdf);
}

/* Sends the path on from a surface. False when it ends there. */
static bool scatter(path *path, const ref_bsdf *bsdf) {
    ref_scatter sample = ref_bsdf_sample(bsdf, path->tracer);
    path->weight = vec3_mul(path->weight, sample.value);
    path->density = sample.density;
    path->from_camera = false;
    path->history.sees_backdrop &=
        sample.transmitted && (isinf(sample.density) || hides_sky_beyond(path, bsdf));
    if (sample.transmitted)
        path->history.media = bsdf->surface->beyond;
    path->ray = ref_ray_from(bsdf->surface, sample.transmitted ? START_BELOW : START_LIFTED,
                             sample.direction);
    if (++path->reflections >= ROULETTE_DEPTH) {
        double survival = fmin(vec3_largest(path->weight) / ROULETTE_WEIGHT, 1);
        if (ref_random(path->tracer) >= survival)
            return false;
        path->weight = vec3_scale(path->weight, 1 / survival);
    }
    return vec3_largest(path->weight) > 0;
}

static void escape(const path *path) {
    ref_tracer *tracer = path->tracer;
    vec3 direction = path->ray.direction;
    if (path->history.sees_backdrop)
        ref_add_backdrop(tracer, path->ray, path->weight);
    else
        add_found_light(path, ref_sky(tracer->stage, direction),
                        ref_sky_density(&tracer->tables->sky, tracer->stage, direction));
}

/* Sends the path straight on if it crosses a pane. Otherwise takes the pane out of the surface, and
 * gives the path the weight for what is left. */
static bool cross_pane(path *path, const ref_hit *hit, ref_bsdf *bsdf) {
    double chance = bsdf->facets.along == 0 ? bsdf->chance[LOBE_THIN] : 0;
    if (chance == 0)
        return false;
    if (ref_random(path->tracer) < chance) {
        path->weight = vec3_scale(vec3_mul(path->weight, bsdf->thin), 1 / chance);
        path->ray = ref_ray_beyond(path->ray, hit);
        path->from_camera = false;
        return true;
    }
    path->weight = vec3_scale(path->weight, 1 / (1 - chance));
    for (int lobe = 0; lobe < LOBE_COUNT; lobe++)
        bsdf->chance[lobe] = lobe == LOBE_THIN ? 0 : bsdf->chance[lobe] / (1 - chance);
    return false;
}

/* At its first glass that disperses, a path keeps one channel, and one wavelength within that. */
static void split_colors(path *path, ref_hit *hit) {
    const photic_material *material = &ref_path_material_at(path->tracer, hit)->pbr;
    if (path->tracer->is_split || material->dispersion == 0 || !material_is_solid_glass(material))
        return;
    int channel = (int)(3 * ref_random(path->tracer));
    path->weight = vec3_mul(
        path->weight, (vec3){channel == 0 ? 3 : 0, channel == 1 ? 3 : 0, channel == 2 ? 3 : 0});
    hit->history.band = path->history.band = channel - 1.5 + ref_random(path->tracer);
    path->tracer->is_split = true;
}

/* False when the path ends at this hit. */
static bool visit(path *path, ref_hit *hit) {
    split_colors(path, hit);
    ref_tracer *tracer = path->tracer;
    const ref_world *world = tracer->world;
    const ref_path_material *material = ref_path_material_at(tracer, hit);
    ref_surface surface = ref_surface_at(world, hit, &material->pbr, path->ray.direction);
    path->weight = vec3_mul(path->weight, surface.absorption);
    if (ref_random(tracer) >= surface.alpha) {
        path->ray = ref_ray_beyond(path->ray, hit);
        return true;
    }
    ref_guide_by_surface(tracer, &surface);
    bool is_too_deep = path->reflections == tracer->stage->settings.max_depth;
    if (vec3_largest(surface.emission) > 0 && !is_too_deep)
        add_found_light(
            path, surface.emission,
            ref_lamps_density(&tracer->tables->lamps, world, hit, path->ray.direction, hit->t));
    if (material->pbr.type == PHOTIC_MATERIAL_UNLIT)
        return false;
    ref_bsdf bsdf = ref_bsdf_of(&surface, material->albedos);
    if (cross_pane(path, hit, &bsdf))
        return true;
    if (is_too_deep)
        return false;
    sample_lights(path, &bsdf);
    bool goes_on = scatter(path, &bsdf);
    tracer->rays.secondary += goes_on;
    return goes_on;
}

void ref_path(ref_tracer *tracer, ref_ray ray) {
    path path = {.tracer = tracer,
                 .ray = ray,
                 .history.sees_backdrop = true,
                 .from_camera = true,
                 .weight = {1, 1, 1},
                 .density = INFINITY};
    ref_hit hit;
    while ((hit = ref_cast_visible(tracer, path.ray, path.from_camera, &path.history)).placement)
        if (!visit(&path, &hit))
            return;
    escape(&path);
}
