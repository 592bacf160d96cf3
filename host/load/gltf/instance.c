/* Places a node's mesh: once, or many times with EXT_mesh_gpu_instancing. */
#include "load/common/expansion.h"
#include "load/common/placement.h"
#include "load/gltf/gltf.h"
#include "scene/check.h"
#include "scene/material.h"

enum {
    PART_COUNT = GLTF_WEIGHTS
};

typedef struct copy_list {
    const gltf_accessor *parts[PART_COUNT];
    uint32_t count;
} copy_list;

static photic_status open_copies(gltf_reader *reader, json_item node, copy_list *copies) {
    static const char *const names[PART_COUNT] = {"TRANSLATION", "ROTATION", "SCALE"};
    json_item attributes =
        item_child(item_extension(node, "EXT_mesh_gpu_instancing"), "attributes");
    *copies = (copy_list){.count = 1};
    bool counted = false;
    for (int part = 0; attributes.json && part < PART_COUNT; part++) {
        uint32_t width = part == GLTF_ROTATION ? 4 : 3;
        TRY(gltf_accessor_open(reader, attributes, names[part], width, width,
                               &copies->parts[part]));
        if (!copies->parts[part])
            continue;
        if (counted && copies->parts[part]->count != copies->count)
            return ITEM_FAIL(node, "\"%s\" has %u elements for %u instances", names[part],
                             copies->parts[part]->count, copies->count);
        copies->count = copies->parts[part]->count;
        counted = true;
    }
    return reader->document.status;
}

/* False if a number is not finite. */
static bool copy_transform(const copy_list *copies, uint32_t copy, transform *result) {
    double parts[PART_COUNT][4] = {{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}};
    for (int part = 0; part < PART_COUNT; part++) {
        if (!copies->parts[part])
            continue;
        float values[4] = {0};
        gltf_accessor_element(copies->parts[part], copy, values);
        for (int i = 0; i < 4; i++) {
            if (!isfinite(values[i]))
                return false;
            parts[part][i] = values[i];
        }
    }
    *result =
        gltf_transform_from_parts(parts[GLTF_TRANSLATION], parts[GLTF_ROTATION], parts[GLTF_SCALE]);
    return true;
}

static bool is_same_place(const transform *a, const transform *b) {
    bool same = true;
    for (int i = 0; i < 12; i++)
        same &= a->m[i / 4][i % 4] == b->m[i / 4][i % 4];
    return same;
}

static bool same_geometry(gltf_reader *reader, json_item a, json_item b) {
    static const char *const keys[] = {"attributes", "indices", "mode", "extensions"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const json_t *in_a = json_object_get(a.json, keys[i]),
                     *in_b = json_object_get(b.json, keys[i]);
        if (in_a != in_b && !json_equal(in_a, in_b))
            return false;
    }
    /* A shape holds only the attributes that its material reads. */
    const gltf_material *first = gltf_material_of(reader, a), *second = gltf_material_of(reader, b);
    return first->uv_sets[0] == second->uv_sets[0] && first->uv_sets[1] == second->uv_sets[1] &&
           first->uses_uv_set[1] == second->uses_uv_set[1] &&
           material_needs_tangents(&first->material) == material_needs_tangents(&second->material);
}

/* glTF ties a material to a mesh, so one object in many colours is many meshes over the same
 * accessors. Those of one primitive share a shape. */
static photic_status read_shared_mesh(gltf_reader *reader, json_item item, double scale) {
    gltf_mesh *mesh = &reader->meshes[item.index];
    gltf_pose pose = {.weights = item_member(item, "weights")};
    json_item primitive = item_element(item, "primitives", 0);
    uint32_t positions = item_index(item_child(primitive, "attributes"), "POSITION", "accessors");
    if (!pose.weights.json && positions != GLTF_NONE && item_count(item, "primitives") == 1) {
        uint32_t *user = &reader->position_users[positions];
        if (*user) {
            json_item other = gltf_entry(&reader->document, "meshes", *user - 1);
            if (same_geometry(reader, primitive, item_element(other, "primitives", 0))) {
                *mesh = reader->meshes[other.index];
                mesh->material = (int32_t)gltf_material_of(reader, primitive)->index;
                return PHOTIC_OK;
            }
        }
        *user = item.index + 1;
    }
    return gltf_add_mesh(reader, item, &pose, scale, mesh);
}

/* The shapes are shared between nodes, unless this one poses them in its own way. */
static photic_status node_shapes(gltf_reader *reader, json_item node, const transform *to_world,
                                 gltf_mesh *shapes) {
    json_item mesh = item_follow(node, "mesh", "meshes"), skin = item_follow(node, "skin", "skins");
    gltf_pose pose = {.node = node.index,
                      .weights = item_member(node, "weights"),
                      .skin = skin,
                      .animated_weights = reader->nodes[node.index].channels[GLTF_WEIGHTS]};
    pose.changes = pose.animated_weights || gltf_skin_moves(reader, skin);
    TRY(reader->document.status);
    if (!skin.json && !pose.weights.json && !pose.changes) {
        if (!reader->meshes[mesh.index].read)
            TRY(read_shared_mesh(reader, mesh, placement_scale(to_world)));
        *shapes = reader->meshes[mesh.index];
        return PHOTIC_OK;
    }
    if (!pose.weights.json)
        pose.weights = item_member(mesh, "weights");
    transform_invert(to_world, &pose.to_node);
    photic_status status = gltf_read_skin(reader, &pose);
    if (status == PHOTIC_OK)
        status = gltf_add_mesh(reader, mesh, &pose, placement_scale(to_world), shapes);
    free(pose.joints);
    return status;
}

/* The fewest primitives that one reading of the mesh stores. */
static uint64_t count_primitives(json_item mesh) {
    uint64_t corners = 0;
    for (size_t i = 0; i < item_count(mesh, "primitives"); i++) {
        json_item primitive = item_element(mesh, "primitives", i);
        json_item list =
            item_has(primitive, "indices")
                ? item_follow(primitive, "indices", "accessors")
                : item_follow(item_child(primitive, "attributes"), "POSITION", "accessors");
        corners += MIN(item_size(list, "count", 0), UINT32_MAX);
    }
    return corners / 3;
}

photic_status gltf_check_totals(gltf_reader *reader) {
    json_document *document = &reader->document;
    uint64_t instances = 0, primitives = 0;
    for (uint32_t i = 0; i < gltf_count(document, "nodes"); i++) {
        json_item node = gltf_entry(document, "nodes", i);
        if (!reader->nodes[i].shown || !item_has(node, "mesh"))
            continue;
        copy_list copies;
        TRY(open_copies(reader, node, &copies));
        instances += copies.count;
        /* A mesh of one primitive may share another's shape, and then costs nothing. */
        json_item mesh = item_follow(node, "mesh", "meshes");
        TRY(document->status);
        bool *counted = &reader->meshes[mesh.index].counted;
        if (item_has(node, "skin") || item_has(node, "weights") ||
            reader->nodes[i].channels[GLTF_WEIGHTS] ||
            (!*counted && item_count(mesh, "primitives") > 1))
            primitives += count_primitives(mesh);
        *counted = true;
    }
    TRY(check_count("instances", instances, LIMIT_INSTANCES, reader->error));
    TRY(check_count("primitives", primitives, LIMIT_PRIMITIVES, reader->error));
    /* Many nodes can share one list of copies. */
    if (instances * sizeof(instance) > expansion_limit(reader->data_bytes))
        return FAIL_INPUT(reader->error, "with its instances it " EXPANDS_TOO_FAR);
    return PHOTIC_OK;
}

photic_status gltf_add_instances(gltf_reader *reader, json_item node) {
    gltf_node *own = &reader->nodes[node.index];
    own->follows = own->moves && !item_has(node, "skin");
    transform placement = own->to_world;
    if (!placement_make_invertible(&placement)) {
        if (!item_has(node, "skin") && !own->follows)
            return PHOTIC_OK;
        placement = transform_identity();
    }
    gltf_mesh shapes;
    copy_list copies;
    TRY(node_shapes(reader, node, &placement, &shapes));
    if (own->follows)
        placement = transform_identity();
    TRY(open_copies(reader, node, &copies));
    instance instance = {.first_shape = shapes.first_shape,
                         .shape_count = shapes.shape_count,
                         .material = shapes.material,
                         .object = node.index};
    transform last;
    for (uint32_t i = 0; shapes.shape_count && i < copies.count; i++) {
        transform copy;
        if (!copy_transform(&copies, i, &copy))
            return ITEM_FAIL(node, "instance %u has a number that is not finite", i);
        /* An accessor without data gives any number of equal copies from a few bytes. */
        if (i && is_same_place(&copy, &last))
            continue;
        last = copy;
        instance.to_world = transform_compose(&placement, &copy);
        if (placement_make_invertible(&instance.to_world))
            TRY(scene_add_instance(reader->scene, &instance, reader->error));
    }
    return PHOTIC_OK;
}

photic_status gltf_move_objects(gltf_reader *reader) {
    for (size_t i = 0; i < reader->playback.moving.count; i++) {
        uint32_t object = reader->playback.moving.items[i];
        gltf_node *node = &reader->nodes[object];
        if (!node->follows)
            continue;
        transform placement = node->to_world;
        bool collapsed = !placement_make_invertible(&placement);
        double rows[16] = {[15] = 1};
        memcpy(rows, placement.m, sizeof placement.m);
        if (!collapsed)
            TRY(photic_scene_set_pose(reader->scene, object, rows, reader->error));
        /* Otherwise what the user has hidden would come back. */
        if (collapsed != node->collapsed)
            TRY(photic_scene_set_visible(reader->scene, object, !collapsed, reader->error));
        node->collapsed = collapsed;
    }
    return PHOTIC_OK;
}
