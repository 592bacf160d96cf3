#include "base/memory.h"
#include "base/vector.h"
#include "flatten/kinds.h"

static double area(const float numbers[MOST_NUMBERS]) {
    vec3 first = vec3_from_floats(numbers);
    return 0.5 * vec3_length(vec3_cross(vec3_sub(vec3_from_floats(numbers + 3), first),
                                        vec3_sub(vec3_from_floats(numbers + 6), first)));
}

/* A triangle's corners in rising order along one axis. */
typedef struct sorted_triangle {
    float4 corners[3];
    float places[3];
} sorted_triangle;

static inline sorted_triangle sort_corners(const primitive_list *list, uint32_t triangle,
                                           int axis) {
    float a = primitive_row(list, triangle, 0)[axis];
    float b = primitive_row(list, triangle, 1)[axis];
    float c = primitive_row(list, triangle, 2)[axis];
    int ranks[3] = {(a > b) + (a > c), (b >= a) + (b > c), (c >= a) + (c >= b)};
    sorted_triangle sorted;
    sorted.places[ranks[0]] = a, sorted.places[ranks[1]] = b, sorted.places[ranks[2]] = c;
    for (int corner = 0; corner < 3; corner++)
        sorted.corners[ranks[corner]] = float4_load(primitive_row(list, triangle, corner));
    return sorted;
}

/* Off by at most 11 roundings of the largest coordinate. */
static inline float4 edge_crossing(const sorted_triangle *triangle, int from, int to, float plane) {
    float share =
        (plane - triangle->places[from]) / (triangle->places[to] - triangle->places[from]);
    float4 along = float4_clamp(float4_all(share), float4_all(0), float4_all(1));
    return triangle->corners[from] + along * (triangle->corners[to] - triangle->corners[from]);
}

/* The boxes of the triangle's parts on either side of a plane, within `limits`. */
static inline void cut_triangle(const sorted_triangle *triangle, int axis, float plane,
                                bounds limits, bounds parts[2]) {
    int past_middle = plane > triangle->places[1];
    int4 on_axis = (int4){0, 1, 2, 3} == axis;
    float4 a = edge_crossing(triangle, 0, 2, plane);
    float4 b = edge_crossing(triangle, past_middle, past_middle + 1, plane);
    a = float4_select(on_axis, float4_all(plane), a);
    b = float4_select(on_axis, float4_all(plane), b);
    bounds section = bounds_grow((bounds){a, a}, b);
    bounds left = bounds_grow(section, triangle->corners[0]);
    bounds right = bounds_grow(section, triangle->corners[2]);
    parts[0] = bounds_clamp(bounds_grow(left, triangle->corners[past_middle]), limits);
    parts[1] = bounds_clamp(bounds_grow(right, triangle->corners[past_middle + 1]), limits);
}

static void split(const void *list, uint32_t primitive, bounds limits, int axis,
                  const float *planes, int count, bounds *slices) {
    sorted_triangle triangle = sort_corners(list, primitive, axis);
    for (int i = 0; i < count; limits = slices[++i])
        cut_triangle(&triangle, axis, planes[i], limits, slices + i);
}

/* The boxes of slices shrink until they are a few times the triangle's own shadows on the axes. */
static uint32_t useful_slices(const void *list, uint32_t primitive) {
    float4 first = float4_load(primitive_row(list, primitive, 0));
    float4 p = float4_load(primitive_row(list, primitive, 1)) - first;
    float4 q = float4_load(primitive_row(list, primitive, 2)) - first;
    float shadows = fabsf(p[1] * q[2] - p[2] * q[1]) + fabsf(p[2] * q[0] - p[0] * q[2]) +
                    fabsf(p[0] * q[1] - p[1] * q[0]);
    float box = bounds_area(bounds_grow(bounds_grow((bounds){0}, p), q));
    return shadows > 0 ? (uint32_t)MIN(box / (4 * shadows), UINT16_MAX) : 0;
}

const primitive_kind triangle_kind = {area, split, useful_slices};
