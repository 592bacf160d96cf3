/* Random numbers, and their warps onto discs, hemispheres and tables. */
#include "base/frames.cl"
#include "layout.h"

INLINE whole mix_bits(whole x) {
    x = (x ^ x >> 16) * 0x7feb352dU;
    x = (x ^ x >> 15) * 0x846ca68bU;
    return x ^ x >> 16;
}

INLINE whole reverse_bits(whole x) {
    x = (x & 0x55555555U) << 1 | (x >> 1 & 0x55555555U);
    x = (x & 0x33333333U) << 2 | (x >> 2 & 0x33333333U);
    x = (x & 0x0F0F0F0FU) << 4 | (x >> 4 & 0x0F0F0F0FU);
    x = (x & 0x00FF00FFU) << 8 | (x >> 8 & 0x00FF00FFU);
    return x << 16 | x >> 16;
}

/* Sobol's second dimension with its bits reversed: Pascal's triangle modulo 2. */
INLINE whole pascal_bits(whole x) {
    x ^= x >> 1 & 0x55555555U;
    x ^= x >> 2 & 0x33333333U;
    x ^= x >> 4 & 0x0F0F0F0FU;
    x ^= x >> 8 & 0x00FF00FFU;
    return x ^ x >> 16;
}

/* Each bit changes by a hash of the bits below it (Laine and Karras, 2011). */
INLINE whole scramble_bits(whole x, whole seed) {
    x += seed;
    x ^= x * 0x6c50b47cU;
    x ^= x * 0xb82f1e52U;
    x ^= x * 0xc7afe638U;
    return x ^ x * 0x8d22f6e6U;
}

/* The numbers of one sample of one pixel. */
typedef struct sampler {
    whole key, reversed_index;
} sampler;

INLINE sampler sampler_for(whole x, whole y, whole sample, uint seed) {
    sampler random = {mix_bits((y << 16 | x) ^ mix_bits(seed + 1)) + seed, reverse_bits(sample)};
    return random;
}

/* A point of the unit square, as 32-bit fractions. */
typedef struct sample_2d {
    whole x, y;
} sample_2d;

/* What a point is drawn for. The camera's and the floor's are at step 0 only. */
enum {
    FOR_PIXEL,
    FOR_LENS,
    FOR_FLOOR,
    FOR_LIGHT_POINT,
    FOR_DIRECTION,
    FOR_LOBE_AND_ROULETTE,
    FOR_BLENDING,
    PURPOSES
};

/* Over a pixel's samples, each step's and purpose's points are a shuffled, Owen-scrambled Sobol
 * sequence of their own (Burley, "Practical Hash-based Owen Scrambling", 2020). */
SHARED void sobol_2d(const sampler *random, whole step, uint purpose, sample_2d *point) {
    whole first = mix_bits(random->key + (PURPOSES * step + purpose) * 0x9e3779b9U);
    whole second = mix_bits(first + 1);
    whole index =
        reverse_bits(scramble_bits(random->reversed_index, (first >> 16 | first << 16) ^ second));
    point->x = reverse_bits(scramble_bits(index, first));
    point->y = reverse_bits(scramble_bits(pascal_bits(index), second));
}

INLINE sample_2d draw_2d(const sampler *random, whole step, uint purpose) {
    sample_2d point;
    sobol_2d(random, step, purpose, &point);
    return point;
}

/* Below 1. */
INLINE real fraction(whole bits) {
    return to_real(bits >> 8) * 0x1p-24f;
}

INLINE duo fractions(sample_2d point) {
    return duo_of(fraction(point.x), fraction(point.y));
}

/* More random bits, which are not evenly spread. */
INLINE whole spare_bits(sample_2d point) {
    return mix_bits(point.x + point.y);
}

/* phong's fixed pattern: see docs/shading.md. */
INLINE sample_2d pattern_bits(whole sample) {
    whole x = reverse_bits(sample), y = reverse_bits(pascal_bits(sample));
    x ^= (x >> 31) * 0x7FFFFFFFU ^ 0x20000000U;
    y ^= (y >> 31) * 0x7FFFFFFFU ^ 0x60000000U;
    sample_2d point = {x, y};
    return point;
}

INLINE duo pattern_point(whole sample) {
    sample_2d point = pattern_bits(sample);
    return duo_of(to_real(point.x >> 1) * 0x1p-31f, to_real(point.y >> 1) * 0x1p-31f);
}

/* The point at `turn` (0 to 1) of the way round the unit circle from (-1, 0), by Taylor series of
 * the half angle: several times quicker on a CPU than the built-in functions. */
INLINE duo circle_point(real turn) {
    real x = M_PI_F * (turn - 0.5f), cosine = 1.0f, sine = 1.0f;
#pragma unroll
    for (int n = 12; n > 0; n -= 2) {
        cosine = 1.0f - cosine * (x * x * (1.0f / (n * (n - 1))));
        sine = 1.0f - sine * (x * x * (1.0f / (n * (n + 1))));
    }
    sine *= x;
    return duo_of(cosine * cosine - sine * sine, 2.0f * sine * cosine);
}

/* The unit vector at height `z`, `turn` of the way round the z axis. */
INLINE vec sphere_point(real z, real turn) {
    duo around = circle_point(turn);
    real radius = sqrt(at_least(1.0f - z * z, 0.0f));
    return vec_of(radius * around.x, radius * around.y, z);
}

INLINE duo disc_point(duo u) {
    duo around = circle_point(u.y);
    real radius = sqrt(u.x);
    return duo_of(radius * around.x, radius * around.y);
}

/* With density cosine / pi about `normal`. */
INLINE vec cosine_direction(vec normal, duo u) {
    duo across = disc_point(u);
    return from_frame(frame_about(normal), vec_of(across.x, across.y, sqrt(1.0f - u.x)));
}

/* The weights of corners 1 and 2 at a uniform point of a triangle. */
INLINE duo triangle_point(duo u) {
    real root = sqrt(u.x);
    return duo_of(root * (1.0f - u.y), root * u.y);
}

/* Which of some equal cells of 0 to 1 a coordinate is in. */
INLINE whole cell_at(real coordinate, uint cells) {
    return min(to_whole(saturate(coordinate) * (float)cells), (whole)(cells - 1));
}

/* In the functions below, `table` is the offset in `words` of a choice table, in idle lanes too. */

INLINE real choice_chance(const __global uint *words, whole table, whole index) {
    quad totals = words_at(words + 1, table + index);
    return to_real(totals.y - totals.x) * (1.0f / CHOICE_TOTAL);
}

/* The first word after a choice table. */
INLINE whole choice_end(whole table, whole count) {
    return table + count + 2;
}

typedef struct choice {
    whole index;
    real chance, leftover;
} choice;

/* The entry whose tickets are those from `low` up to `high`. */
INLINE choice chosen(whole index, whole low, whole high, whole ticket, real spare) {
    real width = to_real(high - low);
    choice picked = {index, width * (1.0f / CHOICE_TOTAL),
                     at_most((to_real(ticket - low) + spare) / width, 1.0f - ROUNDING)};
    return picked;
}

/* Picks an entry with `ticket`, which is below CHOICE_TOTAL. What is left over, with the uniform
 * number `spare` below its last digit, is uniform and keeps the tickets' even spread. */
SHARED void pick_entry(const __global uint *words, whole table, whole count, whole ticket,
                       real spare, choice *picked) {
    /* Lane by lane, since the searches then overlap better than gathers do. */
    uint places[ROW_WIDTH], counts[ROW_WIDTH], most = 0;
#pragma unroll
    for (int i = 0; i < ROW_WIDTH; i++) {
        places[i] = LANE(uint, table, i), counts[i] = LANE(uint, count, i);
        most = max(most, counts[i]);
    }
    for (; most > 1; most -= most / 2) {
#pragma unroll
        for (int i = 0; i < ROW_WIDTH; i++) {
            uint lower = counts[i] / 2;
            places[i] += lower & -(uint)(words[places[i] + lower + 1] <= LANE(uint, ticket, i));
            counts[i] -= lower;
        }
    }
    whole place;
#pragma unroll
    for (int i = 0; i < ROW_WIDTH; i++)
        LANE(uint, place, i) = places[i];
    quad totals = words_at(words + 1, place);
    *picked = chosen(place - table, totals.x, totals.y, ticket, spare);
}

INLINE choice choose(const __global uint *words, whole table, whole count, whole ticket,
                     real spare) {
    choice picked;
    pick_entry(words, table, count, ticket, spare, &picked);
    return picked;
}

/* The same from indexed tables, which is several times quicker on a CPU. */
INLINE choice choose_indexed(const __global uint *words, whole table, uint count, whole ticket,
                             real spare) {
    whole index = 0, high = CHOICE_TOTAL;
    for (uint level = 4, first = count + 4;; first += level, level *= 4) {
        bool is_last = level >= count;
        quad totals = words_at(words + (is_last ? 1 : first), table + 4 * index);
        truth past_y = totals.y <= ticket, past_z = totals.z <= ticket, past_w = totals.w <= ticket;
        index = 4 * index + index_if(past_y, 1) + index_if(past_z, 1) + index_if(past_w, 1);
        high = past_z ? (past_w ? high : totals.w) : (past_y ? totals.z : totals.y);
        if (is_last)
            return chosen(index,
                          past_z ? (past_w ? totals.w : totals.z) : (past_y ? totals.y : totals.x),
                          high, ticket, spare);
    }
}

INLINE whole ticket_from(whole bits) {
    return bits >> (32 - CHOICE_BITS);
}

/* For the next choice, from what another has left over. `spare` gives the bits that a float lacks.
 */
INLINE whole ticket_after(real leftover, whole spare) {
    return to_whole(leftover * (float)CHOICE_TOTAL) ^ (spare & 15);
}
