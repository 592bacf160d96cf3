/* Writes a built tree in its layout. */
#include "flatten/tree.h"

tree_room tree_room_start(void) {
    return (tree_room){0, wide_layout.leaf_rows(KIND_TRIANGLE, 1)};
}

/* In every layout, set bits make NaN corners, no part, and the last record of a leaf. */
void pack_empty_leaf(void *leaves) {
    memset(leaves, 0xFF, tree_room_start().leaf_rows * LEAF_ROW_BYTES);
}

photic_status tree_room_check(tree_room end, photic_error *error) {
    if (end.leaf_rows > CHILD_INDEX || end.nodes > CHILD_INDEX)
        return FAIL_INPUT(error, "the scene's primitives exceed 8 GiB, or about 140 million "
                                 "triangles: use instances for what repeats");
    return PHOTIC_OK;
}

tree_room tree_place(tree *tree, tree_room room) {
    for (uint32_t i = 0; i < tree->built.node_count; i++) {
        const bvh_node *node = &tree->built.nodes[i];
        if (!node->is_leaf) {
            tree->children[i] = (uint32_t)room.nodes++;
            continue;
        }
        uint32_t primitive = tree->built.primitives[node->first];
        uint32_t tag = bvh_tag(&tree->input, primitive);
        if (tag == INSTANCE_TAG) {
            uint32_t instance = primitive - tree->input.groups[tag - 1].end;
            tree->children[i] = CHILD_INSTANCE | tree->instances[instance].placement;
        } else {
            tree->children[i] = CHILD_LEAF(tag) | (uint32_t)room.leaf_rows;
            room.leaf_rows += tree->layout->leaf_rows(tag, node->count);
        }
    }
    return room;
}

static void pack_leaf(const tree *tree, const bvh_node *leaf, uint32_t child, void *leaves) {
    leaf_ids ids[BVH_LEAF_SIZE];
    for (uint32_t i = 0; i < leaf->count; i++) {
        uint32_t primitive = tree->built.primitives[leaf->first + i];
        const tree_member *member = &tree->members[tree->member_of[primitive]];
        ids[i] = (leaf_ids){primitive - member->first_primitive, member->part};
    }
    tree->layout->pack_ids(CHILD_KIND(child), ids, leaf->count, leaf_at(leaves, child));
    leaf_numbers numbers;
    tree_pack_numbers(tree, leaf, child, leaves, &numbers);
}

void tree_pack(const tree *tree, void *nodes, void *leaves) {
#pragma omp parallel for schedule(guided)                                                          \
    num_threads(threads_for_brief_work(tree->built.node_count >= PARALLEL_ITEMS))
    for (uint32_t i = 0; i < tree->built.node_count; i++)
        if (!tree->built.nodes[i].is_leaf)
            tree_pack_node(tree, &tree->built.nodes[i], tree->children[i], nodes);
        else if (tree->children[i] < CHILD_INSTANCE)
            pack_leaf(tree, &tree->built.nodes[i], tree->children[i], leaves);
}
