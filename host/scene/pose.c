/* Cameras from matrices, and back. */
#include "scene/camera.h"
#include "scene/check.h"

#include <string.h>

/* How far a rotation's columns may be from unit length and right angles, as when it was printed
 * with three decimals. */
#define ROTATION_SLACK 0.005
/* Of the scene's size. */
#define NEAREST_TARGET 0.1

transform camera_pose(const photic_camera *camera) {
    vec3 eye = vec3_from(camera->eye);
    vec3 forward = vec3_normalize(vec3_sub(vec3_from(camera->target), eye));
    vec3 right = vec3_normalize(vec3_cross(forward, vec3_from(camera->up)));
    vec3 down = vec3_cross(forward, right);
    return (transform){{{right.x, down.x, forward.x, eye.x},
                        {right.y, down.y, forward.y, eye.y},
                        {right.z, down.z, forward.z, eye.z}}};
}

void camera_aim_into(photic_camera *camera, vec3 forward, box3 bounds) {
    vec3 eye = vec3_from(camera->eye);
    double distance = fmax(vec3_dot(vec3_sub(box3_center(bounds), eye), forward),
                           NEAREST_TARGET * box3_diagonal(bounds));
    vec3_store(vec3_add_scaled(eye, forward, distance > 0 ? distance : 1), camera->target);
}

photic_status photic_camera_set_pose(photic_camera *camera, const double *camera_to_world,
                                     photic_error *error) {
    REQUIRE(camera && camera_to_world, error);
    transform pose;
    TRY(transform_from_rows(camera_to_world, &pose, error));
    vec3 eye = transform_column(&pose, 3), forward = transform_column(&pose, 2);
    TRY(check_point("eye", eye, error));
    for (int i = 0; i < 3; i++)
        for (int k = 0; k <= i; k++) {
            double product = vec3_dot(transform_column(&pose, i), transform_column(&pose, k));
            if (!(fabs(product / vec3_dot(forward, forward) - (i == k)) <= ROTATION_SLACK))
                return FAIL_INPUT(error, "a camera's pose must be a rotation and a translation");
        }
    if (transform_determinant(&pose) < 0)
        return FAIL_INPUT(error,
                          "the pose mirrors the camera; its axes are right, down and forward");
    double distance = vec3_length(vec3_sub(vec3_from(camera->target), vec3_from(camera->eye)));
    vec3_store(eye, camera->eye);
    vec3_store(vec3_add_scaled(eye, vec3_normalize(forward), distance > 0 ? distance : 1),
               camera->target);
    vec3_store(vec3_sub((vec3){0, 0, 0}, vec3_normalize(transform_column(&pose, 1))), camera->up);
    return PHOTIC_OK;
}

photic_status photic_camera_set_intrinsics(photic_camera *camera, const double *matrix,
                                           photic_error *error) {
    REQUIRE(camera && matrix, error);
    if (matrix[3] != 0 || matrix[6] != 0 || matrix[7] != 0 || matrix[8] != 1)
        return FAIL_INPUT(error, "K must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]");
    if (matrix[1] != 0)
        return FAIL_INPUT(error, "K has a skew of %.7g, which must be 0", matrix[1]);
    camera->projection = PHOTIC_INTRINSICS;
    memcpy(camera->intrinsics, (double[]){matrix[0], matrix[4], matrix[2], matrix[5]},
           sizeof camera->intrinsics);
    return PHOTIC_OK;
}
