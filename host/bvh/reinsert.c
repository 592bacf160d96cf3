/* Lowers the total area of a tree of width 2 by moving subtrees to better places (Bittner, Hapala
 * and Havran, "Fast insertion-based optimization of bounding volume hierarchies", 2013; the search
 * follows Meister and Bittner, "Parallel reinsertion for bounding volume hierarchy optimization",
 * 2018). Only the crown, the nodes of largest area, takes part: rays spend most steps there. */
#include "bvh/builder.h"

enum {
    NODES_PER_CROWN_NODE = 32,
    NODES_PER_THOROUGH_CROWN_NODE = 4,
    LARGEST_CROWN = 16384,
    PASSES = 2,
    LEAST_CROWN = 64,
    MOST_VISITS = 256, /* in one search, which would be endless where all boxes overlap */
    NONE = -1
};

typedef struct crown_node {
    bounds box;
    float area;
    int32_t parent;
    int32_t children[2]; /* NONE at the crown's edge */
    int32_t height;
    bvh_node stored; /* as it stood in the tree */
} crown_node;

typedef struct crown {
    crown_node *nodes; /* the root stays at 0 */
    int32_t count;
} crown;

/* A heap of the crown's nodes that could be opened, with the largest on top. */
typedef struct heap {
    int32_t *items;
    int32_t count;
} heap;

static void heap_push(heap *open, const crown_node *nodes, int32_t item) {
    int32_t at = open->count++;
    for (; at > 0 && nodes[open->items[(at - 1) / 2]].area < nodes[item].area; at = (at - 1) / 2)
        open->items[at] = open->items[(at - 1) / 2];
    open->items[at] = item;
}

static int32_t heap_pop(heap *open, const crown_node *nodes) {
    int32_t *items = open->items;
    int32_t top = items[0];
    int32_t last = items[--open->count];
    int32_t at = 0;
    for (int32_t child = 1; child < open->count; at = child, child = 2 * at + 1) {
        child += child + 1 < open->count && nodes[items[child + 1]].area > nodes[items[child]].area;
        if (nodes[items[child]].area <= nodes[last].area)
            break;
        items[at] = items[child];
    }
    items[at] = last;
    return top;
}

static int32_t add_to_crown(crown *top, heap *open, const bvh_node *node, int32_t parent) {
    int32_t index = top->count++;
    bounds box = bounds_from_box(&node->box);
    top->nodes[index] = (crown_node){box, bounds_area(box), parent, {NONE, NONE}, 0, *node};
    if (!node->is_leaf)
        heap_push(open, top->nodes, index);
    return index;
}

static int32_t height_of(const bvh *tree, const bvh_node *node) {
    if (node->is_leaf)
        return 0;
    int32_t left = height_of(tree, &tree->nodes[node->first]);
    int32_t right = height_of(tree, &tree->nodes[node->first + 1]);
    return 1 + MAX(left, right);
}

static void refit(crown_node *nodes, crown_node *node) {
    const crown_node *left = &nodes[node->children[0]];
    const crown_node *right = &nodes[node->children[1]];
    node->box = bounds_join(left->box, right->box);
    node->area = bounds_area(node->box);
    node->height = 1 + MAX(left->height, right->height);
}

static void copy_crown(const bvh *tree, int32_t size, crown *top, heap *open) {
    add_to_crown(top, open, tree->nodes, NONE);
    while (open->count > 0 && top->count + 2 <= size) {
        int32_t parent = heap_pop(open, top->nodes);
        const bvh_node *children = &tree->nodes[top->nodes[parent].stored.first];
        for (int side = 0; side < 2; side++)
            top->nodes[parent].children[side] = add_to_crown(top, open, &children[side], parent);
    }
#pragma omp parallel for schedule(dynamic, 16)                                                     \
    num_threads(threads_for_brief_work(size > 4 * LEAST_CROWN))
    for (int32_t i = 0; i < open->count; i++) {
        crown_node *edge = &top->nodes[open->items[i]];
        edge->height = height_of(tree, &edge->stored);
    }
    for (int32_t i = top->count - 1; i >= 0; i--)
        if (top->nodes[i].children[0] != NONE)
            refit(top->nodes, &top->nodes[i]);
}

static int32_t sibling_of(const crown_node *nodes, int32_t index) {
    const int32_t *pair = nodes[nodes[index].parent].children;
    return pair[pair[0] == index];
}

static int32_t depth_of(const crown_node *nodes, int32_t index) {
    int32_t depth = 0;
    for (; index > 0; index = nodes[index].parent)
        depth++;
    return depth;
}

typedef struct search {
    const crown_node *nodes, *moved;
    int32_t target; /* the best new sibling so far */
    float gain;     /* the area that this saves */
    int visits;
} search;

/* `gain` is the area saved so far, counting the growth of every node above `index`. */
static void search_below(search *best, int32_t index, float gain) {
    if (gain - best->moved->area <= best->gain || best->visits++ >= MOST_VISITS)
        return;
    const crown_node *node = &best->nodes[index];
    gain -= bounds_area(bounds_join(node->box, best->moved->box));
    if (gain > best->gain) {
        best->gain = gain;
        best->target = index;
    }
    if (node->children[0] != NONE) {
        search_below(best, node->children[0], gain + node->area);
        search_below(best, node->children[1], gain + node->area);
    }
}

/* Walks up from the node, trying the subtrees that branch off, while its ancestors shrink. */
static int32_t find_new_sibling(const crown_node *nodes, int32_t index) {
    int32_t parent = nodes[index].parent;
    const float least_gain = 1e-3F; /* of the parent's area; less may be mere rounding */
    search best = {nodes, &nodes[index], NONE, least_gain * nodes[parent].area, 0};
    float gain = nodes[parent].area;
    bounds rest = bounds_empty();
    for (int32_t at = index; at > 0; at = nodes[at].parent) {
        int32_t branch = sibling_of(nodes, at);
        search_below(&best, branch, gain);
        rest = bounds_join(rest, nodes[branch].box);
        if (at == index || nodes[at].parent == 0)
            continue;
        /* As the sibling of this ancestor, the node's new parent takes the ancestor's old box. */
        float rest_area = bounds_area(rest);
        if (gain - rest_area > best.gain) {
            best.gain = gain - rest_area;
            best.target = nodes[at].parent;
        }
        gain += nodes[nodes[at].parent].area - rest_area;
    }
    return best.target;
}

static void replace_child(crown_node *nodes, int32_t old, int32_t replacement) {
    int32_t parent = nodes[old].parent;
    nodes[parent].children[nodes[parent].children[1] == old] = replacement;
    nodes[replacement].parent = parent;
}

static void refit_upward(crown_node *nodes, int32_t index) {
    for (; index != NONE; index = nodes[index].parent)
        refit(nodes, &nodes[index]);
}

/* The node's parent leaves its place to the old sibling, and joins the node with `target`. */
static void move_beside(crown_node *nodes, int32_t index, int32_t target) {
    int32_t parent = nodes[index].parent;
    int32_t sibling = sibling_of(nodes, index);
    replace_child(nodes, parent, sibling);
    replace_child(nodes, target, parent);
    nodes[parent].children[0] = target;
    nodes[parent].children[1] = index;
    nodes[target].parent = parent;
    refit_upward(nodes, nodes[sibling].parent);
    refit_upward(nodes, parent);
}

static void improve(const crown *top, int32_t most_height) {
    crown_node *nodes = top->nodes;
    for (int32_t index = 1; index < top->count; index++) {
        int32_t target = nodes[index].parent == 0 ? NONE : find_new_sibling(nodes, index);
        if (target == NONE)
            continue;
        int32_t height = 1 + MAX(nodes[index].height, nodes[target].height);
        if (depth_of(nodes, target) + height <= most_height)
            move_beside(nodes, index, target);
    }
}

/* Every inner node keeps the pair of entries that it had for its children. */
static void store_crown(const crown *top, int32_t index, bvh *tree, bvh_node *place) {
    const crown_node *node = &top->nodes[index];
    *place = node->stored;
    place->box = bounds_to_box(node->box);
    for (int side = 0; side < 2 && node->children[0] != NONE; side++)
        store_crown(top, node->children[side], tree, &tree->nodes[place->first + side]);
}

bool bvh_reinsert(bvh *tree, bvh_effort effort, uint32_t most_height) {
    uint32_t share = effort == BVH_THOROUGH ? NODES_PER_THOROUGH_CROWN_NODE : NODES_PER_CROWN_NODE;
    int32_t size = (int32_t)(tree->node_count / share);
    size = MAX(LEAST_CROWN, MIN(size, LARGEST_CROWN));
    crown top = {memory_allocate((size_t)size, sizeof *top.nodes), 0};
    heap open = {memory_allocate((size_t)size, sizeof *open.items), 0};
    bool allocated = top.nodes && open.items;
    if (allocated) {
        copy_crown(tree, size, &top, &open);
        for (int pass = 0; pass < PASSES; pass++)
            improve(&top, (int32_t)most_height);
        store_crown(&top, 0, tree, tree->nodes);
    }
    free(top.nodes);
    free(open.items);
    return allocated;
}
