#ifndef PHOTIC_SCENE_CAMERA_H
#define PHOTIC_SCENE_CAMERA_H

#include "scene/scene.h"

/* For the picture point (x, y), where the first pixel's centre is (0.5, 0.5), let
 * s = right * (x - cx) / fx + down * (y - cy) / fy. A perspective ray leaves the eye along
 * forward + s. An orthographic one leaves eye + s along forward. See lens.h for other lenses. */
typedef struct camera_frame {
    vec3 eye, right, down, forward;
    double fx, fy, cx, cy;
    bool orthographic;
    double aperture, focus; /* focus is above 0 */
    double near;            /* 0 unless the lens is rectilinear */
    photic_lens lens;
    bool is_distorted;
    double radial[4], tangential[2];
    double fold; /* the undistorted radius, over the focal length, at which the image ends */
} camera_frame;

/* A scene file may leave out a camera's eye or target. Its x is then NaN in the scene's list, and
 * photic_scene_camera fills it in: the target is the scene's centre, and the eye frames the scene.
 */
static inline bool point_is_given(const double point[3]) {
    return !isnan(point[0]);
}

photic_status scene_add_partial_camera(photic_scene *scene, const photic_camera *camera,
                                       photic_error *error);

photic_status camera_check(const photic_camera *camera, photic_error *error);

/* Checks the camera and the settings. */
photic_status camera_resolve(const photic_camera *camera, const photic_settings *settings,
                             camera_frame *frame, photic_error *error);

static inline bool camera_is_distorted(const photic_camera *camera) {
    const double *d = camera->distortion;
    return d[0] != 0 || d[1] != 0 || d[2] != 0 || d[3] != 0 || d[4] != 0;
}

/* From camera space to the world. Its columns are right, down, forward and the eye. */
transform camera_pose(const photic_camera *camera);

/* Puts the target along the unit vector `forward`, as deep as the box's centre, which makes it a
 * good point to orbit and to focus on. */
void camera_aim_into(photic_camera *camera, vec3 forward, box3 bounds);

/* Of the box's nearest corner, from the eye along the unit vector `forward`. */
double box_least_depth(box3 box, vec3 eye, vec3 forward);

/* A model's own directions: x, y and z when y is up, and x, z and -y when z is. */
typedef struct world_axes {
    vec3 right, up, front;
} world_axes;

world_axes world_axes_about(vec3 up);

/* The unit vector `azimuth` degrees from the front toward the right, `elevation` degrees high. */
vec3 world_direction(const world_axes *axes, double azimuth, double elevation);

#endif
