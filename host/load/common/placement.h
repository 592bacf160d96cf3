/* The transforms of nodes, which formats allow to be singular. */
#ifndef PHOTIC_LOAD_COMMON_PLACEMENT_H
#define PHOTIC_LOAD_COMMON_PLACEMENT_H

#include "scene/scene.h"

/* Whether what the transform places can be seen. A scale of zero along one axis is how modellers
 * flatten things, so that axis gets a tiny length. More zeros hide the node. */
bool placement_make_invertible(transform *placement);

/* Points and lines have no size in their files, and are to be round and equally thick under any
 * node. So their vertices take the node's scaling, and their instance only the rest. */

/* What is left of an invertible transform without its move, turn and mirroring. */
transform placement_scaling(const transform *placement);
/* The transform that places vertices which have been through `scaling` already. */
transform placement_after(const transform *placement, const transform *scaling);
/* Whether they differ by no more than the rounding of a file's floats. */
bool scalings_match(const transform *a, const transform *b);

/* Whether a model of `file_bytes` may store a mesh again for another scaling. Past that, copies
 * share one mesh and stretch it. */
bool placement_has_room(const photic_scene *scene, uint64_t more_primitives, uint64_t file_bytes);

#endif
