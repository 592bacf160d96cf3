/* Boxes held in two vectors of four floats. */
#ifndef PHOTIC_BVH_BOUNDS_H
#define PHOTIC_BVH_BOUNDS_H

#include <math.h>
#include <stdint.h>
#include <string.h>
#ifdef __SSE2__
#include <xmmintrin.h>
#endif

typedef struct bvh_box {
    float low[3], high[3];
} bvh_box;

typedef float float4 __attribute__((vector_size(16)));
typedef int32_t int4 __attribute__((vector_size(16)));

static inline float4 float4_all(float value) {
    return (float4){value, value, value, value};
}

static inline float4 float4_load(const float *values) {
    float4 v;
    memcpy(&v, values, sizeof v);
    return v;
}

static inline float4 float4_select(int4 mask, float4 yes, float4 no) {
    return (float4)((mask & (int4)yes) | (~mask & (int4)no));
}

/* The minimum and maximum are `b` where either argument is not a number. */
static inline float4 float4_min(float4 a, float4 b) {
#ifdef __SSE2__
    return _mm_min_ps(a, b);
#else
    return float4_select(a < b, a, b);
#endif
}

static inline float4 float4_max(float4 a, float4 b) {
#ifdef __SSE2__
    return _mm_max_ps(a, b);
#else
    return float4_select(a > b, a, b);
#endif
}

static inline float4 float4_clamp(float4 v, float4 low, float4 high) {
    return float4_min(float4_max(v, low), high);
}

/* Of the first three lanes. */
static inline void float4_transpose(float4 a, float4 b, float4 c, float4 d, float4 columns[3]) {
    float4 first = __builtin_shufflevector(a, b, 0, 4, 1, 5);
    float4 second = __builtin_shufflevector(c, d, 0, 4, 1, 5);
    columns[0] = __builtin_shufflevector(first, second, 0, 1, 4, 5);
    columns[1] = __builtin_shufflevector(first, second, 2, 3, 6, 7);
    columns[2] = __builtin_shufflevector(__builtin_shufflevector(a, b, 2, 6, 3, 7),
                                         __builtin_shufflevector(c, d, 2, 6, 3, 7), 0, 1, 4, 5);
}

/* Lanes 0 to 2 are the axes. Lane 3 is carried along for the owner's use. */
typedef struct bounds {
    float4 low, high;
} bounds;

static inline bounds bounds_empty(void) {
    return (bounds){float4_all(INFINITY), float4_all(-INFINITY)};
}

static inline bounds bounds_from_box(const bvh_box *box) {
    return (bounds){{box->low[0], box->low[1], box->low[2]},
                    {box->high[0], box->high[1], box->high[2]}};
}

static inline bvh_box bounds_to_box(bounds box) {
    return (bvh_box){{box.low[0], box.low[1], box.low[2]}, {box.high[0], box.high[1], box.high[2]}};
}

static inline bounds bounds_join(bounds a, bounds b) {
    return (bounds){float4_min(a.low, b.low), float4_max(a.high, b.high)};
}

static inline bounds bounds_grow(bounds box, float4 point) {
    return bounds_join(box, (bounds){point, point});
}

/* The part of `box` inside `limits`: flat, rather than inverted, where they do not meet. */
static inline bounds bounds_clamp(bounds box, bounds limits) {
    return (bounds){float4_clamp(box.low, limits.low, limits.high),
                    float4_clamp(box.high, limits.low, limits.high)};
}

/* Half the surface area, which is in proportion to the chance that a ray meets the box. */
static inline float bounds_area(bounds box) {
    float4 size = box.high - box.low;
    return size[0] * (size[1] + size[2]) + size[1] * size[2];
}

static inline float4 areas_of_sizes(float4 a, float4 b, float4 c, float4 d) {
    float4 axes[3];
    float4_transpose(a, b, c, d, axes);
    return axes[0] * (axes[1] + axes[2]) + axes[1] * axes[2];
}

/* The areas of three boxes, in lanes 0 to 2. */
static inline float4 bounds_areas(const bounds boxes[3]) {
    float4 last = boxes[2].high - boxes[2].low;
    return areas_of_sizes(boxes[0].high - boxes[0].low, boxes[1].high - boxes[1].low, last, last);
}

static inline float4 bounds_four_areas(const bounds boxes[4]) {
    return areas_of_sizes(boxes[0].high - boxes[0].low, boxes[1].high - boxes[1].low,
                          boxes[2].high - boxes[2].low, boxes[3].high - boxes[3].low);
}

static inline int bounds_longest_axis(bounds box) {
    float4 size = box.high - box.low;
    int axis = size[1] > size[0];
    return size[2] > size[axis] ? 2 : axis;
}

static inline float bounds_largest_coordinate(bounds box) {
    float4 reach = float4_max(-box.low, box.high);
    reach = float4_max(reach, __builtin_shufflevector(reach, reach, 1, 2, 0, 3));
    return float4_max(reach, __builtin_shufflevector(reach, reach, 1, 2, 0, 3))[0];
}

#endif
