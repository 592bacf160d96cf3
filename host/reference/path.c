/* Path tracing. Lamps and the sky picture are found both by sampling them and by following the
 * surface's own scattering, and the two are joined by the balance heuristic (Veach, 1997). */
#include "reference/path.h"

#include "reference/scatter.h"

/* Russian roulette starts after this many surfaces, on paths that carry less than this. */
static const uint32_t ROULETTE_DEPTH = 3;
static const double ROULETTE_WEIGHT = 0.5;

typedef struct path {
    ref_tracer *tracer;
    ref_ray ray;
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

/* Adds light that was sampled with `density`, or with 0 if scattering can never find it. */
static void add_sampled_light(const path *path, const ref_bsdf *bsdf, light_beam beam,
                              double density) {
    for (int transmitted = 0; transmitted <= 1; transmitted++) {
        ref_scatter scatter = ref_bsdf_evaluate(bsdf, beam.direction, transmitted);
        vec3 color = vec3_mul(scatter.value, beam.strength);
        if (vec3_largest(color) <= 0)
            continue;
        if (density > 0)
            color = vec3_scale(color, 1 / (density + scatter.density));
        ref_ray ray = ref_shadow_ray(bsdf->surface, transmitted ? START_BELOW : START_LIFTED,
                                     beam.direction, beam.distance);
        add_light(path, vec3_mul(color, ref_visible(path->tracer, ray)), path->reflections + 1);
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

/* The next hit that the ray does not pass straight through. */
static ref_hit next_hit(const path *path) {
    ref_tracer *tracer = path->tracer;
    tracer->rays.secondary += path->reflections > 0;
    for (ref_ray ray = path->ray;;) {
        ref_hit hit = ref_cast(tracer, ray, path->reflections ? FIND_NEAREST : FIND_FROM_CAMERA);
        if (!hit.placement || ref_random(tracer) < ref_alpha(tracer->world, &hit))
            return hit;
        ray = ref_ray_beyond(ray, &hit);
    }
}

static void escape(const path *path) {
    ref_tracer *tracer = path->tracer;
    vec3 direction = path->ray.direction;
    if (path->reflections == 0)
        ref_add_backdrop(tracer, path->ray, 1);
    else
        add_found_light(path, ref_sky(tracer->stage, direction),
                        ref_sky_density(&tracer->tables->sky, tracer->stage, direction));
}

static bool visit(path *path, const ref_hit *hit) {
    ref_tracer *tracer = path->tracer;
    const ref_world *world = tracer->world;
    const ref_path_material *material =
        &tracer->tables->materials[hit->placement->material - world->scene->materials.items];
    ref_surface surface = ref_surface_at(world, hit, &material->pbr, path->ray.direction);
    ref_set_guides(tracer, surface.color, surface.normal);
    path->weight = vec3_mul(path->weight, surface.absorption);
    if (vec3_largest(surface.emission) > 0)
        add_found_light(
            path, surface.emission,
            ref_lamps_density(&tracer->tables->lamps, world, hit, path->ray.direction, hit->t));
    if (material->pbr.type == PHOTIC_MATERIAL_UNLIT)
        return false;
    ref_bsdf bsdf = ref_bsdf_of(&surface, material->albedos);
    sample_lights(path, &bsdf);
    return scatter(path, &bsdf);
}

void ref_path(ref_tracer *tracer, ref_ray ray) {
    path path = {.tracer = tracer, .ray = ray, .weight = {1, 1, 1}, .density = INFINITY};
    ref_hit hit = next_hit(&path);
    for (; hit.placement; hit = next_hit(&path))
        if (path.reflections == tracer->stage->settings.max_depth || !visit(&path, &hit))
            return;
    escape(&path);
}

vec3 ref_hidden_sky(ref_tracer *tracer, const ref_surface *floor) {
    const ref_sky_table *sky = &tracer->tables->sky;
    vec3 hidden = {0};
    for (int by_sky = 0; by_sky <= (sky->cells.total > 0); by_sky++) {
        vec3 direction =
            by_sky ? ref_sky_sample(sky, tracer) : ref_cosine_direction(tracer, floor->normal);
        double density = vec3_dot(direction, floor->normal) / M_PI;
        if (density <= 0)
            continue;
        vec3 visible = ref_visible(tracer, ref_ray_from(floor, START_ABOVE, direction));
        vec3 lost = vec3_mul(ref_sky(tracer->stage, direction), vec3_sub(ref_grey(1), visible));
        double both = density + ref_sky_density(sky, tracer->stage, direction);
        hidden = vec3_add_scaled(hidden, lost, density / both);
    }
    return hidden;
}
