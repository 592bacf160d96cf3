/* Binned search for the cheapest split by the surface area heuristic (Wald, "On fast construction
 * of SAH-based bounding volume hierarchies", 2007). */
#ifndef PHOTIC_BVH_BINS_H
#define PHOTIC_BVH_BINS_H

#include "bvh/builder.h"

enum {
    MAX_BINS = 32
};

/* Equal slices of a box along each axis. */
typedef struct grid {
    float4 origin, scale;
    int count;
} grid;

static inline grid grid_over(bounds box, int count) {
    const float narrowest = 1e-30F;
    float4 size = box.high - box.low;
    float4 scale = float4_all((float)count) / float4_max(size, float4_all(narrowest));
    return (grid){box.low, scale, count};
}

static inline int4 grid_bins(const grid *slices, float4 point) {
    float4 place = (point - slices->origin) * slices->scale;
    float4 last = float4_all((float)(slices->count - 1));
    return __builtin_convertvector(float4_clamp(place, float4_all(0), last), int4);
}

/* Where slice `bin` begins. */
static inline float grid_plane(const grid *slices, int axis, int bin) {
    return slices->origin[axis] + (float)bin / slices->scale[axis];
}

typedef union lanes {
    int4 all;
    int32_t axis[4];
} lanes;

typedef struct bins {
    bounds boxes[MAX_BINS][3];
    /* The references that begin and end in each bin. Only spatial bins count their ends. */
    lanes entries[MAX_BINS], exits[MAX_BINS];
} bins;

typedef struct split {
    float cost; /* area times tests, summed over both sides; infinite when there is no split */
    int axis;
    int bin; /* the first on the right */
    grid slices;
} split;

typedef struct split_sides {
    bounds boxes[2];
    uint32_t counts[2];
} split_sides;

typedef void bin_filler(const builder *build, const span *part, const grid *slices, bins *filled);

/* Clears `filled`, and has `fill` add the whole span to it. */
void bins_fill(const builder *build, const span *all, const grid *slices, bin_filler *fill,
               bins *filled);
split bins_best_split(const builder *build, const span *all, const grid *slices, const bins *filled,
                      bool spatial);
split_sides bins_sides(const bins *filled, const split *chosen, bool spatial);

/* Sorts whole references to either side by their centres. */
split find_object_split(const builder *build, const span *all, int bin_count, bins *filled);

/* Cuts the primitives that cross a plane. `partition_by_plane` lengthens the span into its spare
 * entries, and returns how many references form the left part. */
split find_spatial_split(const builder *build, const span *all, bins *filled);
uint32_t partition_by_plane(const builder *build, span *all, const split *chosen,
                            split_sides sides);

#endif
