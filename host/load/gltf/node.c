/* The tree of nodes. It is walked without recursion, so its depth has no limit. */
#include "load/gltf/gltf.h"

transform gltf_transform_from_parts(const double translation[3], const double rotation[4],
                                    const double scale[3]) {
    double x = rotation[0], y = rotation[1], z = rotation[2], w = rotation[3];
    double norm = x * x + y * y + z * z + w * w, s = norm > 0 ? 2 / norm : 0;
    transform result = {{{1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w)},
                         {s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w)},
                         {s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y)}}};
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++)
            result.m[row][column] *= scale[column];
        result.m[row][3] = translation[row];
    }
    return result;
}

transform gltf_transform_from_columns(const double matrix[16]) {
    transform result;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            result.m[row][column] = matrix[4 * column + row];
    return result;
}

static transform local_transform(json_item node) {
    if (item_has(node, "matrix")) {
        double matrix[16] = {0};
        item_numbers(node, "matrix", 16, matrix);
        return gltf_transform_from_columns(matrix);
    }
    double translation[3] = {0, 0, 0}, rotation[4] = {0, 0, 0, 1}, scale[3] = {1, 1, 1};
    item_numbers(node, "translation", 3, translation);
    item_numbers(node, "rotation", 4, rotation);
    item_numbers(node, "scale", 3, scale);
    return gltf_transform_from_parts(translation, rotation, scale);
}

static photic_status find_parents(gltf_reader *reader, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        reader->nodes[i].parent = GLTF_NONE;
    for (uint32_t i = 0; i < count; i++) {
        json_item node = gltf_entry(&reader->document, "nodes", i);
        json_item children = item_member(node, "children");
        for (size_t k = 0; k < item_count(children, NULL); k++) {
            uint32_t child = item_check_index(item_at(children, k), "nodes", count);
            TRY(reader->document.status);
            if (reader->nodes[child].parent != GLTF_NONE)
                return ITEM_FAIL(node, "nodes[%u] is already a child of nodes[%u]", child,
                                 reader->nodes[child].parent);
            reader->nodes[child].parent = i;
        }
    }
    return reader->document.status;
}

/* The file's default scene, else its first, else every node. */
static photic_status show_roots(gltf_reader *reader, uint32_t count) {
    json_document *document = &reader->document;
    if (!gltf_count(document, "scenes")) {
        for (uint32_t i = 0; i < count; i++)
            reader->nodes[i].in_scene = reader->nodes[i].parent == GLTF_NONE;
        return PHOTIC_OK;
    }
    uint32_t chosen = item_index(json_root(document), "scene", "scenes");
    json_item scene = gltf_entry(document, "scenes", chosen == GLTF_NONE ? 0 : chosen);
    json_item roots = item_member(scene, "nodes");
    for (size_t i = 0; i < item_count(roots, NULL); i++) {
        uint32_t root = item_check_index(item_at(roots, i), "nodes", count);
        TRY(document->status);
        reader->nodes[root].in_scene = true;
    }
    if (gltf_count(document, "scenes") > 1)
        omissions_add(&reader->left_out, "other scenes");
    return document->status;
}

static void place(gltf_reader *reader, uint32_t index) {
    json_item item = gltf_entry(&reader->document, "nodes", index);
    gltf_node *node = &reader->nodes[index];
    node->to_world = local_transform(item);
    node->placed = true;
    node->shown = node->in_scene;
    if (node->parent != GLTF_NONE) {
        const gltf_node *parent = &reader->nodes[node->parent];
        node->to_world = transform_compose(&parent->to_world, &node->to_world);
        node->in_scene |= parent->in_scene;
        node->shown |= parent->shown;
    }
    node->shown &= item_flag(item_extension(item, "KHR_node_visibility"), "visible", true);
}

/* `chain` has room for every node. */
static photic_status place_with_ancestors(gltf_reader *reader, uint32_t index, uint32_t *chain,
                                          uint32_t count) {
    uint32_t length = 0;
    for (; index != GLTF_NONE && !reader->nodes[index].placed;
         index = reader->nodes[index].parent) {
        if (length == count)
            return ITEM_FAIL(gltf_entry(&reader->document, "nodes", index),
                             "it is its own ancestor");
        chain[length++] = index;
    }
    while (length)
        place(reader, chain[--length]);
    return reader->document.status;
}

photic_status gltf_place_nodes(gltf_reader *reader) {
    uint32_t count = gltf_count(&reader->document, "nodes");
    TRY(find_parents(reader, count));
    TRY(show_roots(reader, count));
    uint32_t *chain = gltf_keep(reader, memory_allocate(count, sizeof *chain));
    if (!chain)
        return FAIL_MEMORY(reader->error);
    for (uint32_t i = 0; i < count; i++)
        TRY(place_with_ancestors(reader, i, chain, count));
    return PHOTIC_OK;
}
