/* The smaller copies of a map's image. */
#ifndef PHOTIC_SCENE_MIPMAPS_H
#define PHOTIC_SCENE_MIPMAPS_H

#include "scene/scene.h"

enum {
    MIPMAP_LEVELS = 16 /* level 0 is the image itself; those past one texel repeat that one */
};

/* What a set of mipmaps is made from. Maps with the same source share them. */
typedef struct mipmap_source {
    int32_t image;
    bool is_srgb;
    bool is_cut_out;     /* texels weigh as much as they cover, and its alpha holds that */
    uint32_t channel;    /* in which a cut-out says how much it covers */
    int32_t alpha_image; /* covers the same texels too, or is -1 */
    uint32_t alpha_channel;
    float cutoff; /* unless it is 0, a texel covers all from this on, and else nothing */
} mipmap_source;

mipmap_source mipmap_source_of(const photic_scene *scene, const photic_material *material,
                               photic_map map);

/* An alpha map needs none if the colour map's hold its share. */
bool map_needs_mipmaps(const photic_scene *scene, const photic_material *material, photic_map map);

static inline bool mipmap_sources_equal(mipmap_source a, mipmap_source b) {
    return a.image == b.image && a.is_srgb == b.is_srgb && a.is_cut_out == b.is_cut_out &&
           a.alpha_image == b.alpha_image && a.alpha_channel == b.alpha_channel &&
           a.channel == b.channel && a.cutoff == b.cutoff;
}

static inline uint32_t mipmap_side(uint32_t side, uint32_t level) {
    return MAX(side >> level, 1);
}

size_t mipmap_words(const byte_image *image);

/* Writes where each level starts, in words from the first of them, and then levels 1 and up. Each
 * texel is the mean, in linear light, of the area that it covers in the level before. */
void mipmap_build(const photic_scene *scene, mipmap_source source, uint32_t *words);

#endif
