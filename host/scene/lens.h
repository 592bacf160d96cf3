/* Between points of the picture and rays. docs/cameras.md has the formulas. */
#ifndef PHOTIC_SCENE_LENS_H
#define PHOTIC_SCENE_LENS_H

#include "scene/camera.h"

/* Sets the frame's lens, and its distortion from OpenCV's coefficients. */
void lens_resolve(const photic_camera *camera, camera_frame *frame);

/* Whether rays are anything but an affine function of the picture point. */
static inline bool lens_warps(const camera_frame *frame) {
    return frame->lens != PHOTIC_RECTILINEAR || frame->is_distorted;
}

/* What the picture point (x, y) sees, along right, down and forward. Its length is 1, or for a
 * rectilinear lens its z is. False for a point that the lens forms no image at. */
bool lens_bearing(const camera_frame *frame, double x, double y, vec3 *bearing);

/* Through the picture point and the centre of the lens. The direction has unit length. */
bool camera_ray(const camera_frame *frame, double x, double y, vec3 *origin, vec3 *direction);

typedef struct camera_spot {
    double x, y;
    vec3 direction;         /* of the ray through it, of unit length */
    double pixels_per_area; /* roughly, for a surface there that faces the ray */
} camera_spot;

/* Where a point of the world lands. False if it has no place, as behind the camera. */
bool camera_project(const camera_frame *frame, vec3 point, camera_spot *spot);

/* A picture point with no image gets a ray that runs straight back, and starts this far behind the
 * eye so as to hit nothing. */
static inline double lens_beyond(const camera_frame *frame, box3 bounds) {
    return 1024 * (vec3_length(vec3_sub(frame->eye, box3_center(bounds))) + box3_diagonal(bounds));
}

#endif
