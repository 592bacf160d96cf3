/* Collapses a tree of width 2 into the tree of width 8 whose inner nodes have the least total area,
 * by dynamic programming (Ylitie, Karras and Laine, "Efficient incoherent ray traversal on GPUs
 * through compressed wide BVHs", 2017). */
#include "bvh/builder.h"

enum {
    TASK_DEPTH = 8,         /* levels of width 2 that start tasks */
    LEAST_TASK_NODES = 4096 /* fewer nodes than this are not worth a task */
};

_Static_assert(2 * BVH_MAX_WIDE_DEPTH >= BVH_MAX_DEPTH, "two levels in one must be enough");

/* One way to fill some of a wide node's slots with a subtree. */
typedef struct offer {
    float area;          /* of the wide nodes in and below the slots */
    uint32_t node_count; /* in and below the slots */
    uint32_t height;
} offer;

typedef struct offers {
    offer best[BVH_MAX_WIDTH + 1]; /* for at most this many slots, from 1 */
    int most_slots;                /* more are of no use */
} offers;

typedef struct plan {
    /* The left child's share of 2, 3 ... slots; 0 where the node is better as a wide one. */
    uint8_t left_slots[BVH_MAX_WIDTH - 1];
    uint8_t most_slots;
    uint32_t descendants; /* if this node becomes a wide one */
} plan;

typedef struct collapser {
    const bvh_node *binary;
    plan *plans;
    bvh_node *wide;
    int task_depth;
    bool halve_depth; /* every wide node takes in two levels or more, whatever that costs */
} collapser;

/* Children come in pairs after the root, so the pair's number can stand for their parent. */
static plan *plan_of(const collapser *work, const bvh_node *node) {
    return &work->plans[node->first / 2];
}

/* Returns the left child's best share of `slots`, where an inner child gets at least `least`. */
static int share_slots(const offers *left, const offers *right, int slots, int least, offer *both) {
    int best = MAX(MIN(least, left->most_slots), slots - right->most_slots);
    int last = MIN(left->most_slots, slots - MIN(least, right->most_slots));
    float lowest = left->best[best].area + right->best[slots - best].area;
    for (int share = best + 1; share <= last; share++) {
        float area = left->best[share].area + right->best[slots - share].area;
        best = area < lowest ? share : best;
        lowest = MIN(area, lowest);
    }
    const offer *a = &left->best[best];
    const offer *b = &right->best[slots - best];
    *both = (offer){lowest, a->node_count + b->node_count, MAX(a->height, b->height)};
    return best;
}

static void combine_offers(const collapser *work, const bvh_node *node, const offers sides[2],
                           offers *own) {
    plan *chosen = plan_of(work, node);
    int most = MIN(BVH_MAX_WIDTH, sides[0].most_slots + sides[1].most_slots);
    offer *children = &own->best[most];
    chosen->left_slots[most - 2] =
        (uint8_t)share_slots(&sides[0], &sides[1], most, work->halve_depth ? 2 : 1, children);
    chosen->most_slots = (uint8_t)most;
    chosen->descendants = children->node_count;
    own->most_slots = most;
    own->best[1] = (offer){children->area + bounds_area(bounds_from_box(&node->box)),
                           children->node_count + 1, children->height + 1};
    for (int slots = 2; slots < most; slots++) {
        int share = share_slots(&sides[0], &sides[1], slots, 1, &own->best[slots]);
        bool stays_whole = own->best[1].area <= own->best[slots].area && !work->halve_depth;
        own->best[slots] = own->best[stays_whole ? 1 : slots];
        chosen->left_slots[slots - 2] = stays_whole ? 0 : (uint8_t)share;
    }
}

static void make_plans(const collapser *work, const bvh_node *node, int depth, offers *own) {
    if (node->is_leaf) {
        own->best[1] = (offer){0, 1, 0};
        own->most_slots = 1;
        return;
    }
    offers sides[2];
    const bvh_node *children = &work->binary[node->first];
    if (depth < work->task_depth) {
#pragma omp taskloop grainsize(1) shared(sides)
        for (int side = 0; side < 2; side++)
            make_plans(work, &children[side], depth + 1, &sides[side]);
    } else {
        make_plans(work, &children[0], depth + 1, &sides[0]);
        make_plans(work, &children[1], depth + 1, &sides[1]);
    }
    combine_offers(work, node, sides, own);
}

/* Writes the nodes that fill at most `slots` slots on behalf of `node`, and returns their end. */
static bvh_node *gather(const collapser *work, const bvh_node *node, int slots, bvh_node *next) {
    int left_slots = slots > 1 ? plan_of(work, node)->left_slots[slots - 2] : 0;
    if (left_slots == 0) {
        *next = *node;
        return next + 1;
    }
    next = gather(work, &work->binary[node->first], left_slots, next);
    return gather(work, &work->binary[node->first + 1], slots - left_slots, next);
}

/* Turns a copy of an inner node into a wide one, with its descendants from entry `first` on. */
static void widen(const collapser *work, bvh_node *node, uint32_t first) {
    bvh_node *children = &work->wide[first];
    bvh_node *end = gather(work, node, plan_of(work, node)->most_slots, children);
    node->first = first;
    node->count = (uint16_t)(end - children);
    first += node->count;
    for (bvh_node *child = children; child < end; child++) {
        if (child->is_leaf)
            continue;
        uint32_t descendants = plan_of(work, child)->descendants;
        if (descendants < LEAST_TASK_NODES) {
            widen(work, child, first);
        } else {
#pragma omp task
            widen(work, child, first);
        }
        first += descendants;
    }
}

static uint32_t collapse_from_root(collapser *work, uint32_t most_height) {
    offers root;
    make_plans(work, work->binary, 0, &root);
    if (root.best[1].height > most_height) {
        work->halve_depth = true;
        make_plans(work, work->binary, 0, &root);
    }
    work->wide = memory_allocate(root.best[1].node_count, sizeof *work->wide);
    if (work->wide) {
        work->wide[0] = work->binary[0];
        widen(work, work->wide, 1);
    }
    return root.best[1].node_count;
}

bool bvh_collapse(bvh *tree, uint32_t most_height) {
    if (tree->nodes[0].is_leaf)
        return true;
    bool is_large = tree->node_count > LEAST_TASK_NODES;
    collapser work = {.binary = tree->nodes,
                      .task_depth = is_large ? TASK_DEPTH : 0,
                      .plans = memory_allocate(tree->node_count / 2, sizeof(plan))};
    if (!work.plans)
        return false;
    uint32_t node_count = 0;
#pragma omp parallel num_threads(threads_for_brief_work(is_large))
#pragma omp single
    node_count = collapse_from_root(&work, most_height);
    free(work.plans);
    if (!work.wide)
        return false;
    free(tree->nodes);
    tree->nodes = work.wide;
    tree->node_count = node_count;
    return true;
}
