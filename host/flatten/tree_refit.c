/* Gives a packed tree new boxes and leaves, and keeps its shape. */
#include "flatten/tree.h"

/* Subtrees this deep under the root are the threads' shares of the work. */
enum {
    MOST_SHARES = 64
};

typedef struct area_sums {
    double area;
    int64_t bits; /* of floats, which grow as their logarithms do */
} area_sums;

static inline void add_area(area_sums *sums, bounds box) {
    float area = bounds_area(box);
    int32_t bits;
    memcpy(&bits, &area, sizeof bits);
    sums->area += area;
    sums->bits += bits;
}

static tree_quality quality_from(const tree *tree, area_sums sums) {
    double whole = bounds_area(bounds_from_box(&tree->built.nodes[0].box));
    return (tree_quality){whole > 0 ? sums.area / whole : 0,
                          0x1p-23 * (double)sums.bits / tree->built.node_count};
}

tree_quality tree_rate(const tree *tree) {
    area_sums sums = {0};
    for (uint32_t i = 0; i < tree->built.node_count; i++)
        add_area(&sums, bounds_from_box(&tree->built.nodes[i].box));
    return quality_from(tree, sums);
}

typedef struct refitter {
    tree *tree;
    void *nodes, *leaves;
    area_sums sums;
} refitter;

static inline bounds refit_leaf(const refitter *work, const bvh_node *leaf, uint32_t child) {
    const tree *tree = work->tree;
    bounds box = bounds_empty();
    for (uint32_t i = 0; i < leaf->count; i++)
        box = bounds_join(box, tree_primitive_box(tree, tree->built.primitives[leaf->first + i]));
    tree_pack_child(tree, leaf, child, work->nodes, work->leaves);
    float padding = BVH_BOX_PADDING * bounds_largest_coordinate(box);
    return (bounds){box.low - padding, box.high + padding};
}

/* Without `descends`, the node's children are done already. */
static bounds refit_node(refitter *work, uint32_t index, bool descends) {
    tree *tree = work->tree;
    bvh_node *node = &tree->built.nodes[index];
    bounds box = bounds_empty();
    if (node->is_leaf) {
        box = refit_leaf(work, node, tree->children[index]);
    } else {
        for (uint32_t i = node->first; i < node->first + node->count; i++)
            box = bounds_join(box, descends ? refit_node(work, i, true)
                                            : bounds_from_box(&tree->built.nodes[i].box));
        tree_pack_child(tree, node, tree->children[index], work->nodes, work->leaves);
    }
    node->box = bounds_to_box(box);
    add_area(&work->sums, box);
    return box;
}

tree_quality tree_refit(tree *tree, void *nodes, void *leaves) {
    /* Nodes in the order of their depth. Those from `opened` on are not opened. */
    uint32_t top[MOST_SHARES * BVH_MAX_WIDTH] = {0};
    size_t count = 1, opened = 0;
    bool is_large = tree->input.count >= PARALLEL_ITEMS;
    for (; is_large && opened < MIN(count, MOST_SHARES - 1) && count - opened < MOST_SHARES;
         opened++) {
        const bvh_node *node = &tree->built.nodes[top[opened]];
        for (uint32_t i = 0; !node->is_leaf && i < node->count; i++)
            top[count++] = node->first + i;
    }
    area_sums shares[COUNT_OF(top)];
#pragma omp parallel for schedule(dynamic)                                                         \
    num_threads(threads_for_brief_work(is_large)) if (is_large)
    for (size_t i = opened; i < count; i++) {
        refitter work = {tree, nodes, .leaves = leaves};
        refit_node(&work, top[i], true);
        shares[i] = work.sums;
    }
    refitter work = {tree, nodes, .leaves = leaves};
    for (size_t i = opened; i < count; i++)
        work.sums = (area_sums){work.sums.area + shares[i].area, work.sums.bits + shares[i].bits};
    while (opened-- > 0)
        refit_node(&work, top[opened], false);
    return quality_from(tree, work.sums);
}
