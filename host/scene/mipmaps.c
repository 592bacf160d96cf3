#include "scene/mipmaps.h"

#include "scene/material.h"

#include <float.h>

enum {
    LINEAR_STEPS = 1 << 14, /* five to the darkest step of sRGB */
    PARALLEL_TEXELS = 1 << 16
};

/* The weight of a clear texel, as a share of an opaque one's. */
static const float LEAST_COVER = 0x1p-12F;

static bool covers_same_texels(const photic_scene *scene, const photic_texture *a,
                               const photic_texture *b) {
    const byte_image *first = &scene->images.items[a->image],
                     *second = &scene->images.items[b->image];
    bool same =
        first->width == second->width && first->height == second->height && a->uv_set == b->uv_set;
    for (size_t i = 0; i < COUNT_OF(a->transform); i++)
        same &= a->transform[i] == b->transform[i];
    return same;
}

mipmap_source mipmap_source_of(const photic_scene *scene, const photic_material *material,
                               photic_map map) {
    const photic_texture *own = &material->maps[map], *alpha = &material->maps[PHOTIC_MAP_ALPHA];
    mipmap_source source = {
        .image = own->image, .is_srgb = material_maps[map].is_srgb, .alpha_image = -1};
    if (material->alpha_mode == PHOTIC_OPAQUE || (map != PHOTIC_MAP_COLOR && own != alpha))
        return source;
    source.is_cut_out = true, source.channel = own == alpha ? alpha->channel : 3;
    if (material->alpha_mode == PHOTIC_MASK)
        source.cutoff = fmaxf(material->alpha_cutoff / material->alpha, FLT_MIN);
    if (own != alpha && alpha->image >= 0 && covers_same_texels(scene, own, alpha))
        source.alpha_image = alpha->image, source.alpha_channel = alpha->channel;
    return source;
}

bool map_needs_mipmaps(const photic_scene *scene, const photic_material *material, photic_map map) {
    if (material->maps[map].image < 0 || map != PHOTIC_MAP_ALPHA)
        return material->maps[map].image >= 0;
    return material->alpha_mode != PHOTIC_OPAQUE &&
           (material->maps[PHOTIC_MAP_COLOR].image < 0 ||
            mipmap_source_of(scene, material, PHOTIC_MAP_COLOR).alpha_image < 0);
}

static size_t level_texels(const byte_image *image, uint32_t level) {
    return (size_t)mipmap_side(image->width, level) * mipmap_side(image->height, level);
}

static bool is_stored(const byte_image *image, uint32_t level) {
    return level == 1 || level_texels(image, level - 1) > 1;
}

size_t mipmap_words(const byte_image *image) {
    size_t words = MIPMAP_LEVELS;
    for (uint32_t level = 1; level < MIPMAP_LEVELS && is_stored(image, level); level++)
        words += level_texels(image, level);
    return words;
}

/* From bytes to whole numbers that are linear in light, and back. */
typedef struct coding {
    uint16_t linear[256];
    uint8_t bytes[LINEAR_STEPS + 1];
} coding;

static void fill_coding(coding *coding, bool is_srgb) {
    for (int i = 0; i < 256; i++)
        coding->linear[i] =
            (uint16_t)lround(LINEAR_STEPS * (is_srgb ? srgb_to_linear(i / 255.0) : i / 255.0));
    for (int i = 0, byte = 0; i <= LINEAR_STEPS; i++) {
        byte += byte < 255 && 2 * i >= coding->linear[byte] + coding->linear[byte + 1];
        coding->bytes[i] = (uint8_t)byte;
    }
}

typedef struct halving {
    const coding *coding;
    byte_image from, to;
    bool is_cut_out;
    uint32_t channel;
    float cutoff;
    const uint8_t *cover; /* in every fourth byte, or NULL */
} halving;

/* Nearly all texels are of this kind. */
static void halve_even_row(const halving *h, size_t y) {
    const uint16_t *linear = h->coding->linear;
    const uint8_t *upper = h->from.pixels + 8 * y * h->from.width,
                  *lower = upper + 4 * (size_t)h->from.width;
    uint8_t *out = h->to.pixels + 4 * y * h->to.width;
    for (uint32_t x = h->to.width; x--; upper += 8, lower += 8, out += 4) {
        for (int c = 0; c < 3; c++)
            out[c] = h->coding->bytes[(linear[upper[c]] + linear[upper[c + 4]] + linear[lower[c]] +
                                       linear[lower[c + 4]] + 2) /
                                      4];
        out[3] = (uint8_t)((upper[3] + upper[7] + lower[3] + lower[7] + 2) / 4);
    }
}

/* The share of texel `i` of `to` that texel 2i + k of `from` makes up. */
static float overlap(uint32_t from, uint32_t to, size_t i, size_t k) {
    if (from % 2 == 0 || from == 1)
        return from == 1 ? (float)(k == 0) : k < 2 ? 0.5F : 0;
    return (float)(k == 0 ? to - i : k == 1 ? to : i + 1) / (float)from;
}

static void halve_texel(const halving *h, size_t x, size_t y) {
    float sum[3] = {0}, alpha = 0, total = 0;
    for (size_t k = 0; k < 9; k++) {
        float weight = overlap(h->from.width, h->to.width, x, k % 3) *
                       overlap(h->from.height, h->to.height, y, k / 3);
        if (weight == 0)
            continue;
        size_t at = 4 * ((2 * y + k / 3) * h->from.width + 2 * x + k % 3);
        float cover =
            (float)h->from.pixels[at + h->channel] * (h->cover ? (float)h->cover[at] / 255 : 1);
        if (h->cutoff > 0)
            cover = cover >= 255 * h->cutoff ? 255 : 0;
        alpha += weight * cover;
        weight *= h->is_cut_out ? cover / 255 + LEAST_COVER : 1;
        total += weight;
        for (size_t c = 0; c < 3; c++)
            sum[c] += weight * (float)h->coding->linear[h->from.pixels[at + c]];
    }
    uint8_t *out = h->to.pixels + 4 * (y * h->to.width + x);
    for (int c = 0; c < 3; c++)
        out[c] = h->coding->bytes[lrintf(sum[c] / total)];
    out[3] = (uint8_t)lrintf(alpha);
}

static void halve(const halving *h) {
    bool is_even = !h->is_cut_out && h->from.width % 2 == 0 && h->from.height % 2 == 0;
#pragma omp parallel for if (level_texels(&h->to, 0) >= PARALLEL_TEXELS)
    for (size_t y = 0; y < h->to.height; y++) {
        if (is_even)
            halve_even_row(h, y);
        for (size_t x = 0; !is_even && x < h->to.width; x++)
            halve_texel(h, x, y);
    }
}

void mipmap_build(const photic_scene *scene, mipmap_source source, uint32_t *words) {
    const byte_image *image = &scene->images.items[source.image];
    coding coding;
    fill_coding(&coding, source.is_srgb);
    halving h = {.coding = &coding,
                 .from = *image,
                 .is_cut_out = source.is_cut_out,
                 .channel = source.is_cut_out ? source.channel : 3,
                 .cutoff = source.cutoff};
    if (source.alpha_image >= 0)
        h.cover = scene->images.items[source.alpha_image].pixels + source.alpha_channel;
    size_t next = MIPMAP_LEVELS;
    words[0] = 0;
    for (uint32_t level = 1; level < MIPMAP_LEVELS; level++) {
        words[level] = is_stored(image, level) ? (uint32_t)next : words[level - 1];
        if (!is_stored(image, level))
            continue;
        h.to = (byte_image){mipmap_side(image->width, level), mipmap_side(image->height, level),
                            (uint8_t *)(words + next)};
        halve(&h);
        h.from = h.to, h.cover = NULL, h.channel = 3, h.cutoff = 0;
        next += level_texels(image, level);
    }
}
