/* How far geometry reaches along a direction: the largest dot product of the direction with any of
 * its points. Bounds, framing and the floor all come from this. */
#ifndef PHOTIC_SCENE_REACH_H
#define PHOTIC_SCENE_REACH_H

#include "scene/scene.h"

/* The larger of `known` and the instance's reach. It adds the vertices that it visits to
 * `visited`. Once those are many, each shape's box stands in for it, which errs on the far side. */
double instance_reach(const photic_scene *scene, const instance *instance, vec3 direction,
                      double known, uint64_t *visited);

/* The same for an animated instance through all its poses, without what its tracks' cores lack. */
double instance_core_reach(const photic_scene *scene, const instance *instance, vec3 direction,
                           double known, uint64_t *visited);

/* The same through all of its animation, if it has one, with its object in `pose`, or with that
 * NULL in its own. The instance's transform must agree. */
double instance_posed_reach(const photic_scene *scene, const instance *instance,
                            const transform *pose, vec3 direction, double known, uint64_t *visited);

/* The box around `known` and the instance, from its reach along each axis. */
box3 instance_bounds(const photic_scene *scene, const instance *instance, box3 known,
                     uint64_t *visited);

/* The same round all the room that it takes through its animation. */
box3 instance_room(const photic_scene *scene, const instance *instance, box3 known,
                   uint64_t *visited);
/* Whether the user has given an animated instance vertices that its room was not measured with. */
bool instance_is_reshaped(const photic_scene *scene, const instance *instance);

/* Of a run of shapes, in their own coordinates. */
static inline box3 run_bounds(const photic_scene *scene, uint32_t first_shape, uint32_t count) {
    box3 bounds = box3_empty();
    for (uint32_t i = 0; i < count; i++)
        bounds = box3_join(bounds, scene->shapes.items[first_shape + i].bounds);
    return bounds;
}

static inline uint64_t run_primitives(const photic_scene *scene, uint32_t first_shape,
                                      uint32_t count) {
    uint64_t primitives = 0;
    for (uint32_t i = 0; i < count; i++)
        primitives += scene->shapes.items[first_shape + i].count;
    return primitives;
}

/* The revision at which any of them last got new vertices, or 0. */
static inline uint64_t run_edited(const photic_scene *scene, uint32_t first_shape, uint32_t count) {
    uint64_t latest = 0;
    for (uint32_t i = 0; i < count; i++)
        latest = MAX(latest, scene->shapes.items[first_shape + i].edited);
    return latest;
}

/* The reach of the whole scene from the point `origin`, through all of its animations. */
double scene_reach(const photic_scene *scene, vec3 origin, vec3 direction);

#endif
