#include "base/memory.h"
#include "image/encode.h"
#include "image/image.h"

#include <math.h>

enum {
    WHITE = 255,
    /* Positive floats sort as their bits do. A bucket is the floats that share their top 16 bits,
     * and neither curve has two steps in one. Every value below 2^-13 is black. */
    BUCKET_SHIFT = 16,
    BLACK_BITS = 0x39000000,
    WHITE_BITS = 0x3f800000,
    BUCKETS = ((WHITE_BITS - BLACK_BITS) >> BUCKET_SHIFT) + 1
};

/* Rounds exactly as the formula does, with one look-up. A bucket's entry is its first level in the
 * top half, over the amount that makes the low bits carry into it from the bucket's step on. */
typedef struct quantizer {
    uint32_t entries[BUCKETS];
} quantizer;

static inline int32_t bits_of(float value) {
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* The bits of the least float that rounds to more than `level`. */
static int32_t step_after(uint32_t level, bool srgb) {
    double halfway = (level + 0.5) / WHITE;
    double exact = srgb ? srgb_to_linear(halfway) : halfway;
    return level < WHITE ? bits_of((float)exact) + ((float)exact < exact) : INT32_MAX;
}

static void quantizer_prepare(quantizer *table, bool srgb) {
    uint32_t level = 0;
    int32_t step = step_after(level, srgb);
    for (int32_t bucket = 0; bucket < BUCKETS; bucket++) {
        int32_t end = BLACK_BITS + ((bucket + 1) << BUCKET_SHIFT);
        table->entries[bucket] = (level << BUCKET_SHIFT) + (uint32_t)MAX(end - step, 0);
        if (step < end)
            step = step_after(++level, srgb);
    }
}

static inline uint8_t quantize(const quantizer *table, float value) {
    int32_t bits = MAX(bits_of(value), BLACK_BITS);
    uint32_t offset = (uint32_t)(MIN(bits, WHITE_BITS) - BLACK_BITS);
    return (uint8_t)((table->entries[offset >> BUCKET_SHIFT] + (uint16_t)offset) >> BUCKET_SHIFT);
}

/* Khronos PBR Neutral (2024): keeps base colours as they are and rolls highlights off to white. */
static inline void compress_highlights(float rgb[3]) {
    const float fresnel = 0.04F, start = 0.8F - fresnel, desaturation = 0.15F, brightest = 1e30F;
    float least = MIN(rgb[0], MIN(rgb[1], rgb[2]));
    float offset = least < 2 * fresnel ? least - least * least / (4 * fresnel) : fresnel;
    for (int c = 0; c < 3; c++)
        rgb[c] = MIN(rgb[c] - offset, brightest);
    float peak = MAX(rgb[0], MAX(rgb[1], rgb[2]));
    if (peak <= start)
        return;
    float new_peak = 1 - (1 - start) * (1 - start) / (peak + 1 - 2 * start);
    float kept = 1 / (desaturation * (peak - new_peak) + 1);
    for (int c = 0; c < 3; c++)
        rgb[c] = rgb[c] * (new_peak / peak) * kept + new_peak * (1 - kept);
}

static inline uint8_t alpha_level(float alpha) {
    return alpha > 0 ? (uint8_t)lrintf(MIN(alpha, 1) * WHITE) : 0;
}

static void map_row(const quantizer *table, const float *restrict color, uint8_t *restrict levels,
                    size_t width, size_t channels, float gain, bool neutral) {
    for (size_t x = 0; x < width; x++, color += 4, levels += channels) {
        float scale = gain;
        if (channels == 4) {
            levels[3] = alpha_level(color[3]);
            scale = color[3] > 0 ? gain / color[3] : 0;
        }
        float rgb[3] = {color[0] * scale, color[1] * scale, color[2] * scale};
        if (neutral)
            compress_highlights(rgb);
        levels[0] = quantize(table, rgb[0]);
        levels[1] = quantize(table, rgb[1]);
        levels[2] = quantize(table, rgb[2]);
    }
}

void tonemap(const float *color, const photic_settings *settings, const byte_raster *out) {
    photic_tonemap curve = settings ? settings->tonemap : PHOTIC_TONEMAP_SRGB;
    float gain = settings ? (float)exp2(settings->exposure) : 1;
    quantizer table;
    quantizer_prepare(&table, curve != PHOTIC_TONEMAP_NONE);
    size_t width = out->width;
#pragma omp parallel for schedule(dynamic, 16) num_threads(threads_for_pixels(width * out->height))
    for (size_t y = 0; y < out->height; y++)
        map_row(&table, color + y * width * 4, out->levels + y * width * out->channels, width,
                out->channels, gain, curve == PHOTIC_TONEMAP_NEUTRAL);
}

photic_status tonemap_check(const photic_settings *settings, photic_error *error) {
    if (settings && (unsigned)settings->tonemap > PHOTIC_TONEMAP_NEUTRAL)
        return FAIL_INPUT(error, "unknown tone map %d", (int)settings->tonemap);
    if (settings && !isfinite(settings->exposure))
        return FAIL_INPUT(error, "the exposure is not a finite number");
    return PHOTIC_OK;
}

photic_status photic_picture_tonemap(const photic_picture *picture, const photic_settings *settings,
                                     uint8_t *rgba, photic_error *error) {
    if (!picture || !picture->color || !rgba)
        return FAIL_INPUT(error, "photic_picture_tonemap: an argument is NULL");
    TRY(tonemap_check(settings, error));
    tonemap(picture->color, settings, &(byte_raster){picture->width, picture->height, 4, rgba});
    return PHOTIC_OK;
}
