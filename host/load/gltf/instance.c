/* Places a node's mesh: once, or many times with EXT_mesh_gpu_instancing. */
#include "load/gltf/gltf.h"
#include "load/placement.h"

enum {
    TRANSLATION,
    ROTATION,
    SCALE,
    PART_COUNT
};

typedef struct copy_list {
    const gltf_accessor *parts[PART_COUNT];
    uint32_t count;
} copy_list;

static photic_status open_copies(gltf_reader *reader, gltf_item node, copy_list *copies) {
    static const char *const names[PART_COUNT] = {"TRANSLATION", "ROTATION", "SCALE"};
    gltf_item attributes =
        item_child(item_extension(node, "EXT_mesh_gpu_instancing"), "attributes");
    *copies = (copy_list){.count = 1};
    bool counted = false;
    for (int part = 0; attributes.json && part < PART_COUNT; part++) {
        uint32_t width = part == ROTATION ? 4 : 3;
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
    *result = gltf_transform_from_parts(parts[TRANSLATION], parts[ROTATION], parts[SCALE]);
    return true;
}

/* The shapes are shared between nodes, unless this one poses them in its own way. */
static photic_status node_shapes(gltf_reader *reader, gltf_item node, const transform *to_world,
                                 gltf_mesh *shapes) {
    gltf_item mesh = item_follow(node, "mesh", "meshes"), skin = item_follow(node, "skin", "skins");
    gltf_pose pose = {.weights = item_array(node, "weights")};
    TRY(reader->document.status);
    gltf_mesh *shared = skin.json || pose.weights ? NULL : &reader->meshes[mesh.index];
    if (shared && shared->read) {
        *shapes = *shared;
        return PHOTIC_OK;
    }
    if (!pose.weights)
        pose.weights = item_array(mesh, "weights");
    /* A skinned vertex ignores the node's transform, so the joints undo it. */
    transform to_node;
    photic_status status = PHOTIC_OK;
    if (skin.json && transform_invert(to_world, &to_node))
        status = gltf_read_skin(reader, skin, &to_node, &pose);
    if (status == PHOTIC_OK)
        status = gltf_add_mesh(reader, mesh, &pose, placement_scale(to_world), shapes);
    free(pose.joints);
    if (status == PHOTIC_OK && shared)
        *shared = *shapes;
    return status;
}

photic_status gltf_add_instances(gltf_reader *reader, gltf_item node, const transform *to_world) {
    transform placement = *to_world;
    if (!placement_make_invertible(&placement)) {
        if (!item_has(node, "skin"))
            return PHOTIC_OK;
        placement = transform_identity();
    }
    gltf_mesh shapes;
    copy_list copies;
    TRY(node_shapes(reader, node, &placement, &shapes));
    TRY(open_copies(reader, node, &copies));
    instance instance = {.first_shape = shapes.first_shape,
                         .shape_count = shapes.shape_count,
                         .material = -1,
                         .object = node.index};
    for (uint32_t i = 0; shapes.shape_count && i < copies.count; i++) {
        transform copy;
        if (!copy_transform(&copies, i, &copy))
            return ITEM_FAIL(node, "instance %u has a number that is not finite", i);
        instance.to_world = transform_compose(&placement, &copy);
        if (placement_make_invertible(&instance.to_world))
            TRY(scene_add_instance(reader->scene, &instance, reader->error));
    }
    return PHOTIC_OK;
}
