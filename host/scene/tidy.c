/* Frees the animations, and the released shapes, materials and images, that nothing uses. */
#include "scene/access.h"
#include "scene/animation.h"
#include "scene/check.h"
#include "scene/store.h"
#include "scene/texels.h"

/* The scene may carry litter of up to this share of the weight of its lists. */
enum {
    LISTS_PER_LITTER = 8
};

static bool is_released(const slot_list *slots, int64_t index) {
    return index >= 0 && slots->states.items[index] == SLOT_RELEASED;
}

static size_t image_weight(const photic_scene *scene, int32_t index) {
    if (!is_released(&scene->image_slots, index))
        return 0;
    return texel_count(&scene->images.items[index]);
}

size_t maps_weight(const photic_scene *scene, const photic_material *material) {
    size_t weight = 0;
    for (int map = 0; map < PHOTIC_MAP_COUNT; map++)
        weight += image_weight(scene, material->maps[map].image);
    return weight;
}

size_t material_weight(const photic_scene *scene, int32_t material) {
    if (!is_released(&scene->material_slots, material))
        return 0;
    return 1 + maps_weight(scene, &scene->materials.items[material]);
}

static size_t shape_weight(const photic_scene *scene, uint32_t index) {
    if (!is_released(&scene->shape_slots, index))
        return 0;
    const shape *shape = &scene->shapes.items[index];
    return shape->count + material_weight(scene, (int32_t)shape->material);
}

size_t instance_weight(const photic_scene *scene, const instance *instance) {
    size_t weight = 1 + material_weight(scene, instance->material);
    for (uint32_t i = 0; i < instance->run_length; i++)
        weight += shape_weight(scene, instance->first_shape + i);
    return weight;
}

static void doubt_released(slot_list *slots) {
    for (size_t i = 0; i < slots->states.count; i++)
        if (slots->states.items[i] == SLOT_RELEASED)
            slots->states.items[i] = SLOT_UNUSED;
}

static bool is_unused(const slot_list *slots, int64_t index) {
    return index >= 0 && slots->states.items[index] == SLOT_UNUSED;
}

static void mark_used(slot_list *slots, int64_t index) {
    if (is_unused(slots, index))
        slots->states.items[index] = SLOT_RELEASED;
}

static void tidy_instances(photic_scene *scene) {
    for (size_t i = 0; i < scene->objects.count; i++)
        scene->objects.items[i].first_instance = scene->objects.items[i].end_instance = 0;
    uint32_t kept = 0;
    for (size_t i = 0; i < scene->instances.count; i++) {
        instance *item = &scene->instances.items[i];
        if (item->run_length == 0)
            continue;
        mark_used(&scene->material_slots, item->material);
        for (uint32_t k = 0; k < item->run_length; k++)
            mark_used(&scene->shape_slots, item->first_shape + k);
        object_extend(&scene->objects.items[item->object], kept);
        scene->instances.items[kept++] = *item;
    }
    if (kept < scene->instances.count)
        scene_touch(scene, ASPECT_INSTANCES);
    scene->instances.count = kept;
}

static void tidy_animations(photic_scene *scene) {
    scene_animation **animations = scene->animations.items;
    for (size_t i = 0; i < scene->animations.count; i++)
        animations[i]->is_used = animations[i]->fittings.count > 0;
    for (size_t i = 0; animations && i < scene->instances.count; i++)
        if (scene->instances.items[i].animation)
            scene->instances.items[i].animation->is_used = true;
    size_t kept = 0;
    for (size_t i = 0; i < scene->animations.count; i++)
        if (animations[i]->is_used)
            animations[kept++] = animations[i];
        else
            animation_destroy(animations[i]);
    scene->animations.count = kept;
}

static void tidy_shapes(photic_scene *scene) {
    for (uint32_t i = 0; i < scene->shapes.count; i++) {
        shape *shape = &scene->shapes.items[i];
        if (is_unused(&scene->shape_slots, i)) {
            scene->stored[shape->kind] -= shape->count;
            shape_release(shape);
            scene->shapes.count = slots_vacate(&scene->shape_slots, i);
            scene_touch(scene, ASPECT_SHAPES);
        }
        mark_used(&scene->material_slots, shape->material);
    }
}

static void tidy_materials(photic_scene *scene) {
    for (uint32_t i = 0; i < scene->materials.count; i++) {
        photic_material *material = &scene->materials.items[i];
        if (is_unused(&scene->material_slots, i)) {
            *material = photic_material_defaults(PHOTIC_MATERIAL_PHONG);
            scene->materials.count = slots_vacate(&scene->material_slots, i);
            names_clear(&scene->material_names, i, scene->materials.count);
            scene_touch(scene, ASPECT_MATERIALS);
        }
        for (int map = 0; map < PHOTIC_MAP_COUNT; map++)
            mark_used(&scene->image_slots, material->maps[map].image);
    }
}

static void tidy_images(photic_scene *scene) {
    for (uint32_t i = 0; i < scene->images.count; i++) {
        if (!is_unused(&scene->image_slots, i))
            continue;
        texels_discard(&scene->images.items[i]);
        scene->image_revisions.items[i] = scene_touch(scene, ASPECT_IMAGES);
        scene->images.count = slots_vacate(&scene->image_slots, i);
        names_clear(&scene->image_names, i, scene->images.count);
    }
}

/* Each list uses only those after it. */
void scene_tidy(photic_scene *scene) {
    doubt_released(&scene->shape_slots);
    doubt_released(&scene->material_slots);
    doubt_released(&scene->image_slots);
    tidy_instances(scene);
    tidy_animations(scene);
    tidy_shapes(scene);
    tidy_materials(scene);
    tidy_images(scene);
    scene->litter = 0;
}

void scene_litter(photic_scene *scene, size_t weight) {
    scene->litter += weight;
    if (scene->litter * LISTS_PER_LITTER > scene->objects.count + scene->instances.count +
                                               scene->shapes.count + scene->materials.count)
        scene_tidy(scene);
}

static photic_status release(slot_list *slots, const char *noun, uint32_t index,
                             photic_error *error) {
    TRY(slot_check(slots, noun, index, error));
    if (is_released(slots, index))
        return FAIL_INPUT(error, "%s %u has been released already", noun, index);
    slots->states.items[index] = SLOT_RELEASED;
    return PHOTIC_OK;
}

static photic_status release_shape(photic_scene *scene, uint32_t shape, photic_error *error) {
    TRY(release(&scene->shape_slots, "shape", shape, error));
    scene_litter(scene, shape_weight(scene, shape));
    return PHOTIC_OK;
}

static photic_status release_material(photic_scene *scene, uint32_t material, photic_error *error) {
    if (material == 0)
        return FAIL_INPUT(error, "material 0 lasts as long as its scene");
    TRY(release(&scene->material_slots, "material", material, error));
    scene_litter(scene, material_weight(scene, (int32_t)material));
    return PHOTIC_OK;
}

static photic_status release_image(photic_scene *scene, uint32_t image, photic_error *error) {
    TRY(release(&scene->image_slots, "image", image, error));
    scene_litter(scene, image_weight(scene, (int32_t)image));
    return PHOTIC_OK;
}

photic_status photic_scene_release_shape(photic_scene *scene, uint32_t shape, photic_error *error) {
    REQUIRE(scene, error);
    return EDITING(scene, error, release_shape(scene, shape, error));
}

photic_status photic_scene_release_material(photic_scene *scene, uint32_t material,
                                            photic_error *error) {
    REQUIRE(scene, error);
    return EDITING(scene, error, release_material(scene, material, error));
}

photic_status photic_scene_release_image(photic_scene *scene, uint32_t image, photic_error *error) {
    REQUIRE(scene, error);
    return EDITING(scene, error, release_image(scene, image, error));
}
