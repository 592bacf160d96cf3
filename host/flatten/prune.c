/* Takes instances out of the still tree where it lies, so that the rest need not be built again. */
#include "flatten/flat_scene.h"

#include <string.h>

/* Of the largest coordinate: far more than rounding has moved a primitive by. */
#define SEARCH_PADDING 1e-4

typedef struct pruner {
    flat_scene *flat;
    tree_ground ground;
    const part_run *runs; /* in order */
    size_t run_count;
    bounds *reaches; /* round each, in any order */
} pruner;

static int compare_runs(const void *a, const void *b) {
    const part_run *x = a, *y = b;
    return (x->first >= y->first + y->count) - (y->first >= x->first + x->count);
}

static bool goes(const pruner *work, uint32_t part) {
    return bsearch(&(part_run){part, .count = 1}, work->runs, work->run_count, sizeof(part_run),
                   compare_runs) != NULL;
}

/* Moves those that meet the box to the front, and counts them. */
static size_t gather_near(bounds *reaches, size_t count, bounds box) {
    size_t near = 0;
    for (size_t i = 0; i < count; i++) {
        bounds own = reaches[i];
        int4 is_apart = (box.low > own.high) | (box.high < own.low);
        if (is_apart[0] | is_apart[1] | is_apart[2])
            continue;
        reaches[i] = reaches[near];
        reaches[near++] = own;
    }
    return near;
}

/* False if nothing is left of it. */
static bool prune_leaf(const pruner *work, uint32_t child) {
    const tree_layout *layout = work->ground.layout;
    uint32_t kind = CHILD_KIND(child), kept = 0;
    void *leaf = leaf_at(work->ground.leaves->bytes, child);
    leaf_numbers numbers = {0};
    leaf_ids ids[BVH_LEAF_SIZE];
    uint32_t count = layout->unpack_leaf(kind, leaf, &numbers, ids);
    for (uint32_t i = 0; i < count; i++) {
        if (goes(work, ids[i].part))
            continue;
        memmove(numbers.rows[kept], numbers.rows[i], sizeof *numbers.rows);
        ids[kept++] = ids[i];
    }
    if (kept == 0 || kept == count)
        return kept > 0;
    memset(numbers.rows + kept, 0xFF, (BVH_LEAF_SIZE - kept) * sizeof *numbers.rows);
    layout->pack_numbers(kind, &numbers, kept, leaf);
    layout->pack_ids(kind, ids, kept, leaf);
    flat_touch(work->flat, BUFFER_LEAVES, child & CHILD_INDEX, layout->leaf_rows(kind, kept),
               LEAF_ROW_BYTES);
    return true;
}

/* The same for any child. Its box shrinks, and a node that is left with one child gives way to it.
 * Only the first `near` reaches can meet it.
 */
static bool prune(const pruner *work, uint32_t *child, bvh_box *box, size_t near) {
    const tree_layout *layout = work->ground.layout;
    near = gather_near(work->reaches, near, bounds_from_box(box));
    if (near == 0)
        return true;
    if (*child >= CHILD_INSTANCE)
        return !goes(work, flat_placement(work->flat, *child & CHILD_INDEX)->first_part);
    if (*child >= CHILD_LEAF(0))
        return prune_leaf(work, *child);
    void *node = buffer_at(work->ground.nodes, *child * layout->node_size);
    bvh_node children[BVH_MAX_WIDTH];
    uint32_t words[BVH_MAX_WIDTH], kept = 0, count = layout->unpack_node(node, children, words);
    bounds whole = bounds_empty();
    bool has_changed = false;
    for (uint32_t i = 0; i < count; i++) {
        bvh_box own = children[i].box;
        uint32_t word = words[i];
        bool stays = prune(work, &word, &own, near);
        /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): a miss only costs a transfer */
        bool has_shrunk = memcmp(&own, &children[i].box, sizeof own) != 0;
        has_changed |= !stays || word != words[i] || has_shrunk;
        if (!stays)
            continue;
        whole = bounds_join(whole, bounds_from_box(&own));
        children[kept].box = own;
        words[kept++] = word;
    }
    if (!has_changed || kept == 0)
        return kept > 0;
    *box = bounds_to_box(whole);
    if (kept == 1) {
        *child = words[0];
    } else {
        layout->pack_node(children, words, kept, node);
        flat_touch(work->flat, BUFFER_NODES, *child, 1, layout->node_size);
    }
    return true;
}

static bounds reach_of(space space, box3 in_world) {
    transform into_space = space_transform(space);
    box3 box = transform_box(&into_space, in_world);
    double padding =
        SEARCH_PADDING * (1 + vec3_largest(vec3_max(box.high, vec3_scale(box.low, -1))));
    bounds reach = {0};
    for (int axis = 0; axis < 3; axis++) {
        reach.low[axis] = (float)(vec3_at(box.low, axis) - padding);
        reach.high[axis] = (float)(vec3_at(box.high, axis) + padding);
    }
    return reach;
}

photic_status prune_still(flat_scene *flat, flat_update *update, photic_error *error) {
    size_t count = update->thawed.count;
    qsort(update->thawed.items, count, sizeof(part_run), compare_runs);
    pruner work = {flat, flat_ground(flat), update->thawed.items, count,
                   memory_allocate(count, sizeof(bounds))};
    if (!work.reaches)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < count; i++)
        work.reaches[i] = reach_of(flat->space, work.runs[i].bounds);
    if (!prune(&work, &flat->still.root, &flat->still.box, count))
        flat->still.root = CHILD_EMPTY;
    free(work.reaches);
    return PHOTIC_OK;
}
