/* Normals that round off the edges flatter than some degrees, where a file gives none. */
#ifndef PHOTIC_LOAD_COMMON_SMOOTH_EDGES_H
#define PHOTIC_LOAD_COMMON_SMOOTH_EDGES_H

#include "scene/scene.h"

/* Smooths a model's meshes, also across the borders of those that lie in one space. This renumbers
 * their vertices, so it leaves out the meshes that an animation deforms. */
photic_status model_smooth_edges(photic_scene *scene, double degrees, photic_error *error);

/* Smooths shapes together whose corners each have a vertex of their own, in order, and keep it.
 * Those without indices are passed over. */
photic_status shapes_smooth_corners(shape *shapes, size_t count, double degrees,
                                    photic_error *error);

#endif
