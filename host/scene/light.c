/* Lights and the surroundings that a scene asks for. */
#include "scene/check.h"

#include <string.h>

photic_light photic_light_defaults(photic_light_type type) {
    return (photic_light){.type = type,
                          .direction = {0, -1, 0},
                          .color = {1, 1, 1},
                          .falloff = PHOTIC_FALLOFF_INVERSE_SQUARE,
                          .falloff_scale = 1,
                          .falloff_max = LIMIT_MAGNITUDE,
                          .beam_direction = {0, -1, 0},
                          .outer = 45};
}

static photic_status light_check(const photic_light *light, photic_error *error) {
    TRY(check_index("light type", light->type, PHOTIC_LIGHT_DIRECTIONAL + 1, error));
    TRY(check_index("falloff", light->falloff, PHOTIC_FALLOFF_CUSTOM + 1, error));
    TRY(check_point("position", vec3_from(light->position), error));
    TRY(check_color("color", vec3_from(light->color), error));
    TRY(check_amount("ambient", light->ambient, error));
    if (light->type != PHOTIC_LIGHT_POINT)
        TRY(check_direction("direction", vec3_from(light->direction), error));
    if (light->type == PHOTIC_LIGHT_SPOT) {
        TRY(check_positive("outer", light->outer, error));
        TRY(check_range("outer", light->outer, 0, 180, error));
        TRY(check_range("inner", light->inner, 0, light->outer, error));
    }
    if (light->falloff == PHOTIC_FALLOFF_CUSTOM) {
        TRY(check_amount("falloff.scale", light->falloff_scale, error));
        TRY(check_amount("falloff.offset", light->falloff_offset, error));
        TRY(check_amount("falloff.max", light->falloff_max, error));
    }
    if (light->has_beam) {
        TRY(check_direction("beam.direction", vec3_from(light->beam_direction), error));
        TRY(check_number("beam.bias", light->beam_bias, error));
    }
    return PHOTIC_OK;
}

photic_status photic_scene_add_light(photic_scene *scene, const photic_light *light,
                                     photic_error *error) {
    REQUIRE(scene && light, error);
    TRY(light_check(light, error));
    TRY(check_count("lights", scene->lights.count + 1, LIMIT_LIGHTS, error));
    if (!ARRAY_PUSH(scene->lights, *light))
        return FAIL_MEMORY(error);
    scene->lights_given = true;
    return PHOTIC_OK;
}

photic_status photic_scene_set_background(photic_scene *scene, const float color[3],
                                          photic_error *error) {
    REQUIRE(scene && color, error);
    TRY(check_color("the background", vec3_from_floats(color), error));
    memcpy(scene->background, color, sizeof scene->background);
    free(scene->sky.pixels);
    scene->sky = (float_image){0};
    scene->background_given = true;
    return PHOTIC_OK;
}

photic_status photic_scene_set_ambient(photic_scene *scene, const float color[3],
                                       photic_error *error) {
    REQUIRE(scene && color, error);
    TRY(check_color("the ambient colour", vec3_from_floats(color), error));
    memcpy(scene->ambient, color, sizeof scene->ambient);
    scene->ambient_given = true;
    return PHOTIC_OK;
}

photic_status photic_scene_set_environment(photic_scene *scene, const char *path, double strength,
                                           double rotation, photic_error *error) {
    REQUIRE(scene && path, error);
    TRY(check_amount("strength", strength, error));
    TRY(check_number("rotation", rotation, error));
    float_image sky;
    TRY(float_image_read(path, &sky, error));
    photic_status status = scene_add_input_file(scene, path, error);
    if (status != PHOTIC_OK) {
        free(sky.pixels);
        return status;
    }
    free(scene->sky.pixels);
    scene->sky = sky;
    scene->sky_strength = strength;
    scene->sky_rotation = rotation;
    scene->background_given = true;
    return PHOTIC_OK;
}
