/* Where an animation takes the points of the surfaces from one time to another. */
#ifndef PHOTIC_SCENE_MOTION_H
#define PHOTIC_SCENE_MOTION_H

#include "scene/scene.h"

/* What a pixel's passes say of the point that it sees. */
typedef struct seen_point {
    vec3 position;
    uint32_t object, part, face;
} seen_point;

/* One shape of an animated instance, at the later time. */
typedef struct moved_piece {
    uint32_t object, part, instance, shape;
    transform to_world;
    double *positions; /* NULL unless it deforms */
    bool is_gone;
} moved_piece;

typedef struct motion {
    ARRAY(moved_piece) pieces; /* by object and part */
} motion;

/* Takes the scene's present state as the later one, in place of any that the motion had. */
photic_status motion_capture(motion *motion, const photic_scene *scene, photic_error *error);
void motion_release(motion *motion);

/* For a scene that has only been given another time since. False if the point is not animated.
 * `later` is NaN if it has shrunk to nothing. */
bool motion_follow(const motion *motion, const photic_scene *scene, const seen_point *seen,
                   vec3 *later);

#endif
