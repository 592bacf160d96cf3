/* The CPU layout: eight children a node, and leaves that are one block of four primitives. */
#include "flatten/layouts.h"

_Static_assert(WIDE_STACK_SIZE >=
                   2 * (BVH_MAX_WIDE_DEPTH * (BVH_MAX_WIDTH - 1) + 1) + 4 + BVH_MAX_WIDTH,
               "the stack holds a walk through a root and two trees");

static void pack_node(const bvh_node *children, const uint32_t *words, uint32_t count, void *node) {
    static const bvh_box nowhere = {{INFINITY, INFINITY, INFINITY},
                                    {-INFINITY, -INFINITY, -INFINITY}};
    wide_node *out = node;
    for (uint32_t i = 0; i < BVH_MAX_WIDTH; i++) {
        const bvh_box *box = i < count ? &children[i].box : &nowhere;
        for (int axis = 0; axis < 3; axis++) {
            out->planes[axis][0][i] = box->low[axis];
            out->planes[axis][1][i] = box->high[axis];
        }
        out->children[i] = i < count ? words[i] : CHILD_EMPTY;
        out->unused[i] = 0;
    }
}

static size_t leaf_rows(uint32_t kind, uint32_t count) {
    (void)count;
    return kind_numbers(kind) + sizeof(block_ids) / LEAF_ROW_BYTES;
}

static void pack_leaf(uint32_t kind, const leaf_entry *entries, uint32_t count, void *leaf) {
    float(*numbers)[BVH_LEAF_SIZE] = memset(leaf, 0xFF, leaf_rows(kind, count) * LEAF_ROW_BYTES);
    block_ids *ids = (block_ids *)(numbers + kind_numbers(kind));
    for (uint32_t i = 0; i < count; i++) {
        const float *own = (const float *)entries[i].rows;
        for (uint32_t k = 0; k < kind_numbers(kind); k++)
            numbers[k][i] = own[k];
        ids->primitive[i] = entries[i].primitive;
        ids->part[i] = entries[i].part;
    }
}

const tree_layout wide_layout = {BVH_MAX_WIDTH, sizeof(wide_node), 1,
                                 pack_node,     leaf_rows,         pack_leaf};
