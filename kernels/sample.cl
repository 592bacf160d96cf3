/* Random numbers, and their warps onto discs, hemispheres and tables. */
#include "layout.h"
#include "math.cl"

#define DEFINE_BIT_TRICKS(type)                                                                    \
    INLINE type mix_##type(type x) {                                                               \
        x = (x ^ x >> 16) * 0x7feb352dU;                                                           \
        x = (x ^ x >> 15) * 0x846ca68bU;                                                           \
        return x ^ x >> 16;                                                                        \
    }                                                                                              \
                                                                                                   \
    INLINE type reverse_##type(type x) {                                                           \
        x = (x & 0x55555555U) << 1 | (x >> 1 & 0x55555555U);                                       \
        x = (x & 0x33333333U) << 2 | (x >> 2 & 0x33333333U);                                       \
        x = (x & 0x0F0F0F0FU) << 4 | (x >> 4 & 0x0F0F0F0FU);                                       \
        x = (x & 0x00FF00FFU) << 8 | (x >> 8 & 0x00FF00FFU);                                       \
        return x << 16 | x >> 16;                                                                  \
    }                                                                                              \
                                                                                                   \
    /* Sobol's second dimension with its bits reversed: Pascal's triangle modulo 2. */             \
    INLINE type pascal_##type(type x) {                                                            \
        x ^= x >> 1 & 0x55555555U;                                                                 \
        x ^= x >> 2 & 0x33333333U;                                                                 \
        x ^= x >> 4 & 0x0F0F0F0FU;                                                                 \
        x ^= x >> 8 & 0x00FF00FFU;                                                                 \
        return x ^ x >> 16;                                                                        \
    }                                                                                              \
                                                                                                   \
    /* Each bit changes by a hash of the bits below it (Laine and Karras, 2011). */                \
    INLINE type scramble_##type(type x, type seed) {                                               \
        x += seed;                                                                                 \
        x ^= x * 0x6c50b47cU;                                                                      \
        x ^= x * 0xb82f1e52U;                                                                      \
        x ^= x * 0xc7afe638U;                                                                      \
        return x ^ x * 0x8d22f6e6U;                                                                \
    }

DEFINE_BIT_TRICKS(uint)
DEFINE_BIT_TRICKS(uint8)

/* The numbers of one sample of one pixel. */
typedef struct sampler {
    uint key, reversed_index;
} sampler;

INLINE sampler sampler_for(uint2 pixel, uint sample, uint seed) {
    sampler random = {mix_uint((pixel.y << 16 | pixel.x) ^ mix_uint(seed + 1)) + seed,
                      reverse_uint(sample)};
    return random;
}

/* Four independent points of the unit square, as 32-bit fractions: s01, s23, s45 and s67. Over a
 * pixel's samples each is a shuffled, Owen-scrambled Sobol sequence (Burley, "Practical Hash-based
 * Owen Scrambling", 2020). Each `step` gives another four. */
INLINE uint8 draw_bits(sampler random, uint step) {
    uint8 seeds = mix_uint8(random.key + ((uint8)(0, 1, 2, 3, 4, 5, 6, 7) + 8 * step) * 0x9e3779b9U);
    uint8 shuffle_seeds = (seeds.s00224466 >> 16 | seeds.s00224466 << 16) ^ seeds.s11335577;
    uint8 index = reverse_uint8(scramble_uint8(random.reversed_index, shuffle_seeds));
    index.odd = pascal_uint8(index).odd;
    return reverse_uint8(scramble_uint8(index, seeds));
}

/* Below 1. */
#define FRACTION(type, bits) (convert_##type(bits >> 8) * 0x1p-24f)

/* phong's fixed pattern: see docs/shading.md. */
INLINE float2 pattern_point(uint sample) {
    uint2 bits = (uint2)(reverse_uint(sample), reverse_uint(pascal_uint(sample)));
    bits ^= (bits >> 31) * 0x7FFFFFFFU;
    bits ^= (uint2)(0x20000000U, 0x60000000U);
    return convert_float2(bits) * 0x1p-32f;
}

/* The point at `turn` (0 to 1) of the way round the unit circle from (-1, 0), by Taylor series of
 * the half angle: several times quicker on a CPU than the built-in functions. */
INLINE float2 circle_point(float turn) {
    float x = M_PI_F * (turn - 0.5f), x2 = x * x;
    float2 sum = (float2)(-1.0f / 479001600, 1.0f / 6227020800.0f);
    sum = -sum * x2 - (float2)(1.0f / 3628800, 1.0f / 39916800);
    sum = sum * x2 + (float2)(1.0f / 40320, 1.0f / 362880);
    sum = sum * x2 - (float2)(1.0f / 720, 1.0f / 5040);
    sum = sum * x2 + (float2)(1.0f / 24, 1.0f / 120);
    sum = sum * x2 - (float2)(1.0f / 2, 1.0f / 6);
    sum = sum * x2 + 1.0f;
    float cosine = sum.x, sine = sum.y * x;
    return (float2)(cosine * cosine - sine * sine, 2.0f * sine * cosine);
}

INLINE float2 disc_point(float2 u) {
    return sqrt(u.x) * circle_point(u.y);
}

/* With density cosine / pi about `normal`. */
INLINE float3 cosine_direction(float3 normal, float2 u) {
    return from_frame(frame_about(normal), (float3)(disc_point(u), sqrt(1.0f - u.x)));
}

/* The weights of corners 1 and 2 at a uniform point of a triangle. */
INLINE float2 triangle_point(float2 u) {
    float root = sqrt(u.x);
    return (float2)(root * (1.0f - u.y), root * u.y);
}

INLINE float choice_chance(const __global uint *table, uint index) {
    return (table[index + 2] - table[index + 1]) * (1.0f / CHOICE_TOTAL);
}

/* The first word after a choice table. */
INLINE const __global uint *choice_end(const __global uint *table) {
    return table + table[0] + 2;
}

/* Picks an entry with `ticket`, which is below CHOICE_TOTAL. `leftover` comes in as any uniform
 * number, and goes out as one that keeps the tickets' even spread. */
INLINE uint choose(const __global uint *table, uint ticket, float *leftover) {
    const __global uint *totals = table + 1;
    uint index = 0;
    for (uint count = table[0]; count > 1;) {
        uint lower = count / 2;
        index += totals[index + lower] <= ticket ? lower : 0;
        count -= lower;
    }
    float share = ((ticket - totals[index]) + *leftover) / (totals[index + 1] - totals[index]);
    *leftover = lesser(share, 1.0f - ROUNDING);
    return index;
}

INLINE uint ticket_from(uint bits) {
    return bits >> (32 - CHOICE_BITS);
}
