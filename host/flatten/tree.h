/* One tree on its way from shapes to the device's nodes and leaves. */
#ifndef PHOTIC_FLATTEN_TREE_H
#define PHOTIC_FLATTEN_TREE_H

#include "base/threads.h"
#include "flatten/flat_scene.h"

/* Below this many items, a loop is not worth waking threads for. */
enum {
    PARALLEL_ITEMS = 8192
};

/* Where a shape's primitives start in a tree's numbering. */
typedef struct tree_member {
    uint32_t first_primitive, part;
} tree_member;

typedef struct tree {
    bvh_input input; /* owns its vertices and indices */
    float (*spheres)[4];
    tree_member *members;
    uint32_t *member_of; /* for each triangle and sphere */
    bvh built;
    uint32_t *children; /* each node's child word */
} tree;

/* Fills the tree's input. `boxes`, which the caller frees, gets the spheres', with room for the
 * instances' after them. */
photic_status tree_gather(tree *tree, const leaf_shape *shapes, size_t count, bvh_box **boxes,
                          photic_error *error);

/* The room taken so far in the buffers that all trees share. */
typedef struct tree_room {
    size_t nodes, leaf_rows;
} tree_room;

/* The leaf that holds nothing comes first. */
tree_room tree_room_start(void);
void pack_empty_leaf(flat_scene *flat);

/* Gives every node its child word, and takes room for it. `uses` are the tree's instances. */
photic_status tree_reserve(tree *tree, const prototype_use *uses, tree_room *room,
                           photic_error *error);
void tree_pack(const tree *tree, flat_scene *flat);

#endif
