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

static bool same_geometry(gltf_reader *reader, json_item a, json_item b) {
    static const char *const keys[] = {"attributes", "indices", "mode", "extensions"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (!json_same(json_find(a.json, keys[i]), json_find(b.json, keys[i])))
            return false;
    /* A shape holds only the attributes that its material reads. */
    const gltf_material *first = gltf_material_of(reader, a), *second = gltf_material_of(reader, b);
    return first->uv_sets[0] == second->uv_sets[0] && first->uv_sets[1] == second->uv_sets[1] &&
           first->uses_uv_set[1] == second->uses_uv_set[1] &&
           material_needs_tangents(&first->material) == material_needs_tangents(&second->material);
}

/* glTF ties a material to a mesh, so one object in many colours is many meshes over the same
 * accessors. Those of one primitive share a shape. */
static photic_status read_shared_mesh(gltf_reader *reader, json_item item, const gltf_pose *pose) {
    gltf_mesh *mesh = &reader->meshes[item.index];
    json_item primitive = item_element(item, "primitives", 0);
    uint32_t positions = item_index(item_child(primitive, "attributes"), "POSITION", "accessors");
    if (!pose->weights.json && positions != GLTF_NONE && item_count(item, "primitives") == 1) {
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
    return gltf_add_mesh(reader, item, pose, mesh);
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

/* One node's mesh, on its way into the scene. */
typedef struct mesh_user {
    json_item node, mesh;
    gltf_pose pose;
    copy_list copies;
    bool has_solids;
    bool shares;   /* its shapes with other nodes, unless it poses them in its own way */
    gltf_mesh own; /* otherwise */
} mesh_user;

/* Gives the instance its shapes, and takes from its transform what their vertices have had. */
static photic_status choose_shapes(gltf_reader *reader, mesh_user *user, instance *instance) {
    gltf_mesh *shapes = user->shares ? &reader->meshes[user->mesh.index] : &user->own;
    gltf_pose *pose = &user->pose;
    bool reshapes = reader->nodes[user->node.index].reshapes;
    if (user->has_solids)
        pose->scaling = reshapes ? instance->to_world : placement_scaling(&instance->to_world);
    if (!shapes->read && user->shares)
        TRY(read_shared_mesh(reader, user->mesh, pose));
    if (!shapes->read || reshapes ||
        (user->has_solids && !scalings_match(&shapes->scaling, &pose->scaling) &&
         placement_has_room(reader->scene, 0, reader->data_bytes)))
        TRY(gltf_add_mesh(reader, user->mesh, pose, shapes));
    if (user->has_solids)
        instance->to_world = placement_after(&instance->to_world, &shapes->scaling);
    instance->first_shape = shapes->first_shape;
    instance->shape_count = shapes->shape_count;
    instance->material = shapes->material;
    return PHOTIC_OK;
}

static photic_status add_copies(gltf_reader *reader, mesh_user *user, const transform *placement) {
    for (uint32_t i = 0; i < user->copies.count; i++) {
        transform last = user->pose.copy;
        if (!copy_transform(&user->copies, i, &user->pose.copy))
            return ITEM_FAIL(user->node, "instance %u has a number that is not finite", i);
        /* An accessor without data gives any number of equal copies from a few bytes. */
        if (i && transform_equals(&user->pose.copy, &last))
            continue;
        instance instance = {.to_world = transform_compose(placement, &user->pose.copy),
                             .object = user->node.index};
        if (!placement_make_invertible(&instance.to_world))
            continue;
        TRY(choose_shapes(reader, user, &instance));
        if (!instance.shape_count)
            break;
        TRY(scene_add_instance(reader->scene, &instance, reader->error));
    }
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
    mesh_user user = {node, item_follow(node, "mesh", "meshes"),
                      .pose = {.node = node.index,
                               .weights = item_member(node, "weights"),
                               .skin = item_follow(node, "skin", "skins"),
                               .animated_weights = own->channels[GLTF_WEIGHTS],
                               .scaling = transform_identity()}};
    gltf_pose *pose = &user.pose;
    TRY(open_copies(reader, node, &user.copies));
    user.has_solids = gltf_has_solids(user.mesh);
    own->reshapes = user.has_solids && own->follows && own->rescales &&
                    placement_has_room(reader->scene,
                                       3 * MIN(count_primitives(user.mesh) + 1, LIMIT_PRIMITIVES) *
                                           user.copies.count,
                                       reader->data_bytes);
    own->scaling = user.has_solids ? placement_scaling(&placement) : transform_identity();
    pose->changes = pose->animated_weights || own->reshapes || gltf_skin_moves(reader, pose->skin);
    user.shares = !pose->skin.json && !pose->weights.json && !pose->changes;
    if (!pose->weights.json)
        pose->weights = item_member(user.mesh, "weights");
    transform_invert(&placement, &pose->to_node);
    TRY(reader->document.status);
    photic_status status = gltf_read_skin(reader, pose);
    if (status == PHOTIC_OK)
        status = add_copies(reader, &user, own->follows ? &own->scaling : &placement);
    free(pose->joints);
    return status;
}

void gltf_move_objects(gltf_reader *reader) {
    for (size_t i = 0; i < reader->playback.moving.count; i++) {
        uint32_t object = reader->playback.moving.items[i];
        gltf_node *node = &reader->nodes[object];
        if (!node->follows)
            continue;
        transform placement = node->to_world;
        bool collapsed = !placement_make_invertible(&placement);
        if (node->reshapes && !collapsed)
            node->scaling = placement_scaling(&placement);
        track *track = &reader->playback.animation->tracks[object];
        track->is_collapsed = collapsed;
        if (!collapsed)
            track->place = placement_after(&placement, &node->scaling);
    }
}
