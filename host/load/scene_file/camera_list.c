/* The list of a scene file's cameras, which may stand in a file of its own: one that --cameras
 * wrote, or a NeRF transforms.json. */
#include "base/file.h"
#include "load/scene_file/reader.h"
#include "scene/camera.h"
#include "scene/check.h"

static photic_status read_camera(scene_reader *reader, json_item at) {
    photic_camera camera = unplaced_camera(&reader->scene->settings);
    TRY(parse_camera(at, reader->scene->bounds, &camera));
    return item_locate(at, scene_add_partial_camera(reader->scene, &camera, at.document->error));
}

/* A frame's value, or else the one for all frames. */
static double nerf_number(json_item root, json_item frame, const char *key, double fallback) {
    return item_number(frame, key, item_number(root, key, fallback));
}

static void read_nerf_lens(json_item root, json_item frame, photic_camera *camera) {
    static const char *const models[] = {"OPENCV",  "OPENCV_FISHEYE", "EQUIRECTANGULAR",
                                         "PINHOLE", "SIMPLE_PINHOLE", NULL};
    static const char *const keys[2][5] = {{"k1", "k2", "p1", "p2", "k3"},
                                           {"k1", "k2", "k3", "k4"}};
    int model = item_choice(item_has(frame, "camera_model") ? frame : root, "camera_model", models);
    camera->lens = model <= PHOTIC_EQUIRECTANGULAR ? (photic_lens)model : PHOTIC_RECTILINEAR;
    bool is_fisheye = camera->lens == PHOTIC_FISHEYE;
    for (int i = 0; i < 5 - is_fisheye; i++)
        camera->distortion[i] = nerf_number(root, frame, keys[is_fisheye][i], 0);
    uint32_t *size = camera->intrinsics_size;
    for (int axis = 0; axis < 2; axis++) {
        const char *key = axis ? "h" : "w";
        size[axis] = (uint32_t)item_whole(item_has(frame, key) ? frame : root, key, 1, UINT32_MAX,
                                          size[axis]);
    }
    double fx = nerf_number(root, frame, "fl_x", 0);
    double unit = camera->lens == PHOTIC_EQUIRECTANGULAR ? M_PI : 1;
    const double intrinsics[4] = {fx / unit, nerf_number(root, frame, "fl_y", fx) / unit,
                                  nerf_number(root, frame, "cx", size[0] / 2.0) - 0.5,
                                  nerf_number(root, frame, "cy", size[1] / 2.0) - 0.5};
    memcpy(camera->intrinsics, intrinsics, sizeof intrinsics);
    camera->projection = fx != 0 ? PHOTIC_INTRINSICS : PHOTIC_FOV_X;
    camera->fov = nerf_number(root, frame, "camera_angle_x", 0) / radians(1);
    if (fx == 0 && camera->fov == 0)
        item_report(frame, "it has neither \"fl_x\" nor \"camera_angle_x\"");
}

static photic_status read_nerf_frame(scene_reader *reader, json_item root, json_item frame) {
    photic_error *error = frame.document->error;
    photic_camera camera = unplaced_camera(&reader->scene->settings);
    double rows[16] = {0};
    item_require(frame, "transform_matrix");
    item_matrix(item_member(frame, "transform_matrix"), 4, rows);
    for (size_t row = 0; row < 3; row++) /* from OpenGL's axes */
        rows[4 * row + 1] *= -1, rows[4 * row + 2] *= -1;
    read_nerf_lens(root, frame, &camera);
    TRY(pose_camera(frame, rows, reader->scene->bounds, &camera));
    return item_locate(frame, scene_add_camera(reader->scene, &camera, error));
}

static photic_status read_views(scene_reader *reader, json_item root) {
    bool is_nerf = !item_has(root, "views");
    json_item list = item_member(root, is_nerf ? "frames" : "views");
    if (!list.json)
        return ITEM_FAIL(root, "it has neither \"views\" nor \"frames\"");
    for (size_t i = 0; i < item_count(list, NULL); i++)
        TRY(is_nerf ? read_nerf_frame(reader, root, item_at(list, i))
                    : read_camera(reader, item_at(list, i)));
    return root.document->status;
}

static photic_status read_camera_file(scene_reader *reader, const char *path, photic_error *error) {
    file_data file;
    TRY(scene_add_input_file(reader->scene, path, error));
    TRY(file_read(path, &file, error));
    json_document document = {.path = path, .error = error};
    photic_status status = json_document_parse(&document, file.bytes, file.size);
    free(file.bytes);
    TRY(status);
    return json_document_close(&document, read_views(reader, json_root(&document)));
}

static photic_status read_list_of_cameras(scene_reader *reader, json_item list) {
    if (!json_is(list.json, TYPE_STRING)) {
        for (size_t i = 0; i < item_count(list, NULL); i++)
            TRY(read_camera(reader, item_at(list, i)));
        return list.document->status;
    }
    char *path = NULL;
    TRY(find_named_file(reader, list, &path));
    photic_status status = read_camera_file(reader, path, list.document->error);
    free(path);
    return item_locate(list, status);
}

/* A camera's `up` may lean with it, while the world's zenith does not. */
static vec3 nearest_axis(vec3 v) {
    if (fabs(v.y) >= fmax(fabs(v.x), fabs(v.z)))
        return (vec3){0, copysign(1, v.y), 0};
    return fabs(v.z) >= fabs(v.x) ? (vec3){0, 0, copysign(1, v.z)} : (vec3){copysign(1, v.x), 0, 0};
}

photic_status read_cameras(scene_reader *reader, json_item root) {
    photic_scene *scene = reader->scene;
    json_item camera = item_member(root, "camera"), cameras = item_member(root, "cameras");
    if (camera.json && cameras.json)
        return ITEM_FAIL(root, "give \"camera\" or \"cameras\", not both");
    if (!camera.json && !cameras.json)
        return PHOTIC_OK;
    TRY(camera.json ? read_camera(reader, camera) : read_list_of_cameras(reader, cameras));
    if (scene->cameras.count == 0)
        return ITEM_FAIL(cameras, "the list is empty");
    const photic_camera *first = &scene->cameras.items[0];
    json_item render = item_member(root, "render");
    if (!item_has(render, "up"))
        vec3_store(nearest_axis(vec3_from(first->up)), scene->settings.up);
    if (!item_has(render, "size")) {
        scene->settings.width = first->intrinsics_size[0];
        scene->settings.height = first->intrinsics_size[1];
    }
    return item_locate(camera.json ? camera : cameras,
                       settings_check(&scene->settings, root.document->error));
}
