#include "base/memory.h"
#include "image/encode.h"
#include "image/image.h"

#include <math.h>

enum {
    LEVELS = 256,
    /* The closest two sRGB levels are 1/3295 apart, so a bucket holds at most one step. */
    BUCKETS = 4096
};

/* Rounds exactly as the formula does, for two look-ups and no pow. */
typedef struct quantizer {
    float next_step[LEVELS]; /* the least value that is above each level */
    uint8_t bucket_level[BUCKETS + 1];
} quantizer;

static void quantizer_prepare(quantizer *table, bool srgb) {
    for (int level = 0; level < LEVELS; level++) {
        double halfway = (level + 0.5) / (LEVELS - 1);
        double exact = srgb ? srgb_to_linear(halfway) : halfway;
        float step = (float)exact;
        table->next_step[level] = step < exact ? nextafterf(step, INFINITY) : step;
    }
    int level = 0;
    for (int bucket = 0; bucket <= BUCKETS; bucket++) {
        level += (float)bucket / BUCKETS >= table->next_step[level];
        table->bucket_level[bucket] = (uint8_t)level;
    }
}

/* NaN becomes 0. */
static inline float saturate(float value) {
    value = value > 0 ? value : 0;
    return value < 1 ? value : 1;
}

static inline uint8_t quantize(const quantizer *table, float value) {
    value = saturate(value);
    unsigned level = table->bucket_level[(int)(value * BUCKETS)];
    return (uint8_t)(level + (value >= table->next_step[level]));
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

static void map_row(const quantizer *table, const float *restrict color, uint8_t *restrict levels,
                    size_t width, size_t channels, float gain, bool neutral) {
    for (size_t x = 0; x < width; x++, color += 4, levels += channels) {
        float scale = gain;
        if (channels == 4) {
            levels[3] = (uint8_t)lrintf(saturate(color[3]) * (LEVELS - 1));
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
