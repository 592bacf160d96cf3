/* The scene's life, its named parts, and what it tells of itself. */
#include "scene/camera.h"
#include "scene/check.h"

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
    for (size_t i = 0; i < scene->images.count; i++)
        free(scene->images.items[i].pixels);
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
    free(scene->sky.pixels);
    free(scene->memo ? scene->memo->block : NULL);
    free(scene->memo);
    free(scene);
}

/* An empty name is stored as NULL. */
static photic_status names_add(name_list *names, const char *name, uint32_t *index,
                               photic_error *error) {
    if (!ARRAY_RESERVE(*names, names->count + 1))
        return FAIL_MEMORY(error);
    char *copy = NULL;
    if (name && *name) {
        copy = memory_duplicate(name, strlen(name) + 1, 1);
        if (!copy)
            return FAIL_MEMORY(error);
    }
    if (index)
        *index = (uint32_t)names->count;
    names->items[names->count++] = copy;
    return PHOTIC_OK;
}

static photic_status image_size_check(uint32_t width, uint32_t height, photic_error *error) {
    TRY(check_range("a texture's width", width, 1, LIMIT_TEXTURE_SIDE, error));
    return check_range("a texture's height", height, 1, LIMIT_TEXTURE_SIDE, error);
}

static photic_status store_image(photic_scene *scene, const byte_image *image, const char *name,
                                 uint32_t *index, photic_error *error) {
    TRY(image_size_check(image->width, image->height, error));
    TRY(check_count("textures", scene->images.count + 1, LIMIT_TEXTURES, error));
    if (!ARRAY_RESERVE(scene->images, scene->images.count + 1))
        return FAIL_MEMORY(error);
    TRY(names_add(&scene->image_names, name, index, error));
    scene->images.items[scene->images.count++] = *image;
    return PHOTIC_OK;
}

photic_status scene_add_image(photic_scene *scene, byte_image *image, const char *name,
                              uint32_t *index, photic_error *error) {
    photic_status status = store_image(scene, image, name, index, error);
    if (status != PHOTIC_OK)
        free(image->pixels);
    *image = (byte_image){0};
    return status;
}

photic_status photic_scene_add_image(photic_scene *scene, uint32_t width, uint32_t height,
                                     const uint8_t *rgba, uint32_t *image, photic_error *error) {
    REQUIRE(scene && rgba, error);
    TRY(image_size_check(width, height, error));
    byte_image copy = {width, height, memory_duplicate(rgba, (size_t)width * height, 4)};
    return copy.pixels ? scene_add_image(scene, &copy, NULL, image, error) : FAIL_MEMORY(error);
}

photic_status scene_add_material(photic_scene *scene, const photic_material *material,
                                 const char *name, uint32_t *index, photic_error *error) {
    /* A copy, since `material` may lie in the array that is about to move. */
    photic_material copy = *material;
    TRY(material_check(&copy, scene->images.count, error));
    TRY(check_count("materials", scene->materials.count + 1, LIMIT_MATERIALS, error));
    if (!ARRAY_RESERVE(scene->materials, scene->materials.count + 1))
        return FAIL_MEMORY(error);
    TRY(names_add(&scene->material_names, name, index, error));
    scene->materials.items[scene->materials.count++] = copy;
    return PHOTIC_OK;
}

photic_status photic_scene_add_material(photic_scene *scene, const photic_material *material,
                                        uint32_t *index, photic_error *error) {
    REQUIRE(scene && material, error);
    return scene_add_material(scene, material, NULL, index, error);
}

photic_status scene_add_object(photic_scene *scene, const char *name, uint32_t *index,
                               photic_error *error) {
    TRY(check_count("objects", scene->object_names.count + 1, LIMIT_INSTANCES, error));
    return names_add(&scene->object_names, name, index, error);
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
    return names_add(&scene->input_files, path, NULL, error);
}

photic_status photic_scene_describe(const photic_scene *scene, photic_scene_info *info,
                                    photic_error *error) {
    REQUIRE(scene && info, error);
    *info = (photic_scene_info){
        .triangles = scene->placed[SHAPE_TRIANGLES],
        .spheres = scene->placed[SHAPE_SPHERES],
        .stored_triangles = scene->stored[SHAPE_TRIANGLES],
        .stored_spheres = scene->stored[SHAPE_SPHERES],
        .objects = (uint32_t)scene->object_names.count,
        .instances = (uint32_t)scene->instances.count,
        .materials = (uint32_t)scene->materials.count,
        .textures = (uint32_t)scene->images.count,
        .lights = (uint32_t)scene->lights.count,
        .views = (uint32_t)MAX(scene->cameras.count, 1),
        .has_camera = scene->cameras.count && point_is_given(scene->cameras.items[0].eye),
        .lists_lights = scene->lights_given,
    };
    for (size_t i = 0; i < scene->images.count; i++)
        info->texture_bytes +=
            (uint64_t)4 * scene->images.items[i].width * scene->images.items[i].height;
    vec3_store(scene->bounds.low, info->bounds[0]);
    vec3_store(scene->bounds.high, info->bounds[1]);
    return PHOTIC_OK;
}

const char *photic_scene_name(const photic_scene *scene, photic_name_kind kind, size_t index) {
    if (!scene)
        return NULL;
    const name_list *lists[] = {[PHOTIC_NAME_OBJECT] = &scene->object_names,
                                [PHOTIC_NAME_MATERIAL] = &scene->material_names,
                                [PHOTIC_NAME_TEXTURE] = &scene->image_names,
                                [PHOTIC_NAME_INPUT_FILE] = &scene->input_files};
    if ((size_t)kind >= COUNT_OF(lists) || index >= lists[kind]->count)
        return NULL;
    return lists[kind]->items[index] ? lists[kind]->items[index] : "";
}
