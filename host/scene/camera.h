#ifndef PHOTIC_SCENE_CAMERA_H
#define PHOTIC_SCENE_CAMERA_H

#include "scene/scene.h"

/* For the picture point (x, y), where the first pixel's centre is (0.5, 0.5), let
 * s = right * (x - cx) / fx + down * (y - cy) / fy. A perspective ray leaves the eye along
 * forward + s. An orthographic one leaves eye + s along forward. */
typedef struct camera_frame {
    vec3 eye, right, down, forward;
    double fx, fy, cx, cy;
    bool orthographic;
    double aperture, focus; /* focus is above 0 */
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

/* Through the picture point (x, y) and the centre of the lens. The direction has unit length. */
void camera_ray(const camera_frame *frame, double x, double y, vec3 *origin, vec3 *direction);

typedef struct camera_spot {
    double x, y;
    vec3 direction;         /* of the ray through it, of unit length */
    double pixels_per_area; /* roughly, for a surface there that faces the ray */
} camera_spot;

/* Where a point of the world lands. False if it has no place, as behind the camera. */
bool camera_project(const camera_frame *frame, vec3 point, camera_spot *spot);

/* A model's own directions: x, y and z when y is up, and x, z and -y when z is. */
typedef struct world_axes {
    vec3 right, up, front;
} world_axes;

world_axes world_axes_about(vec3 up);

/* The unit vector `azimuth` degrees from the front toward the right, `elevation` degrees high. */
vec3 world_direction(const world_axes *axes, double azimuth, double elevation);

#endif
