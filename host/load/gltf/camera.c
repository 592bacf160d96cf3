/* The scene's first camera. */
#include "load/gltf/gltf.h"

static photic_status read_projection(json_item item, photic_camera *camera) {
    static const char *const types[] = {"perspective", "orthographic", NULL};
    item_require(item, "type");
    int type = item_choice(item, "type", types);
    json_item lens = item_child(item, types[type]);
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

/* A camera looks down its node's -z. The target is level with the scene's centre, which makes it a
 * good point to orbit and to focus on. False if the node's scale is zero. */
static bool aim(const transform *to_world, box3 bounds, photic_camera *camera) {
    static const double nearest_target = 0.1; /* of the scene's size */
    vec3 eye = transform_column(to_world, 3), up = vec3_normalize(transform_column(to_world, 1));
    vec3 forward = vec3_normalize(vec3_scale(transform_column(to_world, 2), -1));
    double distance = fmax(vec3_dot(vec3_sub(box3_center(bounds), eye), forward),
                           nearest_target * box3_diagonal(bounds));
    vec3_store(eye, camera->eye);
    vec3_store(vec3_add_scaled(eye, forward, distance), camera->target);
    vec3_store(up, camera->up);
    return distance > 0 && vec3_length(vec3_cross(forward, up)) > 0;
}

photic_status gltf_add_camera(gltf_reader *reader) {
    json_document *document = &reader->document;
    uint32_t count = gltf_count(document, "cameras") ? gltf_count(document, "nodes") : 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!reader->nodes[i].in_scene)
            continue;
        json_item item = item_follow(gltf_entry(document, "nodes", i), "camera", "cameras");
        photic_camera camera = photic_camera_defaults();
        if (!item.json || !aim(&reader->nodes[i].to_world, reader->scene->bounds, &camera))
            continue;
        if (reader->scene->cameras.count) {
            omissions_add(&reader->left_out, "cameras after the first");
            break;
        }
        TRY(read_projection(item, &camera));
        TRY(scene_add_camera(reader->scene, &camera, reader->error));
    }
    return document->status;
}
