/* Loads a scene: from a scene file, from a model, or one that is built in. */
#include "base/embedded.h"
#include "load/common/model.h"
#include "load/scene_file/scene_file.h"
#include "scene/check.h"

#include <string.h>

extern const embedded_file builtin_scenes[];
/* Their names, in the same order: "verify/glass" for scenes/verify/glass.json. */
static const char *const BUILTIN_NAMES[] = {PHOTIC_BUILTIN_NAMES};

/* The plain grey shows little of a bare shape against a light backdrop. A darker, slightly glossy
 * clay shows more. Readers give vertex colours a white material of their own. */
static void dress_bare_model(photic_scene *scene) {
    const vec3 color = {0.52, 0.54, 0.58};
    photic_material *clay = &scene->materials.items[0];
    vec3_store_floats(color, clay->color);
    vec3_store_floats(color, clay->ambient);
    vec3_store_floats((vec3){0.16, 0.16, 0.16}, clay->specular);
}

/* The choices that no reader has taken up: among a scene file's cameras, or among none. */
static photic_status check_choices(const photic_load_options *options, photic_scene *scene,
                                   photic_error *error) {
    uint32_t index;
    if (options->animation && !*options->animation && !scene->animations.count)
        return FAIL_INPUT(error, "there is no glTF animation to play");
    if (options->animation && !scene->animations.count)
        return pick_by_name(&scene->animation_names, options->animation, "animation", &index,
                            error);
    if (!options->camera || scene->camera_names.count)
        return PHOTIC_OK;
    if (strcmp(options->camera, AUTOMATIC_CAMERA) == 0) {
        scene->cameras.count = 0;
        return PHOTIC_OK;
    }
    for (size_t i = 0; i < scene->cameras.count; i++)
        TRY(names_append(&scene->camera_names, NULL, error));
    TRY(pick_by_name(&scene->camera_names, options->camera, "camera", &index, error));
    scene->cameras.items[0] = scene->cameras.items[index];
    scene->cameras.count = 1;
    return PHOTIC_OK;
}

/* `builtin` is the scene file's content, or NULL to read `path`. */
static photic_status fill_scene(const char *path, const embedded_file *builtin,
                                const photic_load_options *options, photic_scene *scene,
                                photic_error *error) {
    TRY(check_amount("radius", options->radius, error));
    if (builtin) {
        TRY(scene_file_read(builtin->bytes, builtin->size, path, options, scene, error));
    } else if (path_has_extension(path, ".json")) {
        file_data file;
        TRY(scene_add_input_file(scene, path, error));
        TRY(file_read(path, &file, error));
        photic_status status = scene_file_read(file.bytes, file.size, path, options, scene, error);
        free(file.bytes);
        TRY(status);
    } else {
        TRY(model_load(path, options, scene, error));
        dress_bare_model(scene);
        scene->is_lone_model = true;
    }
    photic_status status = check_choices(options, scene, error);
    if (status != PHOTIC_OK) {
        error_prefix(error, "%s", path);
        return status;
    }
    if (scene->animations.count && options->time != 0)
        TRY(photic_scene_set_time(scene, options->time, error));
    if (!scene->animations.count && (options->animate || options->time != 0))
        notify(&options->notices, "%s: has no glTF animation, so the time changes nothing", path);
    if (options->environment)
        TRY(photic_scene_set_environment(scene, options->environment, 1, 0, error));
    return PHOTIC_OK;
}

static photic_status load(const char *path, const embedded_file *builtin,
                          const photic_load_options *options, photic_scene **scene,
                          photic_error *error) {
    const photic_load_options defaults = {0};
    TRY(photic_scene_create(scene, error));
    photic_status status = fill_scene(path, builtin, options ? options : &defaults, *scene, error);
    if (status != PHOTIC_OK) {
        photic_scene_destroy(*scene);
        *scene = NULL;
    }
    return status;
}

photic_status photic_scene_load(const char *path, const photic_load_options *options,
                                photic_scene **scene, photic_error *error) {
    if (scene)
        *scene = NULL;
    REQUIRE(path && scene, error);
    return load(path, NULL, options, scene, error);
}

const char *photic_builtin_name(size_t index) {
    return index < COUNT_OF(BUILTIN_NAMES) ? BUILTIN_NAMES[index] : NULL;
}

photic_status photic_scene_load_builtin(const char *name, const photic_load_options *options,
                                        photic_scene **scene, photic_error *error) {
    if (scene)
        *scene = NULL;
    REQUIRE(name && scene, error);
    for (size_t i = 0; i < COUNT_OF(BUILTIN_NAMES); i++)
        if (strcmp(name, BUILTIN_NAMES[i]) == 0)
            return load(name, &builtin_scenes[i], options, scene, error);
    return FAIL_INPUT(error, "there is no built-in scene called \"%s\"", name);
}
