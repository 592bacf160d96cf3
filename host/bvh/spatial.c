/* Spatial splits (Stich, Friedrich and Dietrich, "Spatial splits in bounding volume hierarchies",
 * 2009). Only triangles are cut; other primitives go whole to the side of their centre. */
#include "bvh/bins.h"

enum {
    SPATIAL_BINS = 16
};

/* A triangle's corners in rising order along one axis. */
typedef struct sorted_triangle {
    float4 corners[3];
    float places[3];
} sorted_triangle;

static inline sorted_triangle sort_corners(const bvh_input *input, uint32_t triangle, int axis) {
    const uint32_t *indices = input->indices + 3 * (size_t)triangle;
    float a = input->vertices[3 * (size_t)indices[0] + axis];
    float b = input->vertices[3 * (size_t)indices[1] + axis];
    float c = input->vertices[3 * (size_t)indices[2] + axis];
    int ranks[3] = {(a > b) + (a > c), (b >= a) + (b > c), (c >= a) + (c >= b)};
    sorted_triangle sorted;
    sorted.places[ranks[0]] = a, sorted.places[ranks[1]] = b, sorted.places[ranks[2]] = c;
    for (int corner = 0; corner < 3; corner++)
        sorted.corners[ranks[corner]] = triangle_corner(input, triangle, corner);
    return sorted;
}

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

/* Adds the parts that lie in bins `first` to `last - 1`, and returns the rest. */
static bounds add_slices(const bvh_input *input, const reference *item, const float *planes,
                         int axis, int first, int last, bins *filled) {
    sorted_triangle triangle = sort_corners(input, reference_primitive(item), axis);
    bounds parts[2] = {*item, *item};
    for (int bin = first; bin < last; bin++) {
        cut_triangle(&triangle, axis, planes[bin + 1], parts[1], parts);
        filled->boxes[bin][axis] = bounds_join(filled->boxes[bin][axis], parts[0]);
    }
    return parts[1];
}

static void fill_by_extent(const builder *build, const span *part, const grid *slices,
                           bins *filled) {
    float planes[3][SPATIAL_BINS];
    for (int axis = 0; axis < 3; axis++)
        for (int bin = 0; bin < SPATIAL_BINS; bin++)
            planes[axis][bin] = grid_plane(slices, axis, bin);
    for (const reference *item = part->items, *end = item + part->count; item < end; item++) {
        int4 firsts = grid_bins(slices, item->low);
        int4 lasts = grid_bins(slices, item->high);
        if (reference_primitive(item) >= build->input->triangle_count)
            firsts = lasts = grid_bins(slices, 0.5F * reference_center(item));
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            int first = firsts[axis];
            int last = lasts[axis];
            bounds rest = *item;
            if (first < last)
                rest = add_slices(build->input, item, planes[axis], axis, first, last, filled);
            filled->boxes[last][axis] = bounds_join(filled->boxes[last][axis], rest);
            filled->entries[first].axis[axis]++;
            filled->exits[last].axis[axis]++;
        }
    }
}

split find_spatial_split(const builder *build, const span *all, bins *filled) {
    grid slices = grid_over(all->box, SPATIAL_BINS);
    bins_fill(build, all, &slices, fill_by_extent, filled);
    return bins_best_split(build, all, &slices, filled, true);
}

typedef enum destination {
    TO_LEFT,
    TO_RIGHT,
    TO_BOTH
} destination;

/* The paper's unsplitting: a triangle stays whole where growing one side costs less than a second
 * reference does. */
static destination choose_destination(const reference *item, split_sides *sides, bool may_cut) {
    float growth[2];
    float saving[2];
    for (int side = 0; side < 2; side++) {
        float area = bounds_area(sides->boxes[side]);
        float grown = bounds_area(bounds_join(sides->boxes[side], *item));
        growth[side] = (grown - area) * (float)sides->counts[side];
        saving[!side] = area;
    }
    int side = growth[1] - saving[1] < growth[0] - saving[0];
    if (may_cut && growth[side] >= saving[side])
        return TO_BOTH;
    sides->boxes[side] = bounds_join(sides->boxes[side], *item);
    sides->counts[!side] -= sides->counts[!side] > 0;
    return side ? TO_RIGHT : TO_LEFT;
}

/* `item` becomes the left part. Returns the right one. */
static reference cut_reference(const bvh_input *input, reference *item, int axis, float plane) {
    uint32_t primitive = reference_primitive(item);
    sorted_triangle triangle = sort_corners(input, primitive, axis);
    float padding = item->high[3];
    bounds parts[2];
    cut_triangle(&triangle, axis, plane, *item, parts);
    *item = reference_make(parts[0], primitive, padding);
    return reference_make(parts[1], primitive, padding);
}

uint32_t partition_by_plane(const builder *build, span *all, const split *chosen,
                            split_sides sides) {
    int axis = chosen->axis;
    float plane = grid_plane(&chosen->slices, axis, chosen->bin);
    reference *items = all->items;
    uint32_t left_count = 0;
    for (uint32_t i = 0, count = all->count; i < count; i++) {
        reference item = items[i];
        float low = items[i].low[axis];
        float high = items[i].high[axis];
        destination goes = low + high < 2 * plane ? TO_LEFT : TO_RIGHT;
        if ((low < plane) & (high > plane) &&
            reference_primitive(&item) < build->input->triangle_count)
            goes = choose_destination(&item, &sides, all->spare > 0);
        if (goes == TO_BOTH) {
            items[all->count++] = cut_reference(build->input, &item, axis, plane);
            all->spare--;
        }
        items[i] = items[left_count];
        items[left_count] = item;
        left_count += goes != TO_RIGHT;
    }
    return left_count;
}
