#include "flatten/flat_scene.h"

#include <string.h>

photic_layout layout_for_device(photic_layout wanted, const photic_device_info *device) {
    if (wanted != PHOTIC_LAYOUT_AUTO)
        return wanted;
    if (device->is_cpu)
        return PHOTIC_LAYOUT_CPU;
    /* Refill needs a count of busy lanes, which only NVIDIA's compiler gives. */
    return strstr(device->platform, "NVIDIA") ? PHOTIC_LAYOUT_GPU4 : PHOTIC_LAYOUT_GPU;
}

photic_status flat_allocate(flat_scene *flat, scene_buffer buffer, size_t count, size_t size,
                            photic_error *error) {
    void *bytes = memory_allocate_aligned(count, size);
    if (!bytes)
        return FAIL_MEMORY(error);
    flat->buffers[buffer] = (memory_block){bytes, count * size};
    return PHOTIC_OK;
}

photic_status flat_add_words(flat_scene *flat, size_t count, uint32_t *offset,
                             photic_error *error) {
    memory_block *words = &flat->buffers[BUFFER_WORDS];
    size_t used = words->size / sizeof(uint32_t);
    if (count >= NONE - used)
        return FAIL_INPUT(error, "the scene's vertex attributes and emitters exceed 16 GiB");
    if (!memory_reserve(&words->bytes, &flat->word_capacity, used + count, sizeof(uint32_t)))
        return FAIL_MEMORY(error);
    words->size += count * sizeof(uint32_t);
    *offset = (uint32_t)used;
    return PHOTIC_OK;
}

static photic_status add_array(flat_scene *flat, const void *array, size_t words, uint32_t *offset,
                               photic_error *error) {
    *offset = NONE;
    if (!array)
        return PHOTIC_OK;
    TRY(flat_add_words(flat, words, offset, error));
    memcpy(flat_words(flat, *offset), array, words * sizeof(uint32_t));
    flat->attribute_bytes += words * sizeof(uint32_t);
    return PHOTIC_OK;
}

photic_status flatten_attributes(flat_scene *flat, photic_error *error) {
    const photic_scene *scene = flat->scene;
    TRY(flat_allocate(flat, BUFFER_SHAPES, scene->shapes.count, sizeof(shape_record), error));
    for (size_t i = 0; i < scene->shapes.count; i++) {
        const shape *shape = &scene->shapes.items[i];
        shape_record *record = (shape_record *)flat->buffers[BUFFER_SHAPES].bytes + i;
        size_t vertices = shape->vertex_count;
        size_t count = shape->count;
        /* The leaves hold the positions, so only other attributes need indices. */
        const uint32_t *indices = shape_has_attributes(shape) ? shape->indices : NULL;
        TRY(add_array(flat, indices, 3 * count, &record->indices, error));
        TRY(add_array(flat, shape->normals, 3 * vertices, &record->normals, error));
        TRY(add_array(flat, shape->tangents, 4 * vertices, &record->tangents, error));
        for (int set = 0; set < 2; set++)
            TRY(add_array(flat, shape->uvs[set], 2 * vertices, &record->uvs[set], error));
        TRY(add_array(flat, shape->colors, 2 * vertices, &record->colors, error));
        TRY(add_array(flat, shape->faces, count, &record->faces, error));
        record->first_face = shape->first_face;
    }
    return PHOTIC_OK;
}

static photic_status flatten(flat_scene *flat, scene_plan *plan, double expected_rays,
                             photic_error *error) {
    TRY(flatten_materials(flat, error));
    TRY(flatten_attributes(flat, error));
    TRY(flatten_parts(flat, plan, error));
    TRY(flatten_emitters(flat, plan, error));
    uint32_t spare;
    TRY(flat_add_words(flat, SPARE_WORDS, &spare, error));
    memset(flat_words(flat, spare), 0, SPARE_WORDS * sizeof(uint32_t));
    return flatten_trees(flat, plan, expected_rays, error);
}

photic_status flat_scene_create(const photic_scene *scene, photic_layout layout,
                                double expected_rays, flat_scene **created, photic_error *error) {
    *created = NULL;
    flat_scene *flat = memory_allocate_zeroed(1, sizeof *flat);
    if (!flat)
        return FAIL_MEMORY(error);
    flat->scene = scene;
    flat->layout = layout;
    flat->space = space_for(scene, scene->instances.items, 0, scene->instances.count);
    scene_plan plan = {0};
    photic_status status = flatten(flat, &plan, expected_rays, error);
    free(plan.copies.items);
    free(plan.prototypes.items);
    free(plan.uses.items);
    if (status == PHOTIC_OK)
        *created = flat;
    else
        flat_scene_destroy(flat);
    return status;
}

void flat_scene_destroy(flat_scene *flat) {
    if (!flat)
        return;
    for (int i = 0; i < SCENE_BUFFERS; i++)
        free(flat->buffers[i].bytes);
    free(flat->albedo_iors.items);
    free(flat);
}

flat_scene_size flat_scene_measure(const flat_scene *flat) {
    flat_scene_size size = {.geometry = flat->attribute_bytes};
    for (int i = 0; i < SCENE_BUFFERS; i++) {
        size.total += flat->buffers[i].size;
        if (i <= BUFFER_SHAPES)
            size.geometry += flat->buffers[i].size;
    }
    return size;
}
