/* The camera that the user chose, or else the scene's first. */
#include "scene/camera.h"
#include "load/gltf/gltf.h"
#include "scene/crossing.h"
#include "scene/store.h"

/* Of a picture in which a near plane is sure to be obeyed. */
#define WIDEST_ASPECT 4

static photic_status read_projection(json_item item, photic_camera *camera) {
    static const char *const types[] = {"perspective", "orthographic", NULL};
    item_require(item, "type");
    int type = item_choice(item, "type", types);
    json_item lens = item_child(item, types[type]);
    camera->near = fmax(item_number(lens, "znear", 0), 0);
    if (type == 0) {
        camera->fov = item_number(lens, "yfov", 0) / radians(1);
        if (!(camera->fov > 0 && camera->fov < 180))
            return ITEM_FAIL(item, "\"yfov\" must be between 0 and pi");
    } else {
        camera->projection = PHOTIC_ORTHOGRAPHIC;
        camera->height = 2 * fabs(item_number(lens, "ymag", 0));
        if (camera->height == 0)
            return ITEM_FAIL(item, "\"ymag\" must be a number other than 0");
    }
    return item.document->status;
}

/* A camera looks down its node's -z. False if the node's scale is zero. */
static bool aim(const transform *to_world, box3 bounds, photic_camera *camera) {
    vec3 eye = transform_column(to_world, 3), up = vec3_normalize(transform_column(to_world, 1));
    vec3 forward = vec3_normalize(vec3_scale(transform_column(to_world, 2), -1));
    vec3_store(eye, camera->eye);
    camera_aim_into(camera, forward, bounds);
    vec3_store(up, camera->up);
    return vec3_length(vec3_cross(forward, up)) > 0;
}

static bool boxes_meet(box3 a, box3 b) {
    return !(vec3_largest(vec3_max(vec3_sub(a.low, b.high), vec3_sub(b.low, a.high))) > 0);
}

static bool shape_may_enter(const shape *shape, box3 box) {
    uint32_t count = boxes_meet(shape->bounds, box) ? shape->count : 0;
    for (uint32_t i = 0; i < count; i++)
        if (boxes_meet(shape_primitive_box(shape, i), box))
            return true;
    return false;
}

/* Whether anything may lie in the part of the view that is before the near plane. */
static bool may_cut(const photic_scene *scene, const photic_camera *camera) {
    double half = camera->projection == PHOTIC_ORTHOGRAPHIC
                      ? camera->height / 2
                      : camera->near * tan(radians(camera->fov) / 2);
    box3 cut = {{-WIDEST_ASPECT * half, -half, 0}, {WIDEST_ASPECT * half, half, camera->near}};
    transform pose = camera_pose(camera), to_shape;
    for (size_t i = 0; i < scene->instances.count; i++) {
        const instance *placed = &scene->instances.items[i];
        if (!transform_invert(&placed->to_world, &to_shape))
            return true;
        to_shape = transform_compose(&to_shape, &pose);
        box3 box = transform_box(&to_shape, cut);
        for (uint32_t k = 0; k < placed->shape_count; k++)
            if (shape_may_enter(&scene->shapes.items[placed->first_shape + k], box))
                return true;
    }
    return false;
}

/* Every camera has a near plane, and most are too close to cut anything. Without it, such a camera
 * has the fingerprint that checkpoints of 0.1.0 know it by. */
static void drop_idle_near_plane(const photic_scene *scene, photic_camera *camera) {
    vec3 eye = vec3_from(camera->eye);
    vec3 forward = vec3_normalize(vec3_sub(vec3_from(camera->target), eye));
    if (box_least_depth(scene->bounds, eye, forward) >= camera->near || !may_cut(scene, camera))
        camera->near = 0;
}

static bool is_called(gltf_reader *reader, uint32_t node, const char *wanted) {
    const char *name = reader->scene->object_names.items[node];
    return name && strcmp(name, wanted) == 0 &&
           item_has(gltf_entry(&reader->document, "nodes", node), "camera");
}

/* Users know a camera by its node's name as often as by its own. `chosen` gets its index, or
 * GLTF_NONE if only a node has the name. */
static photic_status choose(gltf_reader *reader, const char *wanted, uint32_t *chosen) {
    json_document *document = &reader->document;
    name_list *names = &reader->scene->camera_names;
    for (uint32_t i = 0; i < gltf_count(document, "cameras"); i++)
        TRY(names_append(names, item_string(gltf_entry(document, "cameras", i), "name", NULL),
                         reader->error));
    for (uint32_t i = 0; names->count && i < gltf_count(document, "nodes"); i++) {
        uint32_t camera = item_index(gltf_entry(document, "nodes", i), "camera", "cameras");
        const char *name = reader->scene->object_names.items[i];
        if (camera != GLTF_NONE && !names->items[camera])
            TRY(names_set(names, camera, name, reader->error));
    }
    if (!wanted || pick_by_name(names, wanted, "camera", chosen, NULL) == PHOTIC_OK)
        return document->status;
    *chosen = GLTF_NONE;
    for (uint32_t i = 0; i < gltf_count(document, "nodes"); i++)
        if (is_called(reader, i, wanted))
            return document->status;
    return pick_by_name(names, wanted, "camera", chosen, reader->error);
}

photic_status gltf_add_camera(gltf_reader *reader) {
    json_document *document = &reader->document;
    const char *wanted = reader->source->camera;
    bool is_automatic = wanted && strcmp(wanted, AUTOMATIC_CAMERA) == 0;
    uint32_t chosen = GLTF_NONE;
    TRY(choose(reader, is_automatic ? NULL : wanted, &chosen));
    uint32_t count =
        gltf_count(document, "cameras") && !is_automatic ? gltf_count(document, "nodes") : 0;
    for (uint32_t i = 0; i < count; i++) {
        json_item item = item_follow(gltf_entry(document, "nodes", i), "camera", "cameras");
        photic_camera camera = photic_camera_defaults();
        if (!item.json ||
            (wanted ? item.index != chosen && !is_called(reader, i, wanted)
                    : !reader->nodes[i].in_scene) ||
            !aim(&reader->nodes[i].to_world, reader->scene->bounds, &camera))
            continue;
        if (reader->scene->cameras.count) {
            if (!wanted)
                omissions_add(&reader->left_out, "cameras after the first");
            break;
        }
        TRY(read_projection(item, &camera));
        if (!reader->source->animation)
            drop_idle_near_plane(reader->scene, &camera);
        TRY(scene_add_camera(reader->scene, &camera, reader->error));
        reader->playback.camera = i;
    }
    if (wanted && !is_automatic && !reader->scene->cameras.count)
        return FAIL_INPUT(reader->error, "no node places the camera \"%s\"", wanted);
    return document->status;
}

/* Its target follows the bounds, which an animation settles after the camera is added. */
void gltf_move_camera(gltf_reader *reader) {
    scene_animation *animation = reader->playback.animation;
    photic_camera camera = animation->camera;
    if (animation->has_camera &&
        aim(&reader->nodes[reader->playback.camera].to_world, animation->bounds, &camera))
        animation->camera = camera;
}
