/* The scene's life, its named parts, and what it tells of itself. */
#include "scene/access.h"
#include "scene/animation.h"
#include "scene/camera.h"
#include "scene/check.h"
#include "scene/skin/skins.h"
#include "scene/store.h"
#include "scene/texels.h"

#include <string.h>

photic_status photic_scene_create(photic_scene **scene, photic_error *error) {
    REQUIRE(scene, error);
    *scene = NULL;
    photic_scene *created = memory_allocate_zeroed(1, sizeof *created);
    if (!created)
        return FAIL_MEMORY(error);
    created->settings = photic_settings_defaults();
    created->memo =
        memory_duplicate(&(scene_memo){.lock = PTHREAD_MUTEX_INITIALIZER}, 1, sizeof(scene_memo));
    photic_material grey = photic_material_defaults(PHOTIC_MATERIAL_PHONG);
    photic_status status = created->memo
                               ? scene_add_material(created, &grey, "default", NULL, error)
                               : FAIL_MEMORY(error);
    if (status == PHOTIC_OK)
        *scene = created;
    else
        photic_scene_destroy(created);
    return status;
}

static void names_release(name_list *names) {
    for (size_t i = 0; i < names->count; i++)
        free(names->items[i]);
    free(names->items);
}

void photic_scene_destroy(photic_scene *scene) {
    if (!scene)
        return;
    for (size_t i = 0; i < scene->shapes.count; i++)
        shape_release(&scene->shapes.items[i]);
    texels_release(scene->texels);
    for (size_t i = 0; i < scene->objects.count; i++)
        free(scene->objects.items[i].frames);
    free(scene->objects.items);
    free(scene->object_slots.states.items);
    free(scene->shape_slots.states.items);
    free(scene->material_slots.states.items);
    free(scene->image_slots.states.items);
    free(scene->image_revisions.items);
    free(scene->shapes.items);
    free(scene->instances.items);
    free(scene->materials.items);
    free(scene->images.items);
    free(scene->lights.items);
    free(scene->cameras.items);
    names_release(&scene->object_names);
    names_release(&scene->material_names);
    names_release(&scene->image_names);
    names_release(&scene->input_files);
    for (size_t i = 0; i < scene->embedded_jpegs.count; i++)
        free(scene->embedded_jpegs.items[i].bytes);
    free(scene->embedded_jpegs.items);
    names_release(&scene->camera_names);
    names_release(&scene->animation_names);
    for (size_t i = 0; i < scene->animations.count; i++)
        animation_destroy(scene->animations.items[i]);
    free(scene->animations.items);
    skins_destroy(scene->skins);
    free(scene->sky.pixels);
    free(scene->memo ? scene->memo->block : NULL);
    free(scene->memo);
    free(scene);
}

photic_status scene_add_camera(photic_scene *scene, const photic_camera *camera,
                               photic_error *error) {
    TRY(camera_check(camera, error));
    TRY(check_count("cameras", scene->cameras.count + 1, LIMIT_CAMERAS, error));
    return ARRAY_PUSH(scene->cameras, *camera) ? PHOTIC_OK : FAIL_MEMORY(error);
}

photic_status scene_add_partial_camera(photic_scene *scene, const photic_camera *camera,
                                       photic_error *error) {
    /* The rest of it is checked with any view that suits its `up`. */
    photic_camera whole = *camera;
    if (!point_is_given(camera->eye) || !point_is_given(camera->target)) {
        vec3_store(world_axes_about(vec3_from(camera->up)).right, whole.eye);
        vec3_store((vec3){0, 0, 0}, whole.target);
    }
    TRY(scene_add_camera(scene, &whole, error));
    scene->cameras.items[scene->cameras.count - 1] = *camera;
    return PHOTIC_OK;
}

photic_status scene_add_input_file(photic_scene *scene, const char *path, photic_error *error) {
    return names_set(&scene->input_files, (uint32_t)scene->input_files.count, path, error);
}

photic_status scene_note_input_file(photic_scene *scene, const char *path, photic_error *error) {
    for (size_t i = 0; i < scene->input_files.count; i++)
        if (scene->input_files.items[i] && strcmp(scene->input_files.items[i], path) == 0)
            return PHOTIC_OK;
    return scene_add_input_file(scene, path, error);
}

static photic_status describe(const photic_scene *scene, photic_scene_info *info) {
    *info = (photic_scene_info){
        .triangles = scene->placed[SHAPE_TRIANGLES],
        .spheres = scene->placed[SHAPE_SPHERES],
        .capsules = scene->placed[SHAPE_CAPSULES],
        .stored_triangles = scene->stored[SHAPE_TRIANGLES],
        .stored_spheres = scene->stored[SHAPE_SPHERES],
        .stored_capsules = scene->stored[SHAPE_CAPSULES],
        .objects = (uint32_t)slots_filled(&scene->object_slots),
        .materials = (uint32_t)slots_filled(&scene->material_slots),
        .textures = (uint32_t)slots_filled(&scene->image_slots),
        .lights = (uint32_t)scene->lights.count,
        .views = (uint32_t)MAX(scene->cameras.count, 1),
        .has_camera = scene->cameras.count && point_is_given(scene->cameras.items[0].eye),
        .lists_lights = scene->lights_given,
        .is_animated = scene_is_animated(scene),
    };
    for (size_t i = 0; i < scene->animations.count; i++)
        info->duration = fmax(info->duration, scene->animations.items[i]->duration);
    for (size_t i = 0; i < scene->instances.count; i++)
        info->instances += scene->instances.items[i].shape_count > 0;
    for (size_t i = 0; i < scene->images.count; i++)
        info->texture_bytes +=
            (uint64_t)4 * scene->images.items[i].width * scene->images.items[i].height;
    vec3_store(scene->bounds.low, info->bounds[0]);
    vec3_store(scene->bounds.high, info->bounds[1]);
    return PHOTIC_OK;
}

photic_status photic_scene_describe(const photic_scene *scene, photic_scene_info *info,
                                    photic_error *error) {
    REQUIRE(scene && info, error);
    return MEASURING(scene, error, describe(scene, info));
}
