#include "scene/fittings.h"

static void move_point(const transform *to_world, double point[3]) {
    vec3_store(transform_point(to_world, vec3_from(point)), point);
}

static void move_vector(const transform *to_world, double vector[3]) {
    vec3_store(transform_vector(to_world, vec3_from(vector)), vector);
}

photic_light light_carried(photic_light light, const transform *to_world) {
    double scale = cbrt(fabs(transform_determinant(to_world)));
    move_point(to_world, light.position);
    move_vector(to_world, light.direction);
    move_vector(to_world, light.beam_direction);
    light.falloff_offset *= scale * scale;
    if (light.falloff == PHOTIC_FALLOFF_CUSTOM)
        light.falloff_scale *= scale * scale;
    if (light.type != PHOTIC_LIGHT_DIRECTIONAL && light.falloff == PHOTIC_FALLOFF_INVERSE_SQUARE)
        vec3_store(vec3_scale(vec3_from(light.color), scale * scale), light.color);
    light.range *= scale;
    return light;
}

photic_camera camera_carried(photic_camera camera, const transform *to_world) {
    double scale = cbrt(fabs(transform_determinant(to_world)));
    move_point(to_world, camera.eye);
    move_point(to_world, camera.target);
    move_vector(to_world, camera.up);
    camera.height *= scale;
    camera.aperture *= scale;
    camera.focus *= scale;
    camera.near *= scale;
    return camera;
}
