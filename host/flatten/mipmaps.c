/* Keeps the mipmaps that the materials need, and makes each only when its images change. */
#include "flatten/flat_scene.h"

static flat_mipmaps *find(const flat_scene *flat, mipmap_source source) {
    for (size_t i = 0; i < flat->mipmaps.count; i++)
        if (mipmap_sources_equal(flat->mipmaps.items[i].source, source))
            return &flat->mipmaps.items[i];
    return NULL;
}

uint32_t flat_mipmaps_offset(const flat_scene *flat, mipmap_source source) {
    const flat_mipmaps *found = find(flat, source);
    return found ? (uint32_t)(found->range.start / sizeof(uint32_t)) : 0;
}

static photic_status mark_used(flat_scene *flat, const photic_material *material,
                               photic_error *error) {
    for (photic_map map = 0; map < PHOTIC_MAP_COUNT; map++) {
        if (!map_needs_mipmaps(flat->scene, material, map))
            continue;
        flat_mipmaps own = {.source = mipmap_source_of(flat->scene, material, map),
                            .is_used = true};
        flat_mipmaps *found = find(flat, own.source);
        if (found)
            found->is_used = true;
        else if (!ARRAY_PUSH(flat->mipmaps, own))
            return FAIL_MEMORY(error);
    }
    return PHOTIC_OK;
}

static bool has_changed(const flat_scene *flat, int32_t image) {
    return image >= 0 && flat->scene->image_revisions.items[image] > flat->revision;
}

static size_t bytes_of(const flat_scene *flat, const flat_mipmaps *mipmaps) {
    return mipmap_words(&flat->scene->images.items[mipmaps->source.image]) * sizeof(uint32_t);
}

/* Leaves the used ones, with an empty range if they are to be made. Sets their size in all. */
static photic_status drop_stale(flat_scene *flat, size_t *total, photic_error *error) {
    for (size_t i = flat->mipmaps.count; i-- > 0;) {
        flat_mipmaps *own = &flat->mipmaps.items[i];
        if (!own->is_used || has_changed(flat, own->source.image) ||
            has_changed(flat, own->source.alpha_image))
            TRY(buffer_give_back(&flat->buffers[BUFFER_MIPMAPS], &own->range, error));
        if (own->is_used)
            *total += bytes_of(flat, own);
        else
            *own = flat->mipmaps.items[--flat->mipmaps.count];
    }
    return PHOTIC_OK;
}

photic_status flatten_mipmaps(flat_scene *flat, photic_error *error) {
    for (size_t i = 0; i < flat->mipmaps.count; i++)
        flat->mipmaps.items[i].is_used = false;
    for (size_t i = 0; i < flat->scene->materials.count; i++)
        TRY(mark_used(flat, &flat->scene->materials.items[i], error));
    flat_buffer *buffer = &flat->buffers[BUFFER_MIPMAPS];
    size_t total = 0;
    TRY(drop_stale(flat, &total, error));
    if (total)
        TRY(buffer_reserve(buffer, total, error));
    for (size_t i = 0; i < flat->mipmaps.count; i++) {
        flat_mipmaps *own = &flat->mipmaps.items[i];
        if (own->range.end > own->range.start)
            continue;
        TRY(buffer_take(buffer, bytes_of(flat, own), &own->range, error));
        if (buffer->size / sizeof(uint32_t) > UINT32_MAX)
            return FAIL_INPUT(error, "the mipmaps of the scene's textures exceed 16 GiB");
        mipmap_build(flat->scene, own->source, buffer_at(buffer, own->range.start));
    }
    return PHOTIC_OK;
}
