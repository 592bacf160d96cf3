/* The CPU layout: eight children a node, and leaves that are one block of four primitives. */
#include "flatten/layouts/refit_steps.h"

_Static_assert(WIDE_STACK_SIZE >=
                   2 * (BVH_MAX_WIDE_DEPTH * (BVH_MAX_WIDTH - 1) + 1) + 4 + BVH_MAX_WIDTH,
               "the stack holds a walk through a root and two trees");

LAYOUT_STEP void pack_node(const bvh_node *children, const uint32_t *words, uint32_t count,
                           void *node) {
    static const bvh_node nowhere = {
        .box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}}};
    wide_node *out = node;
#pragma GCC unroll 2
    for (uint32_t first = 0; first < BVH_MAX_WIDTH; first += 4) {
        float4 lows[4], highs[4], planes[2][3];
#pragma GCC unroll 4
        for (uint32_t i = first; i < first + 4; i++) {
            const char *box = (const char *)(i < count ? &children[i] : &nowhere);
            memcpy(&lows[i - first], box, sizeof(float4));
            memcpy(&highs[i - first], box + offsetof(bvh_box, high), sizeof(float4));
            out->children[i] = i < count ? words[i] : CHILD_EMPTY;
            out->unused[i] = 0;
        }
        float4_transpose(lows[0], lows[1], lows[2], lows[3], planes[0]);
        float4_transpose(highs[0], highs[1], highs[2], highs[3], planes[1]);
#pragma GCC unroll 6
        for (int k = 0; k < 6; k++)
            memcpy(out->planes[k / 2][k % 2] + first, &planes[k % 2][k / 2], sizeof(float4));
    }
}

static size_t leaf_rows(uint32_t kind, uint32_t count) {
    (void)count;
    return kind_numbers(kind) + sizeof(block_ids) / LEAF_ROW_BYTES;
}

LAYOUT_STEP void pack_numbers(uint32_t kind, const leaf_numbers *numbers, uint32_t count,
                              void *leaf) {
    (void)count;
    float4 *out = leaf;
    const float4(*rows)[3] = numbers->rows;
#pragma GCC unroll 3
    for (size_t row = 0; row < 3; row++, out += 3) {
        float4 columns[3];
        float4_transpose(rows[0][row], rows[1][row], rows[2][row], rows[3][row], columns);
        out[0] = columns[0];
        if (kind_numbers(kind) == 3 * row + 1)
            return; /* a radius */
        out[1] = columns[1], out[2] = columns[2];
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

static void refit(tree *tree, refit_share *share, void *nodes, void *leaves) {
    refit_steps(pack_node, sizeof(wide_node), pack_numbers, tree, share, nodes, leaves);
}

const tree_layout wide_layout = {
    BVH_MAX_WIDTH, sizeof(wide_node), 1,           pack_node,   leaf_rows,
    pack_numbers,  pack_ids,          unpack_node, unpack_leaf, refit};
