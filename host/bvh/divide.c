/* The choice at one node: a leaf, or which split. */
#include "bvh/bins.h"

/* The cost of visiting a node of width 2, in primitive tests. It is low because fewer of a warp's
 * lanes have work in a leaf than at a node. */
static const float node_cost = 0.6F;

/* A leaf of width 8 is divided only if it has this share of the scene's area, which few can, and
 * its two parts would have less than the second share of its own. */
static const float least_divided_block = 1.0F / 64;
static const float block_saving = 0.8F;
/* A pair smaller than this share of the scene's area stays a leaf, which bounds the memory. */
static const float least_divided_pair = 1e-4F;
/* Spatial splits are tried where an object split's sides overlap by these shares of the scene's
 * area and of the node's. Trying more often doubles the time and gives no better trees. */
static const float least_overlap_of_scene = 1e-4F;
static const float least_overlap_of_node = 0.2F;
/* The thinnest overlap has a third of a cube's area, so it must also have this share of the
 * node's depth. */
static const float least_overlap_depth = 0.15F;

enum {
    MOST_SORTED_BY_GROUP = 4 * BVH_LEAF_SIZE
};

static bool fits_one_leaf(const bvh_input *input, const span *all) {
    if (all->count > BVH_LEAF_SIZE)
        return false;
    const bvh_group *group = reference_group(input, all->items);
    for (uint32_t i = 1; i < all->count; i++)
        if (reference_group(input, &all->items[i]) != group)
            return false;
    return !group->is_solitary;
}

/* True where only halving from here on keeps the tree within its depth. */
static bool must_halve(const span *all) {
    uint32_t halvings = 32 - (uint32_t)__builtin_clz(all->count + all->spare - 1);
    return all->depth + halvings >= BVH_MAX_DEPTH;
}

static int bin_count(bvh_effort effort, uint32_t count) {
    return (int)MIN(MAX_BINS, effort == BVH_THOROUGH ? 4 + count / 4 : 4 + count / 16);
}

static bool sides_overlap(const span *all, const split_sides *sides, int axis) {
    const bounds *boxes = sides->boxes;
    bounds both = {float4_max(boxes[0].low, boxes[1].low),
                   float4_min(boxes[0].high, boxes[1].high)};
    int4 apart = both.low > both.high;
    float area = apart[0] | apart[1] | apart[2] ? 0 : bounds_area(both);
    return area > least_overlap_of_scene * all->scene_area &&
           area > least_overlap_of_node * bounds_area(all->box) &&
           (both.high - both.low)[axis] >
               least_overlap_depth * (all->box.high - all->box.low)[axis];
}

/* Returns the left part's length, or 0 if no spatial split beats `object`. */
static uint32_t try_spatial_split(const builder *build, span *all, const split *object,
                                  bins *filled) {
    if (object->cost < INFINITY) {
        split_sides sides = bins_sides(filled, object, false);
        if (!sides_overlap(all, &sides, object->axis))
            return 0;
    }
    split spatial = find_spatial_split(build, all, filled);
    if (!(spatial.cost < object->cost))
        return 0;
    return partition_by_plane(build, all, &spatial, bins_sides(filled, &spatial, true));
}

static uint32_t apply_object_split(const builder *build, const span *all, const split *object) {
    if (!(object->cost < INFINITY))
        return 0;
    float threshold = grid_plane(&object->slices, object->axis, object->bin);
    return partition_by_center(build, all, object->axis, threshold);
}

static bool divides(const span *all, uint32_t left) {
    return left > 0 && left < all->count;
}

/* Returns the left part's length, or 0 if no split costs less than `cost_as_leaf`. */
static uint32_t partition_by_cost(const builder *build, span *all, float cost_as_leaf) {
    bins filled;
    split object =
        find_object_split(build, all, bin_count(build->input->effort, all->count), &filled);
    if (cost_as_leaf < INFINITY && object.cost >= cost_as_leaf)
        return 0;
    uint32_t left = all->spare > 0 ? try_spatial_split(build, all, &object, &filled) : 0;
    if (!divides(all, left))
        left = apply_object_split(build, all, &object);
    return divides(all, left) ? left : partition_in_half(all);
}

/* Returns the left part's length, or 0 for a leaf. */
static uint32_t partition(const builder *build, span *all) {
    bool may_end = fits_one_leaf(build->input, all);
    float area = bounds_area(all->box);
    bool is_wide = build->leaf_shift > 0;
    bool is_speck = area <= least_divided_pair * all->scene_area &&
                    reference_group(build->input, all->items)->saves_memory;
    bool is_settled = is_wide ? area <= least_divided_block * all->scene_area : is_speck;
    if (all->count == 1 || (may_end && is_settled))
        return 0;
    if (must_halve(all))
        return may_end ? 0 : partition_in_half(all);

    /* Where kinds mingle, as atoms and bonds do, no plane parts them before leaves of one. */
    if (build->has_mixed_leaves && all->count <= MOST_SORTED_BY_GROUP &&
        area <= least_divided_block * all->scene_area) {
        uint32_t left = partition_by_group(build->input, all);
        if (divides(all, left))
            return left;
    }

    float tests = is_wide ? block_saving : (float)all->count - node_cost;
    float cost_as_leaf = may_end ? area * tests : INFINITY;
    if (all->count == 2)
        return !may_end || (area > least_divided_pair * all->scene_area &&
                            bounds_area(all->items[0]) + bounds_area(all->items[1]) < cost_as_leaf);
    return partition_by_cost(build, all, cost_as_leaf);
}

/* Gives each part a share of the spare entries, moving the right part to make room. */
static void share_spare_entries(const span *all, span parts[2]) {
    float weights[2];
    for (int side = 0; side < 2; side++)
        weights[side] = sqrtf((float)parts[side].count * bounds_area(parts[side].box));
    double share = weights[0] / (weights[0] + weights[1]);
    parts[0].spare = share >= 0 && share <= 1 ? (uint32_t)(share * all->spare) : 0;
    parts[1].spare = all->spare - parts[0].spare;
    reference *right = parts[1].items;
    uint32_t moved = MIN(parts[0].spare, parts[1].count);
    memcpy(right + MAX(parts[0].spare, parts[1].count), right, moved * sizeof *right);
    parts[1].items += parts[0].spare;
}

bool span_divide(const builder *build, span *all, span parts[2]) {
    if (all->count > BVH_LEAF_SIZE)
        span_drop_repeats(build, all);
    uint32_t left = partition(build, all);
    if (left == 0)
        return false;
    for (int side = 0; side < 2; side++) {
        parts[side].items = side ? all->items + left : all->items;
        parts[side].count = side ? all->count - left : left;
        parts[side].spare = 0;
        parts[side].depth = all->depth + 1;
        span_measure(build, &parts[side]);
        bool holds_half = parts[side].count > build->root_count / 2;
        parts[side].scene_area = holds_half ? bounds_area(parts[side].box) : all->scene_area;
    }
    if (all->spare > 0)
        share_spare_entries(all, parts);
    return true;
}
