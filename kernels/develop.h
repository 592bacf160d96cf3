/* From a pixel's sums to its mean, and from there to its bytes. Valid as C and as OpenCL C, and
 * both give the same bits, so that it does not matter where a film is developed. */
#ifndef PHOTIC_KERNELS_DEVELOP_H
#define PHOTIC_KERNELS_DEVELOP_H

#ifdef __OPENCL_C_VERSION__
#pragma OPENCL FP_CONTRACT OFF
#define TABLE_MEMORY __global

/* OpenCL's division may be 2.5 units in the last place off. Its remainder rounds it as C does. */
static inline float quotient(float a, float b) {
    float rough = a / b, refined = rough + fma(-rough, b, a) / b;
    return isnan(refined) ? rough : refined;
}

#define nearest_integer(x) convert_uint_rte(x)
#define magnitude_of fabs
#define with_sign_of copysign
#define bits_of(x) as_int(x)
#else
#include <float.h>
#include <math.h>

#define TABLE_MEMORY
#define quotient(a, b) ((a) / (b))
#define nearest_integer(x) ((unsigned)lrintf(x))
#define magnitude_of fabsf
#define with_sign_of copysignf

static inline int bits_of(float x) {
    union {
        float number;
        int bits;
    } both = {x};
    return both.bits;
}
#endif

#define LEAST(a, b) ((a) < (b) ? (a) : (b))
#define MOST(a, b) ((a) > (b) ? (a) : (b))

/* Always finite: 0 for a NaN. */
static inline float mean_of(float sum, float samples) {
    float mean = quotient(sum, samples);
    float size = magnitude_of(mean);
    float overflow = size > FLT_MAX ? with_sign_of(FLT_MAX, mean) : 0;
    return size <= FLT_MAX ? mean : overflow;
}

#define WHITE_LEVEL 255

/* A curve's table rounds exactly as its formula does, with one look-up. Positive floats sort as
 * their bits do. A bucket is the floats that share their top 16 bits, and neither curve has two
 * steps in one. Its entry is its first level in the top half, over the amount that makes the low
 * bits carry into it from the bucket's step on. Every value below 2^-13 is black. */
#define BUCKET_SHIFT 16
#define BLACK_BITS 0x39000000
#define WHITE_BITS 0x3f800000
#define CURVE_BUCKETS (((WHITE_BITS - BLACK_BITS) >> BUCKET_SHIFT) + 1)

typedef struct tone_record {
    float gain;
    unsigned is_neutral;
    unsigned curve[CURVE_BUCKETS];
} tone_record;

static inline unsigned char level_of(const TABLE_MEMORY tone_record *tone, float value) {
    int bits = MOST(bits_of(value), BLACK_BITS);
    unsigned offset = (unsigned)(LEAST(bits, WHITE_BITS) - BLACK_BITS);
    return (unsigned char)((tone->curve[offset >> BUCKET_SHIFT] + (offset & 0xFFFF)) >>
                           BUCKET_SHIFT);
}

/* Khronos PBR Neutral (2024): keeps base colours as they are and rolls highlights off to white. */
static inline void compress_highlights(float rgb[3]) {
    const float fresnel = 0.04F, start = 0.8F - fresnel, desaturation = 0.15F, brightest = 1e30F;
    float least = LEAST(rgb[0], LEAST(rgb[1], rgb[2]));
    float offset = least < 2 * fresnel ? least - quotient(least * least, 4 * fresnel) : fresnel;
    for (int c = 0; c < 3; c++)
        rgb[c] = LEAST(rgb[c] - offset, brightest);
    float peak = MOST(rgb[0], MOST(rgb[1], rgb[2]));
    if (peak <= start)
        return;
    float new_peak = 1 - quotient((1 - start) * (1 - start), peak + 1 - 2 * start);
    float kept = quotient(1, desaturation * (peak - new_peak) + 1);
    for (int c = 0; c < 3; c++)
        rgb[c] = rgb[c] * quotient(new_peak, peak) * kept + new_peak * (1 - kept);
}

/* `color` is premultiplied. With four channels, the levels have straight alpha. */
static inline void tone_map_pixel(const TABLE_MEMORY tone_record *tone, const float color[4],
                                  unsigned channels, unsigned char *levels) {
    float scale = tone->gain;
    if (channels == 4) {
        levels[3] =
            (unsigned char)(color[3] > 0 ? nearest_integer(LEAST(color[3], 1) * WHITE_LEVEL) : 0);
        scale = color[3] > 0 ? quotient(scale, color[3]) : 0;
    }
    float rgb[3] = {color[0] * scale, color[1] * scale, color[2] * scale};
    if (tone->is_neutral)
        compress_highlights(rgb);
    levels[0] = level_of(tone, rgb[0]);
    levels[1] = level_of(tone, rgb[1]);
    levels[2] = level_of(tone, rgb[2]);
}

#endif
