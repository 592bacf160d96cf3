#include "scene/camera.h"

#include "scene/check.h"
#include "scene/lens.h"

/* The sine of the smallest angle between the view and `up` that still tells which way is right. */
#define LEAST_TILT 1e-9

photic_camera photic_camera_defaults(void) {
    return (photic_camera){
        .eye = {0, 0, 1}, .up = {0, 1, 0}, .projection = PHOTIC_FOV_Y, .fov = 45, .height = 1};
}

static photic_status warp_check(const photic_camera *camera, photic_error *error) {
    TRY(check_index("lens", camera->lens, PHOTIC_EQUIRECTANGULAR + 1, error));
    bool is_orthographic = camera->projection == PHOTIC_ORTHOGRAPHIC;
    if (is_orthographic && camera->lens != PHOTIC_RECTILINEAR)
        return FAIL_INPUT(error, "an orthographic view cannot be a fisheye or equirectangular");
    if (!camera_is_distorted(camera))
        return PHOTIC_OK;
    for (size_t i = 0; i < COUNT_OF(camera->distortion); i++)
        TRY(check_number("distortion", camera->distortion[i], error));
    if (is_orthographic || camera->lens == PHOTIC_EQUIRECTANGULAR)
        return FAIL_INPUT(error, "only a perspective or fisheye view can have distortion");
    if (camera->lens == PHOTIC_FISHEYE && camera->distortion[4] != 0)
        return FAIL_INPUT(error, "a fisheye's distortion is four numbers: OpenCV's k1 to k4");
    return PHOTIC_OK;
}

static photic_status lens_check(const photic_camera *camera, photic_error *error) {
    TRY(warp_check(camera, error));
    TRY(check_amount("aperture", camera->aperture, error));
    TRY(check_amount("focus", camera->focus, error));
    TRY(check_amount("near", camera->near, error));
    TRY(check_index("projection", camera->projection, PHOTIC_ORTHOGRAPHIC + 1, error));
    if (camera->projection == PHOTIC_ORTHOGRAPHIC)
        return check_positive("height", camera->height, error);
    if (camera->projection == PHOTIC_INTRINSICS) {
        TRY(check_positive("intrinsics: fx", camera->intrinsics[0], error));
        TRY(check_positive("intrinsics: fy", camera->intrinsics[1], error));
        TRY(check_number("intrinsics: cx", camera->intrinsics[2], error));
        return check_number("intrinsics: cy", camera->intrinsics[3], error);
    }
    const char *key = camera->projection == PHOTIC_FOV_X ? "fov_x" : "fov";
    if (camera->lens == PHOTIC_RECTILINEAR && !(camera->fov > 0 && camera->fov < 180))
        return FAIL_INPUT(error, "%s must be above 0 and below 180 degrees, not %.7g", key,
                          camera->fov);
    if (camera->lens == PHOTIC_FISHEYE && !(camera->fov > 0 && camera->fov <= 360))
        return FAIL_INPUT(error, "a fisheye's %s must be above 0 and at most 360 degrees, not %.7g",
                          key, camera->fov);
    return PHOTIC_OK;
}

photic_status camera_check(const photic_camera *camera, photic_error *error) {
    TRY(check_point("eye", vec3_from(camera->eye), error));
    TRY(check_point("target", vec3_from(camera->target), error));
    TRY(check_direction("up", vec3_from(camera->up), error));
    vec3 forward = vec3_normalize(vec3_sub(vec3_from(camera->target), vec3_from(camera->eye)));
    if (vec3_length(forward) == 0)
        return FAIL_INPUT(error, "eye and target are the same point");
    if (vec3_length(vec3_cross(forward, vec3_normalize(vec3_from(camera->up)))) < LEAST_TILT)
        return FAIL_INPUT(error, "up lies along the line from eye to target; choose another up");
    return lens_check(camera, error);
}

static void set_focal_lengths(const photic_camera *camera, double width, double height,
                              camera_frame *frame) {
    frame->cx = width / 2;
    frame->cy = height / 2;
    if (camera->projection == PHOTIC_ORTHOGRAPHIC) {
        frame->fx = frame->fy = height / camera->height;
    } else if (camera->projection == PHOTIC_INTRINSICS) {
        double scale_x = camera->intrinsics_size[0] ? width / camera->intrinsics_size[0] : 1;
        double scale_y = camera->intrinsics_size[1] ? height / camera->intrinsics_size[1] : 1;
        frame->fx = camera->intrinsics[0] * scale_x;
        frame->fy = camera->intrinsics[1] * scale_y;
        frame->cx = (camera->intrinsics[2] + 0.5) * scale_x;
        frame->cy = (camera->intrinsics[3] + 0.5) * scale_y;
    } else if (camera->lens == PHOTIC_EQUIRECTANGULAR) {
        frame->fx = width / (2 * M_PI);
        frame->fy = height / M_PI;
    } else {
        double side = camera->projection == PHOTIC_FOV_X ? width : height;
        double angle = radians(camera->fov);
        frame->fx = frame->fy =
            side / (camera->lens == PHOTIC_FISHEYE ? angle : 2 * tan(angle / 2));
    }
}

photic_status camera_resolve(const photic_camera *camera, const photic_settings *settings,
                             camera_frame *frame, photic_error *error) {
    TRY(settings_check(settings, error));
    photic_status status = camera_check(camera, error);
    if (status != PHOTIC_OK) {
        error_prefix(error, "camera");
        return status;
    }
    vec3 view = vec3_sub(vec3_from(camera->target), vec3_from(camera->eye));
    transform pose = camera_pose(camera);
    *frame = (camera_frame){.eye = vec3_from(camera->eye),
                            .right = transform_column(&pose, 0),
                            .down = transform_column(&pose, 1),
                            .forward = transform_column(&pose, 2),
                            .orthographic = camera->projection == PHOTIC_ORTHOGRAPHIC,
                            .aperture = camera->aperture,
                            .near = camera->lens == PHOTIC_RECTILINEAR ? camera->near : 0,
                            .focus = camera->focus > 0 ? camera->focus : vec3_length(view)};
    lens_resolve(camera, frame);
    set_focal_lengths(camera, settings->width, settings->height, frame);
    return PHOTIC_OK;
}

photic_status photic_camera_orbit(photic_camera *camera, const photic_settings *settings,
                                  double degrees, photic_error *error) {
    REQUIRE(camera && settings, error);
    TRY(check_direction("up", vec3_from(settings->up), error));
    TRY(check_number("the angle", degrees, error));
    /* Rounding must not make a turntable's first view differ from the plain one. */
    if (degrees == 0)
        return PHOTIC_OK;
    transform turn = transform_rotation(vec3_normalize(vec3_from(settings->up)), radians(degrees));
    vec3 target = vec3_from(camera->target);
    vec3 arm = transform_vector(&turn, vec3_sub(vec3_from(camera->eye), target));
    vec3_store(vec3_add(target, arm), camera->eye);
    vec3_store(transform_vector(&turn, vec3_from(camera->up)), camera->up);
    return PHOTIC_OK;
}

photic_status photic_camera_matrices(const photic_camera *camera, const photic_settings *settings,
                                     photic_view_matrices *matrices, photic_error *error) {
    REQUIRE(camera && settings && matrices, error);
    camera_frame frame;
    TRY(camera_resolve(camera, settings, &frame, error));
    *matrices = (photic_view_matrices){
        .intrinsics = {{frame.fx, 0, frame.cx - 0.5}, {0, frame.fy, frame.cy - 0.5}, {0, 0, 1}},
        .world_to_camera = {[3] = {0, 0, 0, 1}},
        .camera_to_world = {[3] = {0, 0, 0, 1}}};
    const vec3 axes[3] = {frame.right, frame.down, frame.forward};
    for (int row = 0; row < 3; row++) {
        vec3_store(axes[row], matrices->world_to_camera[row]);
        matrices->world_to_camera[row][3] = -vec3_dot(axes[row], frame.eye);
        for (int column = 0; column < 3; column++)
            matrices->camera_to_world[row][column] = vec3_at(axes[column], row);
        matrices->camera_to_world[row][3] = vec3_at(frame.eye, row);
    }
    return PHOTIC_OK;
}

double box_least_depth(box3 box, vec3 eye, vec3 forward) {
    double least = INFINITY;
    for (int corner = 0; corner < 8; corner++)
        least = fmin(least, vec3_dot(vec3_sub(box3_corner(box, corner), eye), forward));
    return least;
}

world_axes world_axes_about(vec3 up) {
    up = vec3_normalize(up);
    vec3 right = fabs(up.x) < M_SQRT1_2 ? (vec3){1, 0, 0} : (vec3){0, -copysign(1, up.x), 0};
    right = vec3_normalize(vec3_add_scaled(right, up, -vec3_dot(right, up)));
    return (world_axes){right, up, vec3_cross(right, up)};
}

vec3 world_direction(const world_axes *axes, double azimuth, double elevation) {
    vec3 level = vec3_add_scaled(vec3_scale(axes->front, cos(radians(azimuth))), axes->right,
                                 sin(radians(azimuth)));
    return vec3_add_scaled(vec3_scale(level, cos(radians(elevation))), axes->up,
                           sin(radians(elevation)));
}
