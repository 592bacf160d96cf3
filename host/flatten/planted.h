/* One tree in the buffers that all trees share. */
#ifndef PHOTIC_FLATTEN_PLANTED_H
#define PHOTIC_FLATTEN_PLANTED_H

#include "flatten/buffer.h"
#include "flatten/refit.h"

/* Where trees are planted. */
typedef struct tree_ground {
    const tree_layout *layout;
    flat_buffer *nodes, *leaves;
} tree_ground;

/* Holds nothing when zeroed. */
typedef struct planted_tree {
    /* From its building to its planting, and after that only if it is to be refitted. */
    tree *host;
    refit_plan *order; /* from its first refit on */
    bool will_refit, is_planted, lacks_repeats;
    uint32_t refits; /* since it was built */
    tree_quality when_built;

    uint32_t root;
    byte_range nodes, leaves;
    bvh_box box;
    /* The boxes just under the root, which fit a turned instance more tightly than its own does. */
    uint32_t outline_count;
    float4 centers[BVH_MAX_WIDTH], half_sizes[BVH_MAX_WIDTH];
} planted_tree;

/* Starts anew, as tree_create does. The caller then fills in the host tree's instances. */
photic_status planted_create(planted_tree *planted, const tree_layout *layout,
                             const leaf_shape *shapes, size_t count, size_t instance_count,
                             bool will_refit, photic_error *error);
photic_status planted_build(planted_tree *planted, bvh_effort effort, photic_error *error);

/* Follows the host tree's new positions or instances. A tree that this spoils is built anew. */
photic_status planted_refit(planted_tree *planted, tree_ground ground, photic_error *error);

/* Writes trees that were built into the buffers, in place of what they were. */
photic_status plant_trees(planted_tree *const *trees, size_t count, tree_ground ground,
                          photic_error *error);
/* Leaves it holding nothing. */
photic_status planted_remove(planted_tree *planted, tree_ground ground, photic_error *error);
/* Frees the host's part alone. */
void planted_release(planted_tree *planted);

/* The box of an instance of the tree. */
bvh_box planted_box_under(const planted_tree *planted, const placement_record *placement);

#endif
