#include "flatten/planted.h"

/* A tree is spoiled when rays cost this many times what they did, or when its typical box has
 * doubled in area. The second measure still speaks when one stray has made the root huge. */
static const double SPOILED_COST = 1.4, SPOILED_LOG_AREA = 1;

/* A tree that lasted fewer refits than this does not repay a careful build. */
enum {
    LASTING_REFITS = 32,
    WORTH_REBUILDING = 256 /* coincident primitives, such as a pool of idle particles */
};

static void forget_order(planted_tree *planted) {
    free(planted->order);
    planted->order = NULL;
}

void planted_release(planted_tree *planted) {
    forget_order(planted);
    if (planted->host)
        tree_release(planted->host);
    free(planted->host);
    planted->host = NULL;
}

photic_status planted_create(planted_tree *planted, const tree_layout *layout,
                             const leaf_shape *shapes, size_t count, size_t instance_count,
                             bool will_refit, photic_error *error) {
    planted_release(planted);
    planted->will_refit = will_refit;
    planted->host = memory_allocate(1, sizeof *planted->host);
    return planted->host ? tree_create(planted->host, layout, shapes, count, instance_count,
                                       will_refit, error)
                         : FAIL_MEMORY(error);
}

static void take_outline(planted_tree *planted) {
    const bvh_node *root = planted->host->built.nodes;
    const bvh_node *nodes = root->is_leaf ? root : root + root->first;
    planted->box = root->box;
    planted->outline_count = root->is_leaf ? 1 : root->count;
    for (uint32_t i = 0; i < planted->outline_count; i++) {
        bounds box = bounds_from_box(&nodes[i].box);
        planted->centers[i] = 0.5F * (box.low + box.high);
        planted->half_sizes[i] = 0.5F * (box.high - box.low);
    }
}

photic_status planted_build(planted_tree *planted, bvh_effort effort, photic_error *error) {
    /* What coincides now may part later, and then only a new build finds it a place. */
    if (planted->will_refit)
        planted->host->input.least_crowd =
            planted->host->member_count ? WORTH_REBUILDING : UINT32_MAX;
    /* A refit would undo spatial splits and slices, and keep their cost. */
    if (planted->will_refit)
        planted->host->input.groups[KIND_TRIANGLE].useful_slices = NULL;
    TRY(tree_build(planted->host, planted->will_refit ? MIN(effort, BVH_MEDIUM) : effort, error));
    forget_order(planted);
    planted->is_planted = false;
    planted->lacks_repeats = planted->host->built.lacks_repeats;
    planted->refits = 0;
    if (planted->will_refit)
        planted->when_built = tree_rate(planted->host);
    take_outline(planted);
    return PHOTIC_OK;
}

photic_status planted_refit(planted_tree *planted, tree_ground ground, photic_error *error) {
    if (planted->lacks_repeats)
        return planted_build(planted, BVH_QUICK, error);
    if (!planted->order && !(planted->order = refit_plan_create(planted->host)))
        return FAIL_MEMORY(error);
    tree_quality now =
        tree_refit(planted->host, planted->order, ground.nodes->bytes, ground.leaves->bytes);
    if (now.cost > SPOILED_COST * planted->when_built.cost ||
        now.log_area > SPOILED_LOG_AREA + planted->when_built.log_area)
        return planted_build(planted, planted->refits < LASTING_REFITS ? BVH_QUICK : BVH_MEDIUM,
                             error);
    planted->refits++;
    take_outline(planted);
    return PHOTIC_OK;
}

static photic_status uproot(planted_tree *planted, tree_ground ground, photic_error *error) {
    TRY(buffer_give_back(ground.nodes, &planted->nodes, error));
    return buffer_give_back(ground.leaves, &planted->leaves, error);
}

photic_status planted_remove(planted_tree *planted, tree_ground ground, photic_error *error) {
    TRY(uproot(planted, ground, error));
    planted_release(planted);
    *planted = (planted_tree){0};
    return PHOTIC_OK;
}

/* Until then, its ranges start at 0 and only give its size. */
static photic_status plant(planted_tree *planted, tree_ground ground, photic_error *error) {
    TRY(buffer_take(ground.nodes, planted->nodes.end, &planted->nodes, error));
    TRY(buffer_take(ground.leaves, planted->leaves.end, &planted->leaves, error));
    tree_room start = {planted->nodes.start / ground.layout->node_size,
                       planted->leaves.start / LEAF_ROW_BYTES};
    TRY(tree_room_check((tree_room){planted->nodes.end / ground.layout->node_size,
                                    planted->leaves.end / LEAF_ROW_BYTES},
                        error));
    tree_place(planted->host, start);
    tree_pack(planted->host, ground.nodes->bytes, ground.leaves->bytes);
    planted->root = planted->host->children[0];
    planted->is_planted = true;
    if (!planted->will_refit)
        planted_release(planted);
    return PHOTIC_OK;
}

photic_status plant_trees(planted_tree *const *trees, size_t count, tree_ground ground,
                          photic_error *error) {
    size_t empty_leaf = tree_room_start().leaf_rows * LEAF_ROW_BYTES;
    size_t node_bytes = 0, leaf_bytes = empty_leaf;
    for (size_t i = 0; i < count; i++) {
        TRY(uproot(trees[i], ground, error));
        tree_room size = tree_measure(trees[i]->host);
        node_bytes += trees[i]->nodes.end = size.nodes * ground.layout->node_size;
        leaf_bytes += trees[i]->leaves.end = size.leaf_rows * LEAF_ROW_BYTES;
    }
    TRY(tree_room_check(
        (tree_room){node_bytes / ground.layout->node_size, leaf_bytes / LEAF_ROW_BYTES}, error));
    TRY(buffer_reserve(ground.nodes, node_bytes, error));
    TRY(buffer_reserve(ground.leaves, leaf_bytes, error));
    if (ground.leaves->size == 0) {
        TRY(buffer_take(ground.leaves, empty_leaf, &(byte_range){0}, error));
        pack_empty_leaf(ground.leaves->bytes);
    }
    for (size_t i = 0; i < count; i++)
        TRY(plant(trees[i], ground, error));
    return PHOTIC_OK;
}

bvh_box planted_box_under(const planted_tree *planted, const placement_record *placement) {
    const float(*m)[4] = placement->to_world;
    float4 columns[4], sizes[3];
    for (int i = 0; i < 4; i++)
        columns[i] = (float4){m[0][i], m[1][i], m[2][i]};
    for (int i = 0; i < 3; i++)
        sizes[i] = float4_max(columns[i], -columns[i]);
    bounds whole = bounds_empty();
    for (uint32_t i = 0; i < planted->outline_count; i++) {
        float4 c = planted->centers[i], h = planted->half_sizes[i];
        float4 center = columns[0] * c[0] + columns[1] * c[1] + columns[2] * c[2];
        float4 reach = sizes[0] * h[0] + sizes[1] * h[1] + sizes[2] * h[2];
        whole = bounds_join(whole, (bounds){center - reach, center + reach});
    }
    /* For the rounding of those sums, whose terms may cancel. */
    float4 padding = (sizes[0] + sizes[1] + sizes[2]) *
                     (BVH_PADDING * bounds_largest_coordinate(bounds_from_box(&planted->box)));
    return bounds_to_box(
        (bounds){whole.low - padding + columns[3], whole.high + padding + columns[3]});
}
