/* A scene file's cameras. Each entry that --cameras writes is one, as it stands. */
#include "load/scene_file/reader.h"
#include "scene/camera.h"

/* Two statements of one thing may differ by this share, as numbers cut to 7 digits do. */
#define AGREEMENT 1e-5

void item_matrix(json_item at, size_t side, double *rows) {
    if (!json_is(item_at(at, 0).json, TYPE_ARRAY)) {
        item_numbers(at, NULL, side * side, rows);
        return;
    }
    if (item_count(at, NULL) != side)
        item_report(at, "expected %zu rows of %zu numbers", side, side);
    for (size_t row = 0; row < side; row++)
        item_numbers(item_at(at, row), NULL, side, rows + row * side);
}

static photic_status read_intrinsics(json_item at, photic_camera *camera) {
    if (item_count(at, NULL) != 9 && !json_is(item_at(at, 0).json, TYPE_ARRAY)) {
        item_numbers(at, NULL, COUNT_OF(camera->intrinsics), camera->intrinsics);
        return at.document->status;
    }
    double matrix[9] = {0};
    item_matrix(at, 3, matrix);
    return item_locate(at, photic_camera_set_intrinsics(camera, matrix, at.document->error));
}

/* Beside `width`, `height` is the picture's. Alone it is an orthographic view's. */
static photic_status read_scale(json_item at, photic_camera *camera) {
    static const char *const keys[] = {[PHOTIC_FOV_Y] = "fov",
                                       [PHOTIC_FOV_X] = "fov_x",
                                       [PHOTIC_INTRINSICS] = "intrinsics",
                                       [PHOTIC_ORTHOGRAPHIC] = "height"};
    bool has_size = item_has(at, "width");
    const char *chosen = NULL;
    for (size_t i = 0; i < COUNT_OF(keys) - has_size; i++) {
        if (!item_has(at, keys[i]))
            continue;
        if (chosen)
            return ITEM_FAIL(at, "give \"%s\" or \"%s\", not both", chosen, keys[i]);
        chosen = keys[i];
        camera->projection = (photic_projection)i;
    }
    if (has_size) {
        item_require(at, "height");
        camera->intrinsics_size[0] = (uint32_t)item_whole(at, "width", 1, UINT32_MAX, 1);
        camera->intrinsics_size[1] = (uint32_t)item_whole(at, "height", 1, UINT32_MAX, 1);
    }
    return read_intrinsics(item_member(at, "intrinsics"), camera);
}

/* K gives pixels for each scene unit, and an axis off the centre is the same as a moved camera. */
static photic_status make_orthographic(json_item at, photic_camera *camera) {
    if (camera->projection == PHOTIC_ORTHOGRAPHIC)
        return PHOTIC_OK;
    if (camera->projection != PHOTIC_INTRINSICS)
        return ITEM_FAIL(at, "an orthographic view needs \"height\" or \"intrinsics\"");
    const double *k = camera->intrinsics;
    if (!(k[1] > 0 && fabs(k[0] - k[1]) <= AGREEMENT * k[1]))
        return ITEM_FAIL(at, "in an orthographic view, fx and fy must be the same and above 0");
    double right = ((camera->intrinsics_size[0] - 1) / 2.0 - k[2]) / k[1];
    double down = ((camera->intrinsics_size[1] - 1) / 2.0 - k[3]) / k[1];
    camera->projection = PHOTIC_ORTHOGRAPHIC;
    camera->height = camera->intrinsics_size[1] / k[1];
    if (!point_is_given(camera->eye) || !point_is_given(camera->target))
        return PHOTIC_OK;
    transform pose = camera_pose(camera);
    vec3 shift = transform_vector(&pose, (vec3){right, down, 0});
    vec3_store(vec3_add(vec3_from(camera->eye), shift), camera->eye);
    vec3_store(vec3_add(vec3_from(camera->target), shift), camera->target);
    return PHOTIC_OK;
}

static photic_status read_lens(json_item at, photic_camera *camera) {
    static const char *const names[] = {"perspective", "fisheye", "equirectangular", "orthographic",
                                        NULL};
    int choice = item_choice(at, "projection", names);
    bool is_orthographic = choice > PHOTIC_EQUIRECTANGULAR;
    camera->lens = is_orthographic ? PHOTIC_RECTILINEAR : (photic_lens)choice;
    item_numbers(at, "distortion", item_count(at, "distortion") == 4 ? 4 : 5, camera->distortion);
    TRY(read_scale(at, camera));
    if (is_orthographic)
        return make_orthographic(at, camera);
    if (item_has(at, "projection") && camera->projection == PHOTIC_ORTHOGRAPHIC)
        return ITEM_FAIL(at, "\"height\" without \"width\" is for an orthographic view");
    bool has_fov = item_has(at, "fov") || item_has(at, "fov_x");
    if (camera->lens == PHOTIC_FISHEYE && !has_fov)
        camera->fov = 180;
    return PHOTIC_OK;
}

static bool poses_agree(const photic_camera *a, const photic_camera *b) {
    transform first = camera_pose(a), second = camera_pose(b);
    double size = vec3_length(vec3_from(a->eye)) +
                  vec3_length(vec3_sub(vec3_from(a->target), vec3_from(a->eye)));
    for (int column = 0; column < 4; column++)
        if (!(vec3_length(
                  vec3_sub(transform_column(&first, column), transform_column(&second, column))) <=
              AGREEMENT * (column < 3 ? 1 : size)))
            return false;
    return true;
}

photic_status pose_camera(json_item at, const double rows[16], box3 bounds, photic_camera *camera) {
    TRY(item_locate(at, photic_camera_set_pose(camera, rows, at.document->error)));
    camera_aim_into(camera, vec3_normalize((vec3){rows[2], rows[6], rows[10]}), bounds);
    return PHOTIC_OK;
}

/* The first statement of the pose counts, and any other must agree with it. */
static photic_status read_pose(json_item at, bool is_inverse, box3 bounds, photic_camera *camera) {
    if (!at.json)
        return PHOTIC_OK;
    photic_error *error = at.document->error;
    double rows[16] = {0};
    item_matrix(at, 4, rows);
    transform given, inverse;
    TRY(item_locate(at, transform_from_rows(rows, &given, error)));
    if (is_inverse && transform_invert(&given, &inverse))
        memcpy(rows, inverse.m, sizeof inverse.m);
    if (!point_is_given(camera->eye) && !point_is_given(camera->target))
        return pose_camera(at, rows, bounds, camera);
    photic_camera posed = *camera;
    TRY(pose_camera(at, rows, bounds, &posed));
    if (!poses_agree(camera, &posed))
        return ITEM_FAIL(at, "it disagrees with the camera's other keys; keep one of "
                             "\"camera_to_world\", \"world_to_camera\" and \"eye\"");
    return PHOTIC_OK;
}

photic_camera unplaced_camera(const photic_settings *settings) {
    photic_camera camera = photic_camera_defaults();
    camera.eye[0] = camera.target[0] = NAN;
    camera.intrinsics_size[0] = settings->width;
    camera.intrinsics_size[1] = settings->height;
    return camera;
}

photic_status parse_camera(json_item at, box3 bounds, photic_camera *camera) {
    const field fields[] = {{"eye", FIELD_VECTOR, camera->eye},
                            {"target", FIELD_VECTOR, camera->target},
                            {"up", FIELD_VECTOR, camera->up},
                            {"fov", FIELD_NUMBER, &camera->fov},
                            {"fov_x", FIELD_NUMBER, &camera->fov},
                            {"height", FIELD_LENGTH, &camera->height},
                            {"aperture", FIELD_NUMBER, &camera->aperture},
                            {"focus", FIELD_LENGTH, &camera->focus},
                            {"near", FIELD_NUMBER, &camera->near},
                            {.key = "intrinsics"},
                            {.key = "projection"},
                            {.key = "distortion"},
                            {.key = "camera_to_world"},
                            {.key = "world_to_camera"},
                            {.key = "width"},
                            {.key = "file"}};
    TRY(item_fields(at, fields, COUNT_OF(fields)));
    TRY(read_pose(item_member(at, "camera_to_world"), false, bounds, camera));
    TRY(read_pose(item_member(at, "world_to_camera"), true, bounds, camera));
    return read_lens(at, camera);
}
