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

static void pack_numbers(uint32_t kind, const leaf_numbers *numbers, uint32_t count, void *leaf) {
    (void)count;
    float4 *out = leaf;
    const float4(*rows)[3] = numbers->rows;
    for (size_t row = 0, left = kind_numbers(kind); left > 0; row++, left -= 3, out += 3) {
        float4 first = __builtin_shufflevector(rows[0][row], rows[1][row], 0, 4, 1, 5);
        float4 second = __builtin_shufflevector(rows[2][row], rows[3][row], 0, 4, 1, 5);
        out[0] = __builtin_shufflevector(first, second, 0, 1, 4, 5);
        if (left == 1)
            return; /* a radius */
        out[1] = __builtin_shufflevector(first, second, 2, 3, 6, 7);
        out[2] = __builtin_shufflevector(
            __builtin_shufflevector(rows[0][row], rows[1][row], 2, 6, 3, 7),
            __builtin_shufflevector(rows[2][row], rows[3][row], 2, 6, 3, 7), 0, 1, 4, 5);
    }
}

static void pack_ids(uint32_t kind, const leaf_ids *ids, uint32_t count, void *leaf) {
    block_ids *out = (block_ids *)((float4 *)leaf + kind_numbers(kind));
    for (uint32_t i = 0; i < BVH_LEAF_SIZE; i++) {
        out->primitive[i] = i < count ? ids[i].primitive : NONE;
        out->part[i] = i < count ? ids[i].part : NONE;
    }
}

static uint32_t unpack_node(const void *node, bvh_node *children, uint32_t *words) {
    const wide_node *in = node;
    uint32_t count = 0;
    for (; count < BVH_MAX_WIDTH && in->children[count] != CHILD_EMPTY; count++) {
        for (int axis = 0; axis < 3; axis++) {
            children[count].box.low[axis] = in->planes[axis][0][count];
            children[count].box.high[axis] = in->planes[axis][1][count];
        }
        words[count] = in->children[count];
    }
    return count;
}

static uint32_t unpack_leaf(uint32_t kind, const void *leaf, leaf_numbers *numbers, leaf_ids *ids) {
    const float4 *in = leaf;
    const block_ids *own = (const block_ids *)(in + kind_numbers(kind));
    uint32_t count = 0;
    for (; count < BVH_LEAF_SIZE && own->part[count] != NONE; count++) {
        for (uint32_t k = 0; k < kind_numbers(kind); k++)
            numbers->rows[count][k / 3][k % 3] = in[k][count];
        ids[count] = (leaf_ids){own->primitive[count], own->part[count]};
    }
    return count;
}

const tree_layout wide_layout = {BVH_MAX_WIDTH, sizeof(wide_node), 1,
                                 pack_node,     leaf_rows,         pack_numbers,
                                 pack_ids,      unpack_node,       unpack_leaf};
