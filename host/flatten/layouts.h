/* The layouts of trees. Each is a file in layouts/, and its walk is in kernels/traverse. */
#ifndef PHOTIC_FLATTEN_LAYOUTS_H
#define PHOTIC_FLATTEN_LAYOUTS_H

#include "bvh/bvh.h"
#include "layout.h"

/* A leaf's primitives on their way into it: three rows each, whose last lanes mean nothing. */
typedef struct leaf_numbers {
    float4 rows[BVH_LEAF_SIZE][3];
} leaf_numbers;

typedef struct leaf_ids {
    uint32_t primitive, part;
} leaf_ids;

typedef void node_packer(const bvh_node *children, const uint32_t *words, uint32_t count,
                         void *node);
typedef void numbers_packer(uint32_t kind, const leaf_numbers *numbers, uint32_t count, void *leaf);

struct tree;
struct refit_share;

typedef struct tree_layout {
    uint32_t width; /* of its nodes */
    size_t node_size;
    double speed; /* how many times as fast as a CPU its usual devices trace */
    node_packer *pack_node;
    size_t (*leaf_rows)(uint32_t kind, uint32_t count);
    /* A refit writes only the numbers again. Those past the count are NaN. */
    numbers_packer *pack_numbers;
    void (*pack_ids)(uint32_t kind, const leaf_ids *ids, uint32_t count, void *leaf);
    /* The reverse of those three. Each gives the count. */
    uint32_t (*unpack_node)(const void *node, bvh_node *children, uint32_t *words);
    uint32_t (*unpack_leaf)(uint32_t kind, const void *leaf, leaf_numbers *numbers, leaf_ids *ids);
    /* The loop of layouts/refit_steps.h. */
    void (*refit)(struct tree *tree, struct refit_share *share, void *nodes, void *leaves);
} tree_layout;

extern const tree_layout pair_layout, wide_layout;

/* `layout` is not PHOTIC_LAYOUT_AUTO. */
static inline const tree_layout *tree_layout_of(photic_layout layout) {
    static const tree_layout *const layouts[] = {[PHOTIC_LAYOUT_GPU] = &pair_layout,
                                                 [PHOTIC_LAYOUT_CPU] = &wide_layout,
                                                 [PHOTIC_LAYOUT_GPU4] = &pair_layout};
    return layouts[layout];
}

/* The TREE_WIDTH of kernels whose rays scatter, and of those whose rays mostly run alike. At 4 they
 * walk the twins of layout.h, which the device makes. */
static inline uint32_t layout_walk_width(photic_layout layout, bool rays_scatter) {
    return layout == PHOTIC_LAYOUT_GPU4 && rays_scatter ? 4 : tree_layout_of(layout)->width;
}

#endif
