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

/* glTF forbids a matrix on an animated node, but exporters write one. Gives its rotation. */
static transform take_apart(const transform *matrix, double translation[3], double scale[3]) {
    transform turn = transform_identity();
    vec3_store(transform_column(matrix, 3), translation);
    for (int axis = 0; axis < 3; axis++) {
        scale[axis] = vec3_length(transform_column(matrix, axis)) *
                      (axis == 0 && transform_determinant(matrix) < 0 ? -1 : 1);
        for (int row = 0; row < 3 && scale[axis] != 0; row++)
            turn.m[row][axis] = matrix->m[row][axis] / scale[axis];
    }
    return turn;
}

static bool is_animated(const gltf_node *node) {
    return node->channels[GLTF_TRANSLATION] || node->channels[GLTF_ROTATION] ||
           node->channels[GLTF_SCALE];
}

static transform local_transform(gltf_reader *reader, json_item item) {
    const gltf_node *node = &reader->nodes[item.index];
    double parts[GLTF_WEIGHTS][4] = {{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}};
    transform turn = transform_identity();
    bool has_matrix = item_has(item, "matrix");
    if (has_matrix) {
        double columns[16] = {0};
        item_numbers(item, "matrix", 16, columns);
        transform matrix = gltf_transform_from_columns(columns);
        if (!is_animated(node))
            return matrix;
        turn = take_apart(&matrix, parts[GLTF_TRANSLATION], parts[GLTF_SCALE]);
    } else {
        item_numbers(item, "translation", 3, parts[GLTF_TRANSLATION]);
        item_numbers(item, "rotation", 4, parts[GLTF_ROTATION]);
        item_numbers(item, "scale", 3, parts[GLTF_SCALE]);
    }
    for (int path = 0; path < GLTF_WEIGHTS; path++)
        if (node->channels[path])
            gltf_channel_sample(node->channels[path], reader->playback.time, 0, parts[path]);
    transform local =
        gltf_transform_from_parts(parts[GLTF_TRANSLATION], parts[GLTF_ROTATION], parts[GLTF_SCALE]);
    for (int i = 0; has_matrix && !node->channels[GLTF_ROTATION] && i < 9; i++)
        local.m[i / 3][i % 3] = turn.m[i / 3][i % 3] * parts[GLTF_SCALE][i % 3];
    return local;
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
    node->to_world = local_transform(reader, item);
    node->placed = true;
    node->moves = is_animated(node);
    node->rescales = node->channels[GLTF_SCALE];
    node->shown = node->in_scene;
    if (node->parent != GLTF_NONE) {
        const gltf_node *parent = &reader->nodes[node->parent];
        node->to_world = transform_compose(&parent->to_world, &node->to_world);
        node->in_scene |= parent->in_scene;
        node->shown |= parent->shown;
        node->moves |= parent->moves;
        node->rescales |= parent->rescales || (node->channels[GLTF_ROTATION] &&
                                               transform_stretch(&parent->to_world) > 1e-6);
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
    while (length--) {
        place(reader, chain[length]);
        if (reader->nodes[chain[length]].moves &&
            !ARRAY_PUSH(reader->playback.moving, chain[length]))
            return FAIL_MEMORY(reader->error);
    }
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

photic_status gltf_move_nodes(gltf_reader *reader) {
    for (size_t i = 0; i < reader->playback.moving.count; i++)
        place(reader, reader->playback.moving.items[i]);
    return reader->document.status;
}

static box3 stated_bounds(json_item mesh) {
    box3 bounds = box3_empty();
    for (size_t i = 0; i < item_count(mesh, "primitives"); i++) {
        json_item attributes = item_child(item_element(mesh, "primitives", i), "attributes");
        json_item positions = item_follow(attributes, "POSITION", "accessors");
        double low[3] = {0}, high[3] = {0};
        item_numbers(positions, "min", 3, low);
        item_numbers(positions, "max", 3, high);
        double unit =
            item_flag(positions, "normalized", false)
                ? 1 / gltf_component_range((gltf_component)item_size(positions, "componentType", 0))
                : 1;
        if (item_has(positions, "min") && item_has(positions, "max"))
            bounds = box3_join(bounds, (box3){vec3_scale(vec3_from(low), unit),
                                              vec3_scale(vec3_from(high), unit)});
    }
    return bounds;
}

double gltf_model_size(gltf_reader *reader) {
    box3 bounds = box3_empty();
    for (uint32_t i = 0; !reader->is_measured && i < gltf_count(&reader->document, "nodes"); i++) {
        if (!reader->nodes[i].shown)
            continue;
        box3 own =
            stated_bounds(item_follow(gltf_entry(&reader->document, "nodes", i), "mesh", "meshes"));
        if (vec3_is_finite(own.low))
            bounds = box3_join(bounds, transform_box(&reader->nodes[i].to_world, own));
    }
    if (vec3_is_finite(bounds.low))
        reader->model_size = box3_diagonal(bounds);
    reader->is_measured = true;
    return reader->model_size;
}
