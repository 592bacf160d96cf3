/* Spatial splits (Stich, Friedrich and Dietrich, "Spatial splits in bounding volume hierarchies",
 * 2009). Primitives that have no splitter go whole to the side of their centre. */
#include "bvh/bins.h"

enum {
    SPATIAL_BINS = 16
};

static void fill_by_extent(const builder *build, const span *part, const grid *slices,
                           bins *filled) {
    float planes[3][SPATIAL_BINS];
    for (int axis = 0; axis < 3; axis++)
        for (int bin = 0; bin < SPATIAL_BINS; bin++)
            planes[axis][bin] = grid_plane(slices, axis, bin);
    for (const reference *item = part->items, *end = item + part->count; item < end; item++) {
        int4 firsts = grid_bins(slices, item->low);
        int4 lasts = grid_bins(slices, item->high);
        bvh_splitter *split = reference_group(build->input, item)->split;
        if (!split)
            firsts = lasts = grid_bins(slices, 0.5F * reference_center(item));
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            int first = firsts[axis];
            int last = lasts[axis];
            bounds pieces[SPATIAL_BINS];
            pieces[0] = *item;
            if (split && first < last)
                split(build->input->user, reference_primitive(item), *item, axis,
                      &planes[axis][first + 1], last - first, pieces);
            for (int bin = first; bin <= last; bin++)
                filled->boxes[bin][axis] =
                    bounds_join(filled->boxes[bin][axis], pieces[bin - first]);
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

/* The paper's unsplitting: a primitive stays whole where growing one side costs less than a second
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
    float padding = item->high[3];
    bounds parts[2];
    reference_group(input, item)->split(input->user, primitive, *item, axis, &plane, 1, parts);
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
        if ((low < plane) & (high > plane) && reference_group(build->input, &item)->split)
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
