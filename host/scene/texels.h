/* The texels of all a scene's images lie in one block, laid out as the kernels read them. Renderers
 * share it instead of copying it, so that a texture is in the host's memory once. */
#ifndef PHOTIC_SCENE_TEXELS_H
#define PHOTIC_SCENE_TEXELS_H

#include "scene/scene.h"

enum {
    TEXELS_LEAD = 256 /* floats before the images: the linear value of each sRGB byte */
};

/* It never moves or grows. A scene that needs more room changes to another. */
struct texel_block {
    _Atomic size_t users;
    size_t used, capacity; /* in texels. Images that are gone leave holes in what is used */
    uint8_t *bytes;
};

/* Both accept NULL. */
texel_block *texels_share(texel_block *block);
void texels_release(texel_block *block);

/* Makes room for that many more texels, which may move the scene's images. */
photic_status texels_reserve(photic_scene *scene, size_t count, photic_error *error);
/* Gives `slot`, one of the scene's images, the content of `image`. That is lost, and its memory
 * goes back to the system on the way, though it must still be freed. */
photic_status texels_store(photic_scene *scene, byte_image *slot, const byte_image *image,
                           photic_error *error);
void texels_discard(byte_image *slot);

static inline size_t texel_count(const byte_image *image) {
    return (size_t)image->width * image->height;
}

/* Of an image's first texel, in its scene's block. */
static inline size_t texels_offset(const photic_scene *scene, const byte_image *image) {
    return (size_t)(image->pixels - scene->texels->bytes) / 4;
}

#endif
