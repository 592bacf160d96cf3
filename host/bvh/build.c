#include "bvh/builder.h"

enum {
    LEAST_CLUSTERED = 1024
};

photic_status bvh_build(const bvh_input *input, bvh *tree, photic_error *error) {
    slicing plan = plan_slicing(input);
    if (input->effort == BVH_QUICK && input->count >= LEAST_CLUSTERED && plan.added == 0
            ? build_from_clusters(input, tree)
            : build_from_top(input, plan, 0, tree))
        return PHOTIC_OK;
    bvh_release(tree);
    return FAIL_MEMORY(error);
}
