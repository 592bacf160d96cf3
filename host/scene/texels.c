#include "scene/texels.h"

#include "base/threads.h"
#include "scene/access.h"

#include <string.h>

texel_block *texels_share(texel_block *block) {
    if (block)
        block->users++;
    return block;
}

void texels_release(texel_block *block) {
    if (!block || --block->users > 0)
        return;
    free(block->bytes);
    free(block);
}

/* Piece by piece, so that the two together take little more than one. */
static void move_texels(uint8_t *to, uint8_t *from, size_t count, bool discards) {
    size_t size = 4 * count, piece = 8 * HUGE_PAGE;
#pragma omp parallel for schedule(dynamic) num_threads(threads_for_copying(size > piece))
    for (size_t start = 0; start < size; start += piece) {
        memcpy(to + start, from + start, MIN(piece, size - start));
        if (discards)
            memory_discard(from + start, MIN(piece, size - start));
    }
}

static void append(texel_block *block, byte_image *image, bool discards) {
    uint8_t *place = block->bytes + 4 * block->used;
    move_texels(place, image->pixels, texel_count(image), discards);
    image->pixels = place;
    block->used += texel_count(image);
}

/* The first block is exact. Later ones close the holes, and leave room to grow. */
photic_status texels_reserve(photic_scene *scene, size_t count, photic_error *error) {
    texel_block *old = scene->texels;
    if (count == 0 || (old && count <= old->capacity - old->used))
        return PHOTIC_OK;
    size_t kept = 0;
    for (size_t i = 0; i < scene->images.count; i++)
        kept += texel_count(&scene->images.items[i]);
    if (TEXELS_LEAD + kept + count > UINT32_MAX)
        return FAIL_INPUT(error, "the scene's textures exceed 16 GiB");
    size_t capacity = MIN(TEXELS_LEAD + kept + MAX(count, kept / 2), UINT32_MAX);
    texel_block *block = memory_allocate(1, sizeof *block);
    float *table = block ? memory_allocate_aligned(capacity, 4) : NULL;
    if (!table) {
        free(block);
        return FAIL_MEMORY(error);
    }
    for (int i = 0; i < TEXELS_LEAD; i++)
        table[i] = (float)srgb_to_linear(i / 255.0);
    *block = (texel_block){1, TEXELS_LEAD, capacity, (uint8_t *)table};
    for (size_t i = 0; old && i < scene->images.count; i++)
        if (scene->images.items[i].pixels)
            append(block, &scene->images.items[i], old->users == 1);
    texels_release(old);
    scene->texels = block;
    scene_touch(scene, ASPECT_IMAGES);
    return PHOTIC_OK;
}

photic_status texels_store(photic_scene *scene, byte_image *slot, const byte_image *image,
                           photic_error *error) {
    byte_image stored = *image;
    if (slot->pixels && texel_count(slot) == texel_count(image)) {
        move_texels(slot->pixels, image->pixels, texel_count(image), true);
        stored.pixels = slot->pixels;
    } else {
        TRY(texels_reserve(scene, texel_count(image), error));
        texels_discard(slot);
        append(scene->texels, &stored, true);
    }
    *slot = stored;
    return PHOTIC_OK;
}

void texels_discard(byte_image *slot) {
    memory_discard(slot->pixels, 4 * texel_count(slot));
    *slot = (byte_image){0};
}
