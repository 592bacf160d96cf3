/* How far geometry reaches along a direction: the largest dot product of the direction with any of
 * its points. Bounds, framing and the floor all come from this. */
#ifndef PHOTIC_SCENE_REACH_H
#define PHOTIC_SCENE_REACH_H

#include "scene/scene.h"

/* The larger of `known` and the instance's reach. It adds the vertices that it visits to
 * `visited`. Once those are many, each shape's box stands in for it, which errs on the far side. */
double instance_reach(const photic_scene *scene, const instance *instance, vec3 direction,
                      double known, uint64_t *visited);

/* The reach of the whole scene from the point `origin`. */
double scene_reach(const photic_scene *scene, vec3 origin, vec3 direction);

#endif
