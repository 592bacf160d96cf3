/* The scene's lists of images and materials. */
#include "scene/access.h"
#include "scene/check.h"
#include "scene/store.h"
#include "scene/texels.h"

static photic_status image_size_check(uint32_t width, uint32_t height, photic_error *error) {
    TRY(check_range("a texture's width", width, 1, LIMIT_TEXTURE_SIDE, error));
    return check_range("a texture's height", height, 1, LIMIT_TEXTURE_SIDE, error);
}

static photic_status put_image(photic_scene *scene, uint32_t slot, const byte_image *image,
                               photic_error *error) {
    TRY(texels_store(scene, &scene->images.items[slot], image, error));
    scene->image_revisions.items[slot] = scene_touch(scene, ASPECT_IMAGES);
    return PHOTIC_OK;
}

photic_status image_store(photic_scene *scene, const byte_image *image, const char *name,
                          uint32_t *index, photic_error *error) {
    TRY(image_size_check(image->width, image->height, error));
    uint32_t slot;
    TRY(slots_find(&scene->image_slots, "textures", 1, LIMIT_TEXTURES, &slot, error));
    if (!ARRAY_RESERVE(scene->images, slot + 1) || !ARRAY_RESERVE(scene->image_revisions, slot + 1))
        return FAIL_MEMORY(error);
    TRY(texels_reserve(scene, texel_count(image), error));
    TRY(names_set(&scene->image_names, slot, name, error));
    scene->images.items[slot] = (byte_image){0};
    TRY(put_image(scene, slot, image, error));
    scene->images.count = slots_fill(&scene->image_slots, slot);
    if (index)
        *index = slot;
    return PHOTIC_OK;
}

photic_status scene_add_image(photic_scene *scene, byte_image *image, const char *name,
                              uint32_t *index, photic_error *error) {
    photic_status status = image_store(scene, image, name, index, error);
    free(image->pixels);
    *image = (byte_image){0};
    return status;
}

static photic_status replace_image(photic_scene *scene, uint32_t index, byte_image *image,
                                   photic_error *error) {
    TRY(slot_check(&scene->image_slots, "image", index, error));
    return put_image(scene, index, image, error);
}

static photic_status copy_image(uint32_t width, uint32_t height, const uint8_t *rgba,
                                byte_image *copy, photic_error *error) {
    TRY(image_size_check(width, height, error));
    *copy = (byte_image){width, height, memory_duplicate(rgba, (size_t)width * height, 4)};
    return copy->pixels ? PHOTIC_OK : FAIL_MEMORY(error);
}

photic_status photic_scene_add_image(photic_scene *scene, uint32_t width, uint32_t height,
                                     const uint8_t *rgba, uint32_t *image, photic_error *error) {
    REQUIRE(scene && rgba, error);
    byte_image copy;
    TRY(copy_image(width, height, rgba, &copy, error));
    photic_status status = EDITING(scene, error, image_store(scene, &copy, NULL, image, error));
    free(copy.pixels);
    return status;
}

photic_status photic_scene_set_image(photic_scene *scene, uint32_t image, uint32_t width,
                                     uint32_t height, const uint8_t *rgba, photic_error *error) {
    REQUIRE(scene && rgba, error);
    byte_image copy;
    TRY(copy_image(width, height, rgba, &copy, error));
    photic_status status = EDITING(scene, error, replace_image(scene, image, &copy, error));
    free(copy.pixels);
    return status;
}

static photic_status material_fits(const photic_scene *scene, const photic_material *material,
                                   photic_error *error) {
    TRY(material_check(material, scene->images.count, error));
    for (int map = 0; map < PHOTIC_MAP_COUNT; map++)
        if (material->maps[map].image >= 0)
            TRY(slot_check(&scene->image_slots, "image", (size_t)material->maps[map].image, error));
    return PHOTIC_OK;
}

photic_status scene_add_material(photic_scene *scene, const photic_material *material,
                                 const char *name, uint32_t *index, photic_error *error) {
    /* A copy, since `material` may lie in the array that is about to move. */
    photic_material copy = *material;
    TRY(material_fits(scene, &copy, error));
    uint32_t slot;
    TRY(slots_find(&scene->material_slots, "materials", 1, LIMIT_MATERIALS, &slot, error));
    if (!ARRAY_RESERVE(scene->materials, slot + 1))
        return FAIL_MEMORY(error);
    TRY(names_set(&scene->material_names, slot, name, error));
    scene->materials.items[slot] = copy;
    scene->materials.count = slots_fill(&scene->material_slots, slot);
    scene_touch_item(scene, ASPECT_MATERIALS, slot);
    if (index)
        *index = slot;
    return PHOTIC_OK;
}

photic_status photic_scene_add_material(photic_scene *scene, const photic_material *material,
                                        uint32_t *index, photic_error *error) {
    REQUIRE(scene && material, error);
    return EDITING(scene, error, scene_add_material(scene, material, NULL, index, error));
}

static photic_status set_material(photic_scene *scene, uint32_t index,
                                  const photic_material *material, photic_error *error) {
    TRY(slot_check(&scene->material_slots, "material", index, error));
    TRY(material_fits(scene, material, error));
    size_t litter = maps_weight(scene, &scene->materials.items[index]);
    scene->materials.items[index] = *material;
    scene_touch_item(scene, ASPECT_MATERIALS, index);
    scene_litter(scene, litter);
    return PHOTIC_OK;
}

photic_status photic_scene_set_material(photic_scene *scene, uint32_t index,
                                        const photic_material *material, photic_error *error) {
    REQUIRE(scene && material, error);
    return EDITING(scene, error, set_material(scene, index, material, error));
}
