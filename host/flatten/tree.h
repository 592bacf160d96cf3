/* One tree on its way from shapes to the device's nodes and leaves. */
#ifndef PHOTIC_FLATTEN_TREE_H
#define PHOTIC_FLATTEN_TREE_H

#include "base/threads.h"
#include "flatten/kinds.h"
#include "flatten/layouts.h"
#include "flatten/space.h"

enum {
    PARALLEL_ITEMS = 8192, /* below this many, a loop is not worth waking threads for */
    LOOKAHEAD = 16,        /* items of a loop, over which a fetch from memory can run */
    STRETCHES = 32,
    INSTANCE_TAG = KINDS /* the other leaves' tags are their kinds */
};

/* Where a shape's primitives and rows start in a tree's numbering. */
typedef struct tree_member {
    uint32_t first_primitive, count, first_row, part;
    const shape *shape; /* as last gathered; read only by a build */
    uint64_t identity;  /* of its placing */
} tree_member;

typedef struct tree_instance {
    bvh_box box;
    uint32_t placement;
    uint64_t identity;
} tree_instance;

/* A place or a size in the buffers that all trees share. */
typedef struct tree_room {
    size_t nodes, leaf_rows;
} tree_room;

/* Its primitives are numbered kind by kind, and its instances after them. It must not move in
 * memory, since its input points to it. */
typedef struct tree {
    primitive_list primitives; /* first, so that the tree can be the splitters' `user` */
    const tree_layout *layout;
    bvh_input input;
    size_t member_count;
    tree_member *members;
    bool borrows_indices; /* of its only member */
    uint32_t *member_of;  /* for each primitive, unless it does */
    tree_instance *instances;
    bvh built;
    uint32_t *children;             /* each node's child word */
    tree_room stretches[STRETCHES]; /* the room that equal shares of the nodes need */
} tree;

/* Makes a tree of `count` shapes, with room for the caller to fill in `instance_count` instances.
 * There is at least one of either. Unless it will be refitted, it must be packed before a
 * shape changes. Release the tree even after a failure. */
photic_status tree_create(tree *tree, const tree_layout *layout, const leaf_shape *shapes,
                          size_t count, size_t instance_count, bool will_refit,
                          photic_error *error);
void tree_release(tree *tree);

/* Takes the positions of the same shapes again. */
photic_status tree_gather(tree *tree, const leaf_shape *shapes, photic_error *error);

static inline const tree_member *tree_member_of(const tree *tree, uint32_t primitive) {
    return &tree->members[tree->member_of ? tree->member_of[primitive] : 0];
}

static inline bounds tree_primitive_box(const tree *tree, uint32_t primitive) {
    uint32_t tag = bvh_tag(&tree->input, primitive);
    if (tag == INSTANCE_TAG)
        return bounds_from_box(&tree->instances[primitive - tree->input.groups[tag - 1].end].box);
    int corners = (int)kind_numbers(tag) / 3;
    bounds box = corners_box(&tree->primitives, primitive, corners);
    if (corners == 3)
        return box;
    float radius = *primitive_row(&tree->primitives, primitive, corners);
    return (bounds){box.low - radius, box.high + radius};
}

/* Builds it, or builds it anew. */
photic_status tree_build(tree *tree, bvh_effort effort, photic_error *error);

/* The leaf that holds nothing comes first. */
tree_room tree_room_start(void);
void pack_empty_leaf(void *leaves);
photic_status tree_room_check(tree_room end, photic_error *error);

/* These two give every node its child word. The first returns the room that the tree needs, and
 * the second puts it where that starts. */
tree_room tree_measure(tree *tree);
void tree_place(tree *tree, tree_room start);

void tree_pack(const tree *tree, void *nodes, void *leaves);

static inline void tree_pack_node(const tree *tree, const bvh_node *node, uint32_t child,
                                  void *nodes) {
    tree->layout->pack_node(tree->built.nodes + node->first, tree->children + node->first,
                            node->count, (char *)nodes + child * tree->layout->node_size);
}

static inline void *leaf_at(void *leaves, uint32_t child) {
    return (char *)leaves + (size_t)(child & CHILD_INDEX) * LEAF_ROW_BYTES;
}

/* Leaves them in `numbers` too. */
static inline __attribute__((always_inline)) void tree_pack_numbers(const tree *tree,
                                                                    const bvh_node *leaf,
                                                                    uint32_t child, void *leaves,
                                                                    leaf_numbers *numbers) {
    const uint32_t *primitives = tree->built.primitives + leaf->first;
#pragma GCC unroll 4
    for (uint32_t i = 0; i < BVH_LEAF_SIZE; i++) {
        /* Leaves have every count, so a branch on it would be mispredicted. */
        int4 is_past = (int4){0} - (i >= leaf->count);
        uint32_t primitive = primitives[i < leaf->count ? i : 0];
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++)
            numbers->rows[i][k] =
                (float4)((int4)float4_load(primitive_row(&tree->primitives, primitive, k)) |
                         is_past);
    }
    tree->layout->pack_numbers(CHILD_KIND(child), numbers, leaf->count, leaf_at(leaves, child));
}

#endif
