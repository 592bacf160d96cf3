/* What lies behind the scene for a camera ray: the background, and the floor's shadow on it. */
#include "reference/path.h"
#include "reference/visible.h"

/* Luminance that falls on the floor, and the part of it that the scene stops. */
typedef struct floor_light {
    double total, blocked;
} floor_light;

/* One estimate of the sky's irradiance, over pi, that the scene keeps from the floor. */
static vec3 hidden_sky(ref_tracer *tracer, const ref_surface *floor) {
    const ref_sky_table *sky = &tracer->tables->sky;
    vec3 hidden = {0};
    for (int by_sky = 0; by_sky <= (sky->cells.total > 0); by_sky++) {
        vec3 direction =
            by_sky ? ref_sky_sample(sky, tracer) : ref_cosine_direction(tracer, floor->normal);
        double density = vec3_dot(direction, floor->normal) / M_PI;
        if (density <= 0)
            continue;
        vec3 visible =
            ref_visible(tracer, floor, ref_ray_from(floor, START_ABOVE, direction), true);
        vec3 lost = vec3_mul(ref_sky(tracer->stage, direction), vec3_sub(ref_grey(1), visible));
        double both = density + ref_sky_density(sky, tracer->stage, direction);
        hidden = vec3_add_scaled(hidden, lost, density / both);
    }
    return hidden;
}

static floor_light fill_light(ref_tracer *tracer, const ref_surface *floor) {
    const stage *stage = tracer->stage;
    if (stage->settings.integrator == PHOTIC_PATH) {
        vec3 picture = stage->sky ? tracer->tables->sky.irradiance : ref_grey(1);
        return (floor_light){luminance(vec3_mul(picture, stage->sky_color)),
                             luminance(hidden_sky(tracer, floor))};
    }
    floor_light fill = {luminance(stage->ambient), 0};
    if (stage->settings.integrator == PHOTIC_AO)
        fill.blocked =
            fill.total - luminance(vec3_mul(stage->ambient, ref_open_share(tracer, floor)));
    return fill;
}

static double floor_shadow(ref_tracer *tracer, ref_ray ray) {
    const stage *stage = tracer->stage;
    vec3 up = vec3_from(stage->settings.up);
    double height = vec3_dot(ray.origin, up) - stage->floor_height;
    double descent = -vec3_dot(ray.direction, up);
    if (!stage->settings.floor || height <= 0 || descent <= 0)
        return 0;
    double width = ref_sample_width(tracer, ray, height / descent);
    ref_surface floor = {.position = vec3_add_scaled(ray.origin, ray.direction, height / descent),
                         .geometric = up,
                         .normal = up,
                         .shadow_width = ref_shadow_width(tracer, width, ray.direction, up)};
    floor_light light = fill_light(tracer, &floor);
    for (size_t i = 0; i < stage_light_count(stage); i++) {
        light_beam beam = light_beam_at(stage_light(stage, i), floor.position);
        vec3 falling = vec3_scale(beam.strength, vec3_dot(up, beam.direction));
        if (luminance(falling) <= 0)
            continue;
        light.total += luminance(falling);
        if (!stage->settings.shadows && stage->settings.integrator != PHOTIC_PATH)
            continue;
        vec3 visible =
            ref_visible(tracer, &floor,
                        ref_shadow_ray(&floor, START_ABOVE, beam.direction, beam.distance), true);
        light.blocked += luminance(vec3_mul(falling, vec3_sub(ref_grey(1), visible)));
    }
    return light.total > 0 ? light.blocked / light.total : 0;
}

static double fade(uint32_t pixel, uint32_t side, const photic_settings *settings) {
    uint32_t shorter = MIN(settings->width, settings->height);
    double t = shorter < 16 ? 1 : fmin(MIN(pixel, side - 1 - pixel) / (0.1 * shorter), 1);
    return t * t * (3 - 2 * t);
}

void ref_add_backdrop(ref_tracer *tracer, ref_ray ray, vec3 weight) {
    const stage *stage = tracer->stage;
    vec3 color = stage->has_backdrop ? stage->backdrop : ref_sky(stage, ray.direction);
    vec3 albedo = stage->settings.transparent ? ref_grey(1) : vec3_min(color, ref_grey(1));
    ref_set_guides(tracer, albedo, (vec3){0});
    double shadow = floor_shadow(tracer, ray);
    const photic_settings *settings = &stage->settings;
    if (settings->transparent) {
        shadow *= fade(tracer->x, settings->width, settings) *
                  fade(tracer->y, settings->height, settings);
        double grey = tracer->is_split ? (weight.x + weight.y + weight.z) / 3
                                       : fmin(fmin(weight.x, weight.y), weight.z);
        tracer->sum.alpha -= grey * (1 - shadow);
        color = ref_grey(1), weight = vec3_sub(weight, ref_grey(grey));
    }
    tracer->sum.rgb = vec3_add_scaled(tracer->sum.rgb, vec3_mul(color, weight), 1 - shadow);
}
