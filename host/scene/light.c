/* Lights and the surroundings that a scene asks for. */
#include "scene/access.h"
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

photic_status light_check(const photic_light *light, photic_error *error) {
    TRY(check_index("light type", light->type, PHOTIC_LIGHT_DIRECTIONAL + 1, error));
    TRY(check_index("falloff", light->falloff, PHOTIC_FALLOFF_CUSTOM + 1, error));
    TRY(check_point("position", vec3_from(light->position), error));
    TRY(check_color("color", vec3_from(light->color), error));
    TRY(check_amount("ambient", light->ambient, error));
    TRY(check_amount("range", light->range, error));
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

/* Puts `count` lights after the first `kept`. */
static photic_status put_lights(photic_scene *scene, size_t kept, const photic_light *lights,
                                size_t count, photic_error *error) {
    TRY(check_count("lights", kept + MIN(count, UINT32_MAX), LIMIT_LIGHTS, error));
    for (size_t i = 0; i < count; i++) {
        photic_status status = light_check(&lights[i], error);
        if (status != PHOTIC_OK && count > 1)
            error_prefix(error, "light %zu", i);
        TRY(status);
    }
    if (!ARRAY_RESERVE(scene->lights, kept + count))
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < count; i++)
        scene->lights.items[kept + i] = lights[i];
    scene->lights.count = kept + count;
    scene->lights_given = lights != NULL;
    scene_touch(scene, ASPECT_LIGHTS);
    return PHOTIC_OK;
}

photic_status photic_scene_add_light(photic_scene *scene, const photic_light *light,
                                     photic_error *error) {
    REQUIRE(scene && light, error);
    return EDITING(scene, error, put_lights(scene, scene->lights.count, light, 1, error));
}

photic_status photic_scene_set_lights(photic_scene *scene, const photic_light *lights, size_t count,
                                      photic_error *error) {
    REQUIRE(scene && (lights || count == 0), error);
    return EDITING(scene, error, put_lights(scene, 0, lights, count, error));
}

/* Takes over the picture, which may have no pixels. */
static void replace_sky(photic_scene *scene, float_image sky) {
    if (scene->sky.pixels || sky.pixels)
        scene_touch(scene, ASPECT_SKY);
    scene_touch(scene, ASPECT_LIGHTS);
    free(scene->sky.pixels);
    scene->sky = sky;
    scene->background_given = true;
}

photic_status photic_scene_set_background(photic_scene *scene, const float color[3],
                                          photic_error *error) {
    REQUIRE(scene && color, error);
    TRY(check_color("the background", vec3_from_floats(color), error));
    TRY(scene_begin_edit(scene, error));
    memcpy(scene->background, color, sizeof scene->background);
    replace_sky(scene, (float_image){0});
    return scene_end_edit(scene, PHOTIC_OK);
}

photic_status photic_scene_set_ambient(photic_scene *scene, const float color[3],
                                       photic_error *error) {
    REQUIRE(scene && color, error);
    TRY(check_color("the ambient colour", vec3_from_floats(color), error));
    TRY(scene_begin_edit(scene, error));
    memcpy(scene->ambient, color, sizeof scene->ambient);
    scene->ambient_given = true;
    scene_touch(scene, ASPECT_LIGHTS);
    return scene_end_edit(scene, PHOTIC_OK);
}

static photic_status read_sky(photic_scene *scene, const char *path, photic_error *error) {
    float_image sky;
    TRY(float_image_read(path, &sky, error));
    photic_status status = scene_note_input_file(scene, path, error);
    if (status == PHOTIC_OK)
        replace_sky(scene, sky);
    else
        free(sky.pixels);
    return status;
}

static photic_status copy_sky(photic_scene *scene, uint32_t width, uint32_t height,
                              const float *rgb, photic_error *error) {
    TRY(check_range("the sky's width", width, 1, LIMIT_TEXTURE_SIDE, error));
    TRY(check_range("the sky's height", height, 1, LIMIT_TEXTURE_SIDE, error));
    size_t count = (size_t)3 * width * height;
    for (size_t i = 0; i < count; i++)
        if (!(rgb[i] >= 0 && rgb[i] <= LIMIT_MAGNITUDE))
            return check_amount("a colour of the sky", rgb[i], error);
    float *pixels = memory_duplicate(rgb, count, sizeof *rgb);
    if (!pixels)
        return FAIL_MEMORY(error);
    replace_sky(scene, (float_image){width, height, pixels});
    return PHOTIC_OK;
}

/* The picture comes from `path`, or else from `rgb`, or else stays. */
static photic_status set_sky(photic_scene *scene, const char *path, uint32_t width, uint32_t height,
                             const float *rgb, double strength, double rotation,
                             photic_error *error) {
    TRY(check_amount("strength", strength, error));
    TRY(check_number("rotation", rotation, error));
    if (path || rgb)
        TRY(path ? read_sky(scene, path, error) : copy_sky(scene, width, height, rgb, error));
    if (!scene->sky.pixels)
        return FAIL_INPUT(error, "the scene has no sky picture to keep");
    scene->sky_strength = strength;
    scene->sky_rotation = rotation;
    scene_touch(scene, ASPECT_LIGHTS);
    return PHOTIC_OK;
}

photic_status photic_scene_set_environment(photic_scene *scene, const char *path, double strength,
                                           double rotation, photic_error *error) {
    REQUIRE(scene && path, error);
    return EDITING(scene, error, set_sky(scene, path, 0, 0, NULL, strength, rotation, error));
}

photic_status photic_scene_set_sky(photic_scene *scene, uint32_t width, uint32_t height,
                                   const float *rgb, double strength, double rotation,
                                   photic_error *error) {
    REQUIRE(scene, error);
    return EDITING(scene, error,
                   set_sky(scene, NULL, width, height, rgb, strength, rotation, error));
}
