/* The buffer of texels is the scene's own block. All that is left to do is to note what has
 * changed. */
#include "flatten/flat_scene.h"

_Static_assert(TEXELS_LEAD == SRGB_WORDS, "the scene lays its texels out as the kernels read them");

void flatten_images(flat_scene *flat) {
    const photic_scene *scene = flat->scene;
    flat_buffer *buffer = &flat->buffers[BUFFER_TEXELS];
    texel_block *block = scene->texels;
    if (!block)
        return;
    size_t size = block->used * sizeof(uint32_t);
    if (block != flat->texels || size > buffer->capacity) {
        texels_release(flat->retired_texels);
        flat->retired_texels = flat->texels;
        flat->texels = texels_share(block);
        /* As with the other buffers, only a scene that has grown is given room to grow. */
        *buffer =
            (flat_buffer){.bytes = block->bytes,
                          .capacity = flat->revision ? block->capacity * sizeof(uint32_t) : size,
                          .has_moved = true};
    }
    buffer->size = size;
    for (size_t i = 0; !buffer->has_moved && i < scene->images.count; i++) {
        const byte_image *image = &scene->images.items[i];
        if (!image->pixels || scene->image_revisions.items[i] <= flat->revision)
            continue;
        size_t start = texels_offset(scene, image) * sizeof(uint32_t);
        buffer_touch(buffer, (byte_range){start, start + texel_count(image) * sizeof(uint32_t)});
    }
}
