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

static photic_status flatten(flat_scene *flat, flat_update *update, photic_error *error) {
    bool has_moved = update->layout || flat_is_behind(flat, ASPECT_POSES) ||
                     flat_is_behind(flat, ASPECT_VERTICES) || flat->worlds.count ||
                     flat->window.posing;
    TRY(flat_drop_worlds(flat, error));
    if (!flat->window.posing)
        TRY(changes_list(flat->scene, flat->revision, flat->material_count, &update->changes,
                         error));
    if (flat_is_behind(flat, ASPECT_IMAGES))
        flatten_images(flat);
    if (update->layout || update->materials || flat_is_behind(flat, ASPECT_SHAPES) ||
        flat_is_behind(flat, ASPECT_VERTICES))
        TRY(flatten_attributes(flat, update, error));
    if (has_moved)
        TRY(plan_update(flat, update, error));
    if (update->materials)
        TRY(flatten_materials(flat, update, error));
    update->parts |= update->layout || update->materials;
    if (update->parts)
        TRY(flatten_parts(flat, update, error));
    if (has_moved)
        TRY(flatten_trees(flat, update, error));
    if (update->layout || (has_moved && flat->anchors_may_move))
        TRY(flatten_anchors(flat, error));
    if (update->emitters)
        TRY(flatten_emitters(flat, error));
    else if (update->sources)
        TRY(flatten_sources(flat, error));
    return flat->window.posing ? flatten_worlds(flat, update, error) : PHOTIC_OK;
}

photic_status flat_scene_update(flat_scene *flat, photic_error *error) {
    flat_update update = {.layout = flat_is_behind(flat, ASPECT_INSTANCES) || flat->needs_new_still,
                          .still = flat->revision == 0 || flat->needs_new_still,
                          .materials = flat_is_behind(flat, ASPECT_MATERIALS) ||
                                       flat_is_behind(flat, ASPECT_IMAGES)};
    photic_status status = flatten(flat, &update, error);
    free(update.unplanted.items);
    free(update.thawed.items);
    changes_release(&update.changes);
    flat->window.posing = NULL;
    flat->needs_new_still = false;
    flat->material_count = flat->scene->materials.count;
    flat->revision = flat->scene->revision;
    return status;
}

bool flat_scene_keep_objects_whole(flat_scene *flat) {
    flat->needs_new_still =
        !flat->keeps_objects_whole && flat->still.lacks_repeats && flat->scene->objects.count > 1;
    flat->keeps_objects_whole = true;
    return flat->needs_new_still;
}

void flat_scene_forget_changes(flat_scene *flat) {
    for (int i = 0; i < SCENE_BUFFERS; i++)
        buffer_forget_changes(&flat->buffers[i]);
    texels_release(flat->retired_texels);
    flat->retired_texels = NULL;
}

photic_status flat_scene_create(const photic_scene *scene, photic_layout layout,
                                double expected_rays, flat_scene **created, photic_error *error) {
    *created = NULL;
    flat_scene *flat = memory_allocate_zeroed(1, sizeof *flat);
    if (!flat)
        return FAIL_MEMORY(error);
    flat->scene = scene;
    flat->layout = layout;
    flat->expected_rays = expected_rays;
    photic_status status = flat_scene_update(flat, error);
    flat_scene_forget_changes(flat);
    if (status == PHOTIC_OK)
        *created = flat;
    else
        flat_scene_destroy(flat);
    return status;
}

void flat_scene_destroy(flat_scene *flat) {
    if (!flat)
        return;
    texels_release(flat->texels);
    texels_release(flat->retired_texels);
    flat->buffers[BUFFER_TEXELS].bytes = NULL;
    for (int i = 0; i < SCENE_BUFFERS; i++)
        buffer_release(&flat->buffers[i]);
    for (size_t i = 0; i < flat->shapes.count; i++)
        for (prototype *next = flat->shapes.items[i].prototypes; next;) {
            prototype *first = next;
            next = first->next;
            planted_release(&first->tree);
            free(first);
        }
    for (size_t i = 0; i < flat->worlds.count; i++)
        planted_release(&flat->worlds.items[i].loose);
    free(flat->worlds.items);
    planted_release(&flat->still);
    planted_release(&flat->loose);
    free(flat->shapes.items);
    free(flat->mipmaps.items);
    free(flat->plan.instances.items);
    free(flat->plan.all_loose.items);
    free(flat->plan.loose.items);
    free(flat->albedo_iors.items);
    free(flat->patches.items);
    free(flat);
}

flat_scene_size flat_scene_measure(const flat_scene *flat) {
    flat_scene_size size = {0};
    for (int i = 0; i < SCENE_BUFFERS; i++) {
        size.total += flat->buffers[i].capacity;
        if (i <= BUFFER_ATTRIBUTES)
            size.geometry += flat->buffers[i].capacity;
    }
    return size;
}

uint64_t flat_scene_device_bytes(const flat_scene *flat) {
    bool has_twins = flat->layout == PHOTIC_LAYOUT_GPU4;
    return flat_scene_measure(flat).total + (has_twins ? flat->buffers[BUFFER_NODES].capacity : 0);
}

void flat_scene_suit(flat_scene *flat, uint64_t memory) {
    if (flat->layout == PHOTIC_LAYOUT_GPU4 && flat_scene_device_bytes(flat) > memory / 4 * 3)
        flat->layout = PHOTIC_LAYOUT_GPU;
}
