/* The GPU layout: two children a node, and leaves that are runs of records. */
#include "flatten/layouts/refit_steps.h"

_Static_assert(PAIR_STACK_SIZE >= 2 * BVH_MAX_DEPTH + 4,
               "the stack holds a walk through a root and two trees");
_Static_assert(QUAD_STACK_SIZE / 2 >= 3 * BVH_MAX_DEPTH + 4, "a twin may descend one level only");

LAYOUT_STEP void pack_node(const bvh_node *children, const uint32_t *words, uint32_t count,
                           void *node) {
    pair_node *out = node;
    for (uint32_t i = 0; i < count; i++) {
        const bvh_box *box = &children[i].box;
        out->xy[i][0] = box->low[0], out->xy[i][1] = box->high[0];
        out->xy[i][2] = box->low[1], out->xy[i][3] = box->high[1];
        out->z[i][0] = box->low[2], out->z[i][1] = box->high[2];
        out->children[i] = words[i];
        out->unused[i] = 0;
    }
}

static size_t leaf_rows(uint32_t kind, uint32_t count) {
    return (size_t)count * kind_rows(kind);
}

LAYOUT_STEP void pack_numbers(uint32_t kind, const leaf_numbers *numbers, uint32_t count,
                              void *leaf) {
    record_row *out = leaf;
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t row = 0; row < kind_rows(kind); row++, out++)
            memcpy(out->numbers, &numbers->rows[i][row], sizeof out->numbers);
}

static void pack_ids(uint32_t kind, const leaf_ids *ids, uint32_t count, void *leaf) {
    record_row *out = leaf;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t words[3] = {ids[i].primitive, ids[i].part | (i + 1 == count ? LAST_RECORD : 0)};
        for (uint32_t row = 0; row < kind_rows(kind); row++, out++)
            out->id = words[row];
    }
}

static uint32_t unpack_node(const void *node, bvh_node *children, uint32_t *words) {
    const pair_node *in = node;
    for (uint32_t i = 0; i < 2; i++) {
        children[i].box = (bvh_box){{in->xy[i][0], in->xy[i][2], in->z[i][0]},
                                    {in->xy[i][1], in->xy[i][3], in->z[i][1]}};
        words[i] = in->children[i];
    }
    return 2;
}

static uint32_t unpack_leaf(uint32_t kind, const void *leaf, leaf_numbers *numbers, leaf_ids *ids) {
    uint32_t count = 0;
    for (const record_row *in = leaf;; in += kind_rows(kind)) {
        for (uint32_t row = 0; row < kind_rows(kind); row++)
            memcpy(&numbers->rows[count][row], in[row].numbers, sizeof in->numbers);
        ids[count++] = (leaf_ids){in[0].id, in[1].id & ~LAST_RECORD};
        if (in[1].id & LAST_RECORD)
            return count;
    }
}

static void refit(tree *tree, refit_share *share, void *nodes, void *leaves) {
    refit_steps(pack_node, sizeof(pair_node), pack_numbers, tree, share, nodes, leaves);
}

const tree_layout pair_layout = {
    2,        sizeof(pair_node), 16,          pack_node, leaf_rows, pack_numbers,
    pack_ids, unpack_node,       unpack_leaf, refit};
