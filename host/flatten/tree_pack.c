/* Writes a built tree in the layouts of layout.h. */
#include "flatten/tree.h"

#include <string.h>

enum {
    ROW_BYTES = 16
};

static bool is_wide(const tree *tree) {
    return tree->input.width == BVH_MAX_WIDTH;
}

tree_room tree_room_start(void) {
    return (tree_room){0, sizeof(triangle_block) / ROW_BYTES};
}

/* In both layouts, set bits make NaN corners, no part, and the last record of a leaf. */
void pack_empty_leaf(flat_scene *flat) {
    memset(flat->buffers[BUFFER_LEAVES].bytes, 0xFF, sizeof(triangle_block));
}

photic_status tree_reserve(tree *tree, const prototype_use *uses, tree_room *room,
                           photic_error *error) {
    tree->children = memory_allocate(tree->built.node_count, sizeof *tree->children);
    if (!tree->children)
        return FAIL_MEMORY(error);
    uint32_t first_sphere = tree->input.triangle_count;
    uint32_t first_instance = first_sphere + tree->input.sphere_count;
    for (uint32_t i = 0; i < tree->built.node_count; i++) {
        const bvh_node *node = &tree->built.nodes[i];
        if (!node->is_leaf) {
            tree->children[i] = (uint32_t)room->nodes++;
            continue;
        }
        uint32_t primitive = tree->built.primitives[node->first];
        if (primitive >= first_instance) {
            tree->children[i] = CHILD_INSTANCE | uses[primitive - first_instance].placement;
        } else if (primitive >= first_sphere) {
            tree->children[i] = CHILD_SPHERES | (uint32_t)room->leaf_rows;
            room->leaf_rows +=
                (is_wide(tree) ? sizeof(sphere_block) : node->count * sizeof(sphere_record)) /
                ROW_BYTES;
        } else {
            tree->children[i] = CHILD_TRIANGLES | (uint32_t)room->leaf_rows;
            room->leaf_rows +=
                (is_wide(tree) ? sizeof(triangle_block) : node->count * sizeof(triangle_record)) /
                ROW_BYTES;
        }
    }
    if (room->leaf_rows > CHILD_INDEX || room->nodes > CHILD_INDEX)
        return FAIL_INPUT(error, "the scene's primitives exceed 8 GiB, or about 140 million "
                                 "triangles: use instances for what repeats");
    return PHOTIC_OK;
}

static void pack_pair_node(const tree *tree, const bvh_node *node, pair_node *out) {
    for (uint32_t i = 0; i < 2; i++) {
        const bvh_box *box = &tree->built.nodes[node->first + i].box;
        out->xy[i][0] = box->low[0], out->xy[i][1] = box->high[0];
        out->xy[i][2] = box->low[1], out->xy[i][3] = box->high[1];
        out->z[i][0] = box->low[2], out->z[i][1] = box->high[2];
        out->children[i] = tree->children[node->first + i];
        out->unused[i] = 0;
    }
}

static void pack_wide_node(const tree *tree, const bvh_node *node, wide_node *out) {
    static const bvh_box nowhere = {{INFINITY, INFINITY, INFINITY},
                                    {-INFINITY, -INFINITY, -INFINITY}};
    for (uint32_t i = 0; i < BVH_MAX_WIDTH; i++) {
        const bvh_box *box = i < node->count ? &tree->built.nodes[node->first + i].box : &nowhere;
        for (int axis = 0; axis < 3; axis++) {
            out->planes[axis][0][i] = box->low[axis];
            out->planes[axis][1][i] = box->high[axis];
        }
        out->children[i] = i < node->count ? tree->children[node->first + i] : CHILD_TRIANGLES;
        out->unused[i] = 0;
    }
}

/* Sets a primitive's part, and gives its index in its shape. */
static uint32_t identify(const tree *tree, uint32_t primitive, unsigned *part) {
    const tree_member *member = &tree->members[tree->member_of[primitive]];
    *part = member->part;
    return primitive - member->first_primitive;
}

static const float *corner_of(const tree *tree, uint32_t triangle, int corner) {
    return tree->input.vertices + 3 * (size_t)tree->input.indices[3 * (size_t)triangle + corner];
}

static void pack_triangles(const tree *tree, const bvh_node *leaf, void *out) {
    const uint32_t *primitives = tree->built.primitives + leaf->first;
    if (is_wide(tree)) {
        triangle_block *block = memset(out, 0xFF, sizeof *block);
        for (int i = 0; i < leaf->count; i++) {
            for (int corner = 0; corner < 3; corner++) {
                const float *point = corner_of(tree, primitives[i], corner);
                for (int axis = 0; axis < 3; axis++)
                    block->corners[corner][axis][i] = point[axis];
            }
            block->primitive[i] = identify(tree, primitives[i], &block->part[i]);
        }
        return;
    }
    for (int i = 0; i < leaf->count; i++) {
        triangle_record *record = (triangle_record *)out + i;
        memcpy(record->a, corner_of(tree, primitives[i], 0), sizeof record->a);
        memcpy(record->b, corner_of(tree, primitives[i], 1), sizeof record->b);
        memcpy(record->c, corner_of(tree, primitives[i], 2), sizeof record->c);
        record->primitive = identify(tree, primitives[i], &record->part);
        record->is_last = i + 1 == leaf->count;
    }
}

static void pack_spheres(const tree *tree, const bvh_node *leaf, void *out) {
    const uint32_t *primitives = tree->built.primitives + leaf->first;
    if (is_wide(tree))
        memset(out, 0xFF, sizeof(sphere_block));
    for (int i = 0; i < leaf->count; i++) {
        const float *sphere = tree->spheres[primitives[i] - tree->input.triangle_count];
        unsigned part;
        uint32_t index = identify(tree, primitives[i], &part);
        if (is_wide(tree)) {
            sphere_block *block = out;
            for (int axis = 0; axis < 3; axis++)
                block->center[axis][i] = sphere[axis];
            block->radius[i] = sphere[3];
            block->primitive[i] = index;
            block->part[i] = part;
        } else {
            ((sphere_record *)out)[i] = (sphere_record){
                {sphere[0], sphere[1], sphere[2]}, sphere[3], index, part, i + 1 == leaf->count, 0};
        }
    }
}

void tree_pack(const tree *tree, flat_scene *flat) {
    void *nodes = flat->buffers[BUFFER_NODES].bytes;
    char *leaves = flat->buffers[BUFFER_LEAVES].bytes;
#pragma omp parallel for schedule(guided)                                                          \
    num_threads(threads_for_brief_work(tree->built.node_count >= PARALLEL_ITEMS))
    for (uint32_t i = 0; i < tree->built.node_count; i++) {
        const bvh_node *node = &tree->built.nodes[i];
        uint32_t child = tree->children[i];
        size_t index = child & CHILD_INDEX;
        if (child < CHILD_TRIANGLES && is_wide(tree))
            pack_wide_node(tree, node, (wide_node *)nodes + index);
        else if (child < CHILD_TRIANGLES)
            pack_pair_node(tree, node, (pair_node *)nodes + index);
        else if (child < CHILD_SPHERES)
            pack_triangles(tree, node, leaves + index * ROW_BYTES);
        else if (child < CHILD_INSTANCE)
            pack_spheres(tree, node, leaves + index * ROW_BYTES);
    }
}
