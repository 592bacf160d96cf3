#include "reference/tree.h"

#include "base/hash.h"
#include "base/memory.h"

enum {
    LEAF_SIZE = 2,
    TASK_SIZE = 4096 /* smaller subtrees are not worth a thread */
};

/* Far more than the rounding of a slab test, so that no box is missed by it. */
static const double SLACK = 0x1p-40;

typedef struct entry {
    box3 box;
    uint32_t item;
} entry;

static double center_along(const entry *entry, int axis) {
    return vec3_at(box3_center(entry->box), axis);
}

/* Hoare's selection: afterwards no entry in the first half lies beyond one in the second. */
static void split_at_median(entry *entries, size_t count, int axis) {
    ptrdiff_t low = 0, high = (ptrdiff_t)count - 1, middle = (ptrdiff_t)count / 2;
    for (uint64_t round = count; low < high; round++) {
        double pivot = center_along(entries + low + hash_mix(round) % (high - low + 1), axis);
        ptrdiff_t i = low, j = high;
        while (i <= j) {
            while (center_along(&entries[i], axis) < pivot)
                i++;
            while (center_along(&entries[j], axis) > pivot)
                j--;
            if (i <= j) {
                entry held = entries[i];
                entries[i++] = entries[j];
                entries[j--] = held;
            }
        }
        if (j < middle)
            low = i;
        if (middle < i)
            high = j;
    }
}

static void build_node(box3 *nodes, size_t node, entry *entries, size_t count) {
    box3 bounds = box3_empty(), centers = box3_empty();
    for (size_t i = 0; i < count; i++) {
        bounds = box3_join(bounds, entries[i].box);
        centers = box3_grow(centers, box3_center(entries[i].box));
    }
    nodes[node] = bounds;
    if (count <= LEAF_SIZE)
        return;
    vec3 size = vec3_sub(centers.high, centers.low);
    split_at_median(entries, count, size.x == vec3_largest(size) ? 0 : size.y >= size.z ? 1 : 2);
#pragma omp task if (count > TASK_SIZE)
    build_node(nodes, 2 * node, entries, count / 2);
    build_node(nodes, 2 * node + 1, entries + count / 2, count - count / 2);
}

/* Lists the items that repeat no earlier one. `seen` is a zeroed table with room for all. */
static size_t list_distinct(ref_tree *tree, const void *items, ref_item_identity *identity,
                            uint64_t *seen, entry *entries) {
    size_t count = tree->count, distinct = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t own = identity(items, i) | 1;
        size_t slot = own / 2 % (2 * count);
        while (seen[slot] && seen[slot] != own)
            slot = (slot + 1) % (2 * count);
        if (!seen[slot])
            entries[distinct++].item = (uint32_t)i;
        seen[slot] = own;
        tree->identity = hash_mix(tree->identity + own);
    }
    return distinct;
}

photic_status ref_tree_build(ref_tree *tree, const void *items, size_t count, ref_item_box *box,
                             ref_item_identity *identity, photic_error *error) {
    *tree = (ref_tree){.count = count};
    if (count == 0)
        return PHOTIC_OK;
    size_t leaves = 1;
    while (leaves * LEAF_SIZE < count)
        leaves *= 2;
    tree->nodes = memory_allocate(2 * leaves, sizeof *tree->nodes);
    tree->order = memory_allocate(count, sizeof *tree->order);
    entry *entries = memory_allocate(count, sizeof *entries);
    uint64_t *seen = memory_allocate_zeroed(2 * count, sizeof *seen);
    if (!tree->nodes || !tree->order || !entries || !seen) {
        free(seen);
        free(entries);
        ref_tree_release(tree);
        return FAIL_MEMORY(error);
    }
    tree->count = count = list_distinct(tree, items, identity, seen, entries);
    free(seen);
    for (size_t i = 0; i < count; i++)
        entries[i].box = box(items, entries[i].item);
#pragma omp parallel if (count > TASK_SIZE)
#pragma omp single
    build_node(tree->nodes, 1, entries, count);
    for (size_t i = 0; i < count; i++)
        tree->order[i] = entries[i].item;
    free(entries);
    return PHOTIC_OK;
}

void ref_tree_release(ref_tree *tree) {
    free(tree->nodes);
    free(tree->order);
    *tree = (ref_tree){0};
}

typedef struct walk {
    const ref_tree *tree;
    const ref_ray *ray;
    vec3 reciprocal; /* of the ray's direction */
    void (*visit)(void *user, uint32_t item);
    void *user;
} walk;

/* A ray that runs within one of the two planes gives a NaN, which narrows nothing. */
static inline void clip(double low, double high, double origin, double reciprocal, double *enter,
                        double *leave) {
    double near = ((reciprocal < 0 ? high : low) - origin) * reciprocal;
    double far = ((reciprocal < 0 ? low : high) - origin) * reciprocal;
    *enter = near > *enter ? near : *enter;
    *leave = far < *leave ? far : *leave;
}

/* Where the ray enters a node's box, or infinity. */
static inline double entry_distance(const walk *walk, size_t node) {
    const box3 *box = &walk->tree->nodes[node];
    const ref_ray *ray = walk->ray;
    double enter = ray->t_min, leave = ray->t_max;
    clip(box->low.x, box->high.x, ray->origin.x, walk->reciprocal.x, &enter, &leave);
    clip(box->low.y, box->high.y, ray->origin.y, walk->reciprocal.y, &enter, &leave);
    clip(box->low.z, box->high.z, ray->origin.z, walk->reciprocal.z, &enter, &leave);
    return enter <= leave + SLACK * fabs(leave) ? enter : INFINITY;
}

static void walk_node(const walk *walk, size_t node, size_t first, size_t count) {
    if (count <= LEAF_SIZE) {
        for (size_t i = first; i < first + count; i++)
            walk->visit(walk->user, walk->tree->order[i]);
        return;
    }
    double enter[2] = {entry_distance(walk, 2 * node), entry_distance(walk, 2 * node + 1)};
    size_t nearer = enter[1] < enter[0], half = count / 2;
    for (size_t turn = 0; turn < 2; turn++) {
        size_t child = turn ^ nearer;
        if (enter[child] < walk->ray->t_max)
            walk_node(walk, 2 * node + child, first + child * half, child ? count - half : half);
    }
}

void ref_tree_walk(const ref_tree *tree, const ref_ray *ray,
                   void (*visit)(void *user, uint32_t item), void *user) {
    vec3 d = ray->direction;
    walk walk = {tree, ray, {1 / d.x, 1 / d.y, 1 / d.z}, visit, user};
    if (tree->count && entry_distance(&walk, 1) < INFINITY)
        walk_node(&walk, 1, 0, tree->count);
}

typedef struct gathering {
    walk walk; /* without a ray */
    const transform *to_world;
    vec3 point;
    const double *reach;
} gathering;

static double box_distance(const gathering *all, size_t node) {
    box3 box = transform_box(all->to_world, all->walk.tree->nodes[node]);
    return vec3_length(vec3_sub(vec3_min(vec3_max(all->point, box.low), box.high), all->point));
}

static void gather_node(const gathering *all, size_t node, size_t first, size_t count) {
    if (count <= LEAF_SIZE) {
        walk_node(&all->walk, node, first, count);
        return;
    }
    double distances[2] = {box_distance(all, 2 * node), box_distance(all, 2 * node + 1)};
    size_t nearer = distances[1] < distances[0], half = count / 2;
    for (size_t turn = 0; turn < 2; turn++) {
        size_t child = turn ^ nearer;
        if (distances[child] <= *all->reach)
            gather_node(all, 2 * node + child, first + child * half, child ? count - half : half);
    }
}

void ref_tree_gather(const ref_tree *tree, const transform *to_world, vec3 point,
                     const double *reach, void (*visit)(void *user, uint32_t item), void *user) {
    gathering all = {{.tree = tree, .visit = visit, .user = user}, to_world, point, reach};
    gather_node(&all, 1, 0, tree->count);
}
