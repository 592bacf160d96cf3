#include "base/memory.h"
#include "base/vector.h"
#include "flatten/kinds.h"

static double area(const float numbers[MOST_NUMBERS]) {
    double length = vec3_length(vec3_sub(vec3_from_floats(numbers + 3), vec3_from_floats(numbers)));
    return 2 * M_PI * numbers[6] * (length + 2.0 * numbers[6]);
}

/* The box of the part within `limits`, whose core lies within a radius of them. */
static bounds clip(float4 start, float4 end, float radius, bounds limits) {
    float reach =
        radius + BVH_PADDING * bounds_largest_coordinate(bounds_grow((bounds){start, start}, end));
    float4 axis = end - start;
    float4 a = (limits.low - reach - start) / axis, b = (limits.high + reach - start) / axis;
    float first = 0, last = 1;
    for (int k = 0; k < 3; k++)
        if (axis[k] != 0) {
            first = fmaxf(first, fminf(a[k], b[k]));
            last = fminf(last, fmaxf(a[k], b[k]));
        }
    float4 point = start + fminf(first, 1) * axis;
    bounds core = bounds_grow((bounds){point, point}, last > first ? start + last * axis : point);
    return bounds_clamp((bounds){core.low - radius, core.high + radius}, limits);
}

static void split(const void *list, uint32_t primitive, bounds limits, int axis,
                  const float *planes, int count, bounds *slices) {
    float4 start = float4_load(primitive_row(list, primitive, 0));
    float4 end = float4_load(primitive_row(list, primitive, 1));
    bounds slab = limits;
    for (int i = 0; i <= count; i++) {
        slab.high[axis] = i < count ? fminf(fmaxf(planes[i], slab.low[axis]), limits.high[axis])
                                    : limits.high[axis];
        slices[i] = clip(start, end, *primitive_row(list, primitive, 2), slab);
        /* The builder keeps the last lane for itself. */
        slices[i].low[3] = limits.low[3], slices[i].high[3] = limits.high[3];
        slab.low[axis] = slab.high[axis];
    }
}

/* Slices shrink while the axis crosses the second longest side of their boxes in two diameters. */
static uint32_t useful_slices(const void *list, uint32_t primitive) {
    float4 axis = float4_load(primitive_row(list, primitive, 1)) -
                  float4_load(primitive_row(list, primitive, 0));
    float4 size = float4_max(axis, -axis);
    float second = MAX(MIN(size[0], size[1]), MIN(MAX(size[0], size[1]), size[2]));
    return (uint32_t)fminf(second / (4 * *primitive_row(list, primitive, 2)), UINT16_MAX);
}

const primitive_kind capsule_kind = {area, split, useful_slices};
