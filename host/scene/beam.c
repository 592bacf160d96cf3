#include "scene/beam.h"

static double share_of(double value) {
    return value > 0 ? MIN(value, 1) : 0;
}

static double falloff(const photic_light *light, double distance) {
    double squared = distance * distance;
    if (light->falloff == PHOTIC_FALLOFF_CUSTOM)
        return fmin(light->falloff_max, light->falloff_scale / (light->falloff_offset + squared));
    return light->falloff == PHOTIC_FALLOFF_NONE ? 1 : 1 / squared;
}

static double cone(const photic_light *light, double cosine) {
    double inner = cos(radians(light->inner)), outer = cos(radians(light->outer));
    double share = share_of((cosine - outer) / (inner - outer));
    return share * share;
}

light_beam light_beam_at(const photic_light *light, vec3 point) {
    vec3 color = vec3_from(light->color), travel = vec3_normalize(vec3_from(light->direction));
    if (light->type == PHOTIC_LIGHT_DIRECTIONAL)
        return (light_beam){color, vec3_scale(travel, -1), INFINITY};
    vec3 span = vec3_sub(vec3_from(light->position), point), direction = vec3_normalize(span);
    double distance = vec3_length(span), scale = distance > 0 ? falloff(light, distance) : 0;
    if (light->range > 0)
        scale *= share_of(1 - pow(distance / light->range, 4));
    if (light->has_beam) {
        vec3 axis = vec3_normalize(vec3_from(light->beam_direction));
        scale *= share_of(light->beam_bias - vec3_dot(direction, axis));
    }
    if (light->type == PHOTIC_LIGHT_SPOT)
        scale *= cone(light, -vec3_dot(direction, travel));
    return (light_beam){vec3_scale(color, scale), direction, distance};
}
