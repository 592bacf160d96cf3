/* A tree of boxes, split at the median. */
#ifndef PHOTIC_REFERENCE_TREE_H
#define PHOTIC_REFERENCE_TREE_H

#include "base/error.h"
#include "base/vector.h"

/* The points origin + t * direction for t_min < t < t_max. */
typedef struct ref_ray {
    vec3 origin, direction;
    double t_min, t_max;
} ref_ray;

/* Node 1 holds all of `order`. Nodes 2i and 2i + 1 hold the two halves of what node i holds. */
typedef struct ref_tree {
    box3 *nodes;
    uint32_t *order;
    size_t count;
    uint64_t identity; /* of all its items */
} ref_tree;

typedef box3 ref_item_box(const void *items, size_t index);
/* Of items with the same identity, the tree holds only the first. */
typedef uint64_t ref_item_identity(const void *items, size_t index);

photic_status ref_tree_build(ref_tree *tree, const void *items, size_t count, ref_item_box *box,
                             ref_item_identity *identity, photic_error *error);
void ref_tree_release(ref_tree *tree);

/* Visits every item whose box the ray meets, and some others. `visit` may lower ray->t_max. */
void ref_tree_walk(const ref_tree *tree, const ref_ray *ray,
                   void (*visit)(void *user, uint32_t item), void *user);

/* Visits every item whose box, under the transform, comes within `reach` of the point, and some
 * others. `visit` may lower the reach. */
void ref_tree_gather(const ref_tree *tree, const transform *to_world, vec3 point,
                     const double *reach, void (*visit)(void *user, uint32_t item), void *user);

#endif
