#include "flatten/refit.h"

#include "flatten/layouts/refit_steps.h"

#include <sched.h>
#include <stdatomic.h>

/* The subtrees under the top nodes are the threads' shares of the work. */
enum {
    ENOUGH_SHARES = 64,
    MOST_TOP_NODES = 2 * ENOUGH_SHARES + BVH_MAX_WIDTH
};

struct refit_plan {
    /* The nodes that are opened, parents first, and then those that have a share each. */
    uint32_t top[MOST_TOP_NODES];
    size_t count, opened;
    refit_share shares[];
};

static tree_quality quality_from(const tree *tree, area_sums sums) {
    double whole = bounds_area(bounds_from_box(&tree->built.nodes[0].box));
    return (tree_quality){whole > 0 ? sums.area / whole : 0,
                          0x1p-23 * (double)sums.bits / MAX(sums.count, 1)};
}

tree_quality tree_rate(const tree *tree) {
    area_sums sums = {0};
    for (uint32_t i = 0; i < tree->built.node_count; i++)
        if (!tree->built.nodes[i].is_leaf)
            add_area(&sums, bounds_from_box(&tree->built.nodes[i].box));
    return quality_from(tree, sums);
}

static bool is_large(const tree *tree) {
    return tree->input.count >= PARALLEL_ITEMS;
}

static void open_top(const tree *tree, refit_plan *plan) {
    size_t wanted = is_large(tree) ? ENOUGH_SHARES : 2;
    for (size_t next = 0; next < plan->count && plan->count - plan->opened < wanted; next++) {
        uint32_t index = plan->top[next];
        const bvh_node *node = &tree->built.nodes[index];
        if (node->is_leaf)
            continue;
        plan->top[next] = plan->top[plan->opened];
        plan->top[plan->opened++] = index;
        for (uint32_t i = 0; i < node->count; i++)
            plan->top[plan->count++] = node->first + i;
    }
}

static void list_steps(const tree *tree, uint32_t index, refit_step **steps,
                       leaf_corners **corners) {
    const bvh_node *node = &tree->built.nodes[index];
    refit_step step = {tree->children[index], node->count};
    if (!node->is_leaf) {
        for (uint32_t i = 0; i < node->count; i++)
            list_steps(tree, node->first + i, steps, corners);
    } else if (step.child >= CHILD_INSTANCE) {
        step.count = tree->built.primitives[node->first] - tree->input.groups[INSTANCE_TAG - 1].end;
    } else {
        leaf_corners *own = (*corners)++;
        for (uint32_t i = 0; i < BVH_LEAF_SIZE; i++)
            for (int k = 0; k < 3; k++)
                own->rows[i][k] =
                    i < node->count
                        ? tree->primitives.indices[tree->built.primitives[node->first + i]][k]
                        : tree->primitives.row_count;
    }
    *(*steps)++ = step;
}

refit_plan *refit_plan_create(const tree *tree) {
    refit_plan head = {.count = 1};
    open_top(tree, &head);
    size_t shares = head.count - head.opened, leaves = 0;
    size_t step_count = (size_t)tree->built.node_count + REFIT_LOOKAHEAD;
    for (uint32_t i = 0; i < tree->built.node_count; i++)
        leaves += tree->built.nodes[i].is_leaf && tree->children[i] < CHILD_INSTANCE;
    refit_plan *plan =
        memory_allocate(1, sizeof head + shares * sizeof(refit_share) +
                               step_count * sizeof(refit_step) + leaves * sizeof(leaf_corners));
    if (!plan)
        return NULL;
    *plan = head;
    refit_step *steps = (refit_step *)(plan->shares + shares);
    leaf_corners *corners = (leaf_corners *)(steps + step_count);
    for (size_t i = 0; i < shares; i++) {
        plan->shares[i] = (refit_share){head.top[head.opened + i], steps, .corners = corners};
        list_steps(tree, plan->shares[i].node, &steps, &corners);
        plan->shares[i].end = steps;
    }
    for (size_t i = 0; i < REFIT_LOOKAHEAD; i++)
        steps[i] = (refit_step){.child = CHILD_EMPTY};
    return plan;
}

tree_quality tree_refit(tree *tree, refit_plan *plan, void *nodes, void *leaves) {
    size_t shares = plan->count - plan->opened;
    atomic_bool taken[MOST_TOP_NODES] = {0};
#pragma omp parallel num_threads(threads_for_brief_work(is_large(tree))) if (is_large(tree))
    {
        /* Each processor begins where it did last time, since its cache may still hold that. */
        size_t processors = (size_t)omp_get_num_procs();
        size_t first = (size_t)sched_getcpu() % processors * shares / processors;
        for (size_t i = 0; i < shares; i++)
            if (!atomic_exchange(&taken[(first + i) % shares], true))
                tree->layout->refit(tree, &plan->shares[(first + i) % shares], nodes, leaves);
    }
    area_sums sums = {0};
    for (const refit_share *share = plan->shares; share < plan->shares + shares; share++)
        sums = (area_sums){sums.count + share->sums.count, sums.area + share->sums.area,
                           sums.bits + share->sums.bits};
    for (size_t i = plan->opened; i-- > 0;) {
        bvh_node *node = &tree->built.nodes[plan->top[i]];
        bounds box = bounds_empty();
        for (uint32_t k = 0; k < node->count; k++)
            box = bounds_join(box, bounds_from_box(&tree->built.nodes[node->first + k].box));
        tree_pack_node(tree, node, tree->children[plan->top[i]], nodes);
        node->box = bounds_to_box(box);
        add_area(&sums, box);
    }
    return quality_from(tree, sums);
}
