/* Morton's curve through a box. Points that are near on the curve are near in space. */
#ifndef PHOTIC_BVH_CURVE_H
#define PHOTIC_BVH_CURVE_H

#include "bvh/builder.h"

enum {
    CURVE_BITS = 24
};

/* Its cells are cubes. A point outside the box counts as the nearest one inside. */
typedef struct curve {
    float4 origin, scale;
} curve;

static inline curve curve_through(bounds box) {
    const float narrowest = 1e-30F;
    int axis = bounds_longest_axis(box);
    float side = fmaxf(box.high[axis] - box.low[axis], narrowest);
    return (curve){box.low, float4_all((1 << CURVE_BITS / 3) / side)};
}

static inline int4 spread_cells(float4 places) {
    float4 last = float4_all((1 << CURVE_BITS / 3) - 1);
    int4 cells = __builtin_convertvector(float4_clamp(places, float4_all(0), last), int4);
    cells = (cells | cells << 8) & 0xF00F;
    cells = (cells | cells << 4) & 0xC30C3;
    return (cells | cells << 2) & 0x249249;
}

/* Where the boxes' centres lie. Both arrays are used up to a multiple of four. */
static inline void curve_places(curve along, const bounds *boxes, uint32_t count, int32_t *places) {
    for (uint32_t i = 0; i < count; i += 4) {
        float4 points[4], axes[3];
#pragma GCC unroll 4
        for (uint32_t k = 0; k < 4; k++)
            points[k] = (reference_center(&boxes[i + k]) - along.origin) * along.scale;
        float4_transpose(points[0], points[1], points[2], points[3], axes);
        int4 four = spread_cells(axes[0]) | spread_cells(axes[1]) << 1 | spread_cells(axes[2]) << 2;
        memcpy(places + i, &four, sizeof four);
    }
}

static inline bounds centers_of(const bounds *boxes, uint32_t count) {
    bounds centers = bounds_empty();
    for (uint32_t i = 0; i < count; i++)
        centers = bounds_grow(centers, reference_center(&boxes[i]));
    return centers;
}

#endif
