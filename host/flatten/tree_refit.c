/* Gives a packed tree new boxes and leaves, and keeps its shape. */
#include "flatten/tree.h"

/* Subtrees this deep under the root are the threads' shares of the work. */
enum {
    MOST_SHARES = 64
};

/* Over the nodes that are not leaves. */
typedef struct area_sums {
    uint32_t count;
    double area;
    int64_t bits; /* of floats, which grow as their logarithms do */
} area_sums;

static inline void add_area(area_sums *sums, bounds box) {
    float area = bounds_area(box);
    int32_t bits;
    memcpy(&bits, &area, sizeof bits);
    sums->count++;
    sums->area += area;
    sums->bits += bits;
}

static tree_quality quality_from(const tree *tree, area_sums sums) {
    double whole = bounds_area(bounds_from_box(&tree->built.nodes[0].box));
    return (tree_quality){whole > 0 ? sums.area / whole : 0,
                          0x1p-23 * (double)sums.bits / MAX(sums.count, 1)};
}

tree_quality tree_rate(const tree *tree) {
    area_sums sums = {0};
    for (uint32_t i = 0; i < tree->built.node_count; i++)
        if (!tree->built.nodes[i].is_leaf)
            add_area(&sums, bounds_from_box(&tree->built.nodes[i].box));
    return quality_from(tree, sums);
}

typedef struct refitter {
    tree *tree;
    void *nodes, *leaves;
    area_sums sums;
} refitter;

static inline __attribute__((always_inline)) bounds refit_leaf(const refitter *work, bvh_node *leaf,
                                                               uint32_t child) {
    const tree *tree = work->tree;
    bounds box = bounds_empty();
    leaf_numbers numbers;
    if (child < CHILD_INSTANCE)
        tree_pack_numbers(tree, leaf, child, work->leaves, &numbers);
    if (CHILD_KIND(child) == KIND_TRIANGLE) {
        /* A minimum or maximum passes over a NaN that comes first. */
#pragma GCC unroll 12
        for (int i = 0; i < 3 * BVH_LEAF_SIZE; i++)
            box =
                bounds_join((bounds){numbers.rows[i / 3][i % 3], numbers.rows[i / 3][i % 3]}, box);
    } else {
        for (uint32_t i = 0; i < leaf->count; i++)
            box =
                bounds_join(box, tree_primitive_box(tree, tree->built.primitives[leaf->first + i]));
    }
    float padding = BVH_BOX_PADDING * bounds_largest_coordinate(box);
    box = (bounds){box.low - padding, box.high + padding};
    leaf->box = bounds_to_box(box);
    return box;
}

/* A refit waits mostly for memory: for its leaves' indices, and for the lines that it writes. */
static inline void prefetch_children(const refitter *work, const bvh_node *node) {
    const tree *tree = work->tree;
    for (uint32_t i = node->first; i < node->first + node->count; i++) {
        const bvh_node *child = &tree->built.nodes[i];
        if (!child->is_leaf) {
            for (uint32_t k = 0; k < child->count; k += 2)
                __builtin_prefetch(tree->built.nodes + child->first + k, 1);
            __builtin_prefetch(tree->children + child->first);
        } else if (tree->children[i] < CHILD_INSTANCE) {
            const uint32_t *primitives = tree->built.primitives + child->first;
            __builtin_prefetch(tree->primitives.indices[primitives[0]]);
            __builtin_prefetch(tree->primitives.indices[primitives[child->count - 1]]);
            for (size_t line = 0; line < 3; line++)
                __builtin_prefetch((char *)leaf_at(work->leaves, tree->children[i]) + 64 * line, 1);
        }
    }
}

/* Without `descends`, the node's children are done already. */
static bounds refit_node(refitter *work, uint32_t index, bool descends) {
    tree *tree = work->tree;
    bvh_node *node = &tree->built.nodes[index];
    if (node->is_leaf)
        return refit_leaf(work, node, tree->children[index]);
    prefetch_children(work, node);
    bounds box = bounds_empty();
    for (uint32_t i = node->first; i < node->first + node->count; i++) {
        bvh_node *child = &tree->built.nodes[i];
        box = bounds_join(box, !descends        ? bounds_from_box(&child->box)
                               : child->is_leaf ? refit_leaf(work, child, tree->children[i])
                                                : refit_node(work, i, true));
    }
    tree_pack_node(tree, node, tree->children[index], work->nodes);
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
        work.sums = (area_sums){work.sums.count + shares[i].count, work.sums.area + shares[i].area,
                                work.sums.bits + shares[i].bits};
    while (opened-- > 0)
        refit_node(&work, top[opened], false);
    return quality_from(tree, work.sums);
}
