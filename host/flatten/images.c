/* The texels of the scene's images, after the table that decodes sRGB. */
#include "flatten/flat_scene.h"

#include <string.h>

static size_t texel_count(const byte_image *image) {
    return (size_t)image->width * image->height;
}

static void write_texels(const byte_image *image, uint32_t *texels) {
    memcpy(texels, image->pixels, texel_count(image) * sizeof *texels);
}

static bool is_new(const flat_scene *flat, size_t image) {
    return flat->scene->image_revisions.items[image] > flat->revision;
}

static photic_status place_images(flat_scene *flat, size_t total, photic_error *error) {
    flat_buffer *buffer = &flat->buffers[BUFFER_TEXELS];
    size_t count = flat->scene->images.count;
    for (size_t i = 0; i < flat->images.count; i++)
        if (i >= count || is_new(flat, i))
            TRY(buffer_give_back(buffer, &flat->images.items[i], error));
    if (!ARRAY_RESERVE(flat->images, count))
        return FAIL_MEMORY(error);
    flat->images.count = count;
    bool lacks_table = buffer->size == 0;
    TRY(flat_start_words(flat, BUFFER_TEXELS, total, SRGB_WORDS, error));
    for (uint32_t i = 0; lacks_table && i < SRGB_WORDS; i++)
        ((float *)buffer->bytes)[i] = (float)srgb_to_linear(i / 255.0);
    for (size_t i = 0; i < count; i++)
        if (is_new(flat, i))
            TRY(buffer_take(buffer, texel_count(&flat->scene->images.items[i]) * sizeof(uint32_t),
                            &flat->images.items[i], error));
    return PHOTIC_OK;
}

photic_status flatten_images(flat_scene *flat, photic_error *error) {
    const byte_image *images = flat->scene->images.items;
    size_t count = flat->scene->images.count;
    size_t total = SRGB_WORDS;
    for (size_t i = 0; i < count; i++)
        total += texel_count(&images[i]);
    if (total <= UINT32_MAX)
        TRY(place_images(flat, total, error));
    const flat_buffer *buffer = &flat->buffers[BUFFER_TEXELS];
    if (MAX(total, buffer->size / sizeof(uint32_t)) > UINT32_MAX)
        return FAIL_INPUT(error, "the scene's textures exceed 16 GiB");
#pragma omp parallel for schedule(dynamic) if (count > 1 && total > 1 << 20)
    for (size_t i = 0; i < count; i++)
        if (is_new(flat, i) && images[i].pixels)
            write_texels(&images[i], buffer_at(buffer, flat->images.items[i].start));
    return PHOTIC_OK;
}
