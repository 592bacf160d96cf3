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

static uint32_t stretch_start(const tree *tree, uint32_t stretch) {
    return (uint32_t)((uint64_t)tree->built.node_count * stretch / STRETCHES);
}

/* Its child words count from its own start. */
static tree_room measure_stretch(const tree *tree, uint32_t stretch) {
    tree_room room = {0};
    for (uint32_t i = stretch_start(tree, stretch), end = stretch_start(tree, stretch + 1); i < end;
         i++) {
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

static tree_room room_sum(tree_room a, tree_room b) {
    return (tree_room){a.nodes + b.nodes, a.leaf_rows + b.leaf_rows};
}

tree_room tree_measure(tree *tree) {
    bool is_large = tree->built.node_count >= STRETCHES * PARALLEL_ITEMS;
#pragma omp parallel for schedule(dynamic) num_threads(threads_for_copying(is_large)) if (is_large)
    for (uint32_t stretch = 0; stretch < STRETCHES; stretch++)
        tree->stretches[stretch] = measure_stretch(tree, stretch);
    tree_room size = {0};
    for (uint32_t stretch = 0; stretch < STRETCHES; stretch++)
        size = room_sum(size, tree->stretches[stretch]);
    return size;
}

void tree_place(tree *tree, tree_room start) {
    for (uint32_t stretch = 0; stretch < STRETCHES; stretch++) {
        uint32_t *children = tree->children, end = stretch_start(tree, stretch + 1);
#pragma omp simd
        for (uint32_t i = stretch_start(tree, stretch); i < end; i++)
            children[i] += children[i] >= CHILD_INSTANCE  ? 0
                           : children[i] >= CHILD_LEAF(0) ? (uint32_t)start.leaf_rows
                                                          : (uint32_t)start.nodes;
        start = room_sum(start, tree->stretches[stretch]);
    }
}

static bool holds_primitives(uint32_t child) {
    return child >= CHILD_LEAF(0) && child < CHILD_INSTANCE;
}

/* `member` is that of the last primitive, and most often that of the next. */
static void pack_leaf(const tree *tree, const bvh_node *leaf, uint32_t child, tree_member *member,
                      void *leaves) {
    leaf_ids ids[BVH_LEAF_SIZE];
    for (uint32_t i = 0; i < leaf->count; i++) {
        uint32_t primitive = tree->built.primitives[leaf->first + i];
        if (primitive - member->first_primitive >= member->count)
            *member = *tree_member_of(tree, primitive);
        ids[i] = (leaf_ids){primitive - member->first_primitive, member->part};
    }
    tree->layout->pack_ids(CHILD_KIND(child), ids, leaf->count, leaf_at(leaves, child));
    leaf_numbers numbers;
    tree_pack_numbers(tree, leaf, child, leaves, &numbers);
}

/* Packing waits mostly for memory: for a primitive's indices, and then for its rows. GCC drops a
 * call to a function that only prefetches. */
static inline __attribute__((always_inline)) void prefetch_leaf(const tree *tree, uint32_t index,
                                                                bool has_indices) {
    if (index >= tree->built.node_count || !holds_primitives(tree->children[index]))
        return;
    const bvh_node *leaf = &tree->built.nodes[index];
#pragma GCC unroll 4
    for (uint32_t i = 0; i < BVH_LEAF_SIZE; i++) {
        uint32_t primitive = tree->built.primitives[leaf->first + (i < leaf->count ? i : 0)];
        const uint32_t *indices = tree->primitives.indices[primitive];
        if (!has_indices)
            __builtin_prefetch(indices);
#pragma GCC unroll 3
        for (int k = 0; has_indices && k < 3; k++)
            __builtin_prefetch(tree->primitives.rows[indices[k]]);
    }
}

void tree_pack(const tree *tree, void *nodes, void *leaves) {
    tree_member member = {0};
#pragma omp parallel for schedule(guided) firstprivate(member)                                     \
    num_threads(threads_for_brief_work(tree->built.node_count >= PARALLEL_ITEMS))
    for (uint32_t i = 0; i < tree->built.node_count; i++) {
        prefetch_leaf(tree, i + 2 * LOOKAHEAD, false);
        prefetch_leaf(tree, i + LOOKAHEAD, true);
        if (holds_primitives(tree->children[i]))
            pack_leaf(tree, &tree->built.nodes[i], tree->children[i], &member, leaves);
        else if (!tree->built.nodes[i].is_leaf)
            tree_pack_node(tree, &tree->built.nodes[i], tree->children[i], nodes);
    }
}
