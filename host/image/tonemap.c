#include "image/tonemap.h"

#include "base/memory.h"
#include "image/image.h"

/* The bits of the least float that rounds to more than `level`. */
static int32_t step_after(uint32_t level, bool srgb) {
    double halfway = (level + 0.5) / WHITE_LEVEL;
    double exact = srgb ? srgb_to_linear(halfway) : halfway;
    return level < WHITE_LEVEL ? bits_of((float)exact) + ((float)exact < exact) : INT32_MAX;
}

void tonemap_prepare(const photic_settings *settings, tone_record *tone) {
    photic_tonemap curve = settings ? settings->tonemap : PHOTIC_TONEMAP_SRGB;
    tone->gain = settings ? (float)exp2(settings->exposure) : 1;
    tone->is_neutral = curve == PHOTIC_TONEMAP_NEUTRAL;
    bool srgb = curve != PHOTIC_TONEMAP_NONE;
    uint32_t level = 0;
    int32_t step = step_after(level, srgb);
    for (int32_t bucket = 0; bucket < CURVE_BUCKETS; bucket++) {
        int32_t end = BLACK_BITS + ((bucket + 1) << BUCKET_SHIFT);
        tone->curve[bucket] = (level << BUCKET_SHIFT) + (uint32_t)MAX(end - step, 0);
        if (step < end)
            step = step_after(++level, srgb);
    }
}

/* Much of most pictures is a plain backdrop, so a pixel like the last takes its levels. */
static inline void map_row(const tone_record *restrict tone, const float *restrict color,
                           uint8_t *restrict levels, size_t width, unsigned channels) {
    uint64_t last[2] = {0}, bits[2];
    uint8_t mapped[4];
    for (size_t x = 0; x < width; x++) {
        memcpy(bits, color + 4 * x, sizeof bits);
        if (x == 0 || bits[0] != last[0] || bits[1] != last[1])
            tone_map_pixel(tone, color + 4 * x, channels, mapped);
        memcpy(last, bits, sizeof last);
        memcpy(levels + channels * x, mapped, channels);
    }
}

void tonemap(const float *color, const photic_settings *settings, const byte_raster *out) {
    tone_record tone;
    tonemap_prepare(settings, &tone);
    size_t width = out->width;
#pragma omp parallel for schedule(dynamic, 16) num_threads(threads_for_pixels(width * out->height))
    for (size_t y = 0; y < out->height; y++)
        if (out->channels == 4)
            map_row(&tone, color + y * width * 4, out->levels + y * width * 4, width, 4);
        else
            map_row(&tone, color + y * width * 4, out->levels + y * width * 3, width, 3);
}

void picture_levels(const photic_picture *picture, const photic_settings *settings,
                    const byte_raster *out) {
    if (picture->color) {
        tonemap(picture->color, settings, out);
        return;
    }
    size_t pixels = (size_t)out->width * out->height;
    if (out->channels == 4)
        memmove(out->levels, picture->rgba8, 4 * pixels);
    else
        for (size_t i = 0; i < pixels; i++)
            memcpy(out->levels + 3 * i, picture->rgba8 + 4 * i, 3);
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
    if (!picture || !(picture->color || picture->rgba8) || !rgba)
        return FAIL_INPUT(error, "photic_picture_tonemap: an argument is NULL");
    TRY(tonemap_check(settings, error));
    picture_levels(picture, settings, &(byte_raster){picture->width, picture->height, 4, rgba});
    return PHOTIC_OK;
}
