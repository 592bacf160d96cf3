/* Has the world's tree and each prototype's built and packed. */
#include "flatten/tree.h"

/* Rays a primitive from which a better tree repays its build. A GPU traces so much faster than its
 * host builds that it needs many times more. */
enum {
    RAYS_FOR_MEDIUM = 8,
    RAYS_FOR_THOROUGH = 40
};

static bvh_effort effort_for(const flat_scene *flat, double expected_rays) {
    double primitives =
        (double)kinds_total(flat->scene->stored) * tree_layout_of(flat->layout)->speed;
    if (expected_rays == 0 || expected_rays >= RAYS_FOR_THOROUGH * primitives)
        return BVH_THOROUGH;
    return expected_rays >= RAYS_FOR_MEDIUM * primitives ? BVH_MEDIUM : BVH_QUICK;
}

/* The boxes just under the root fit a turned instance more tightly than the root's own does. */
static bvh_box instance_box(const bvh *built, const transform *to_world) {
    const bvh_node *root = built->nodes;
    const bvh_node *nodes = root->is_leaf ? root : root + root->first;
    box3 whole = box3_empty();
    for (int i = 0; i < (root->is_leaf ? 1 : root->count); i++) {
        box3 own = {vec3_from_floats(nodes[i].box.low), vec3_from_floats(nodes[i].box.high)};
        whole = box3_join(whole, transform_box(to_world, own));
    }
    bvh_box box;
    vec3_store_floats(whole.low, box.low);
    vec3_store_floats(whole.high, box.high);
    return box;
}

typedef struct forest {
    flat_scene *flat;
    const scene_plan *plan;
    bvh_effort effort;
    tree *trees; /* the prototypes', then the world's */
    tree_room room;
} forest;

static photic_status grow_tree(forest *forest, tree *tree, const leaf_shape *shapes, size_t count,
                               size_t use_count, photic_error *error) {
    const prototype_use *uses = forest->plan->uses.items;
    TRY(tree_create(tree, tree_layout_of(forest->flat->layout), shapes, count, use_count, error));
    for (size_t i = 0; i < use_count; i++)
        tree->instances[i] = (tree_instance){
            instance_box(&forest->trees[uses[i].prototype].built, &uses[i].to_world),
            uses[i].placement};
    return tree_build(tree, forest->effort, error);
}

static photic_status grow_prototype(forest *forest, size_t index, photic_error *error) {
    const prototype *prototype = &forest->plan->prototypes.items[index];
    leaf_shape *shapes = memory_allocate(prototype->shape_count, sizeof *shapes);
    if (!shapes)
        return FAIL_MEMORY(error);
    for (uint32_t i = 0; i < prototype->shape_count; i++)
        shapes[i] = prototype_shape(forest->flat->scene, prototype, i);
    photic_status status =
        grow_tree(forest, &forest->trees[index], shapes, prototype->shape_count, 0, error);
    free(shapes);
    return status;
}

static bool is_small(const forest *forest, size_t index) {
    const prototype *prototype = &forest->plan->prototypes.items[index];
    uint64_t primitives = 0;
    for (uint32_t i = 0; i < prototype->shape_count; i++)
        primitives += forest->flat->scene->shapes.items[prototype->first_shape + i].count;
    return primitives < PARALLEL_ITEMS;
}

/* Small prototypes get a thread each, and large ones get all threads in turn. */
static photic_status grow_prototypes(forest *forest, photic_error *error) {
    size_t count = forest->plan->prototypes.count;
    bool out_of_memory = false; /* the only way for a small one to fail */
#pragma omp parallel for schedule(dynamic) reduction(||                                            \
                                                     : out_of_memory)                              \
    num_threads(threads_for_brief_work(count > 1))
    for (size_t i = 0; i < count; i++)
        if (is_small(forest, i) && grow_prototype(forest, i, NULL) != PHOTIC_OK)
            out_of_memory = true;
    if (out_of_memory)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < count; i++) {
        if (!is_small(forest, i))
            TRY(grow_prototype(forest, i, error));
        forest->room = tree_place(&forest->trees[i], forest->room);
    }
    return PHOTIC_OK;
}

static photic_status grow_forest(forest *forest, photic_error *error) {
    flat_scene *flat = forest->flat;
    const scene_plan *plan = forest->plan;
    TRY(grow_prototypes(forest, error));
    tree *world = &forest->trees[plan->prototypes.count];
    bool is_empty = plan->copies.count + plan->uses.count == 0;
    if (!is_empty)
        TRY(grow_tree(forest, world, plan->copies.items, plan->copies.count, plan->uses.count,
                      error));
    forest->room = tree_place(world, forest->room);
    TRY(tree_room_check(forest->room, error));
    size_t node_size = tree_layout_of(flat->layout)->node_size;
    TRY(flat_allocate(flat, BUFFER_NODES, forest->room.nodes, node_size, error));
    TRY(flat_allocate(flat, BUFFER_LEAVES, forest->room.leaf_rows, LEAF_ROW_BYTES, error));
    void *leaves = flat->buffers[BUFFER_LEAVES].bytes;
    pack_empty_leaf(leaves);
    for (size_t i = 0; i <= plan->prototypes.count; i++)
        tree_pack(&forest->trees[i], flat->buffers[BUFFER_NODES].bytes, leaves);
    placement_record *placements = flat->buffers[BUFFER_PLACEMENTS].bytes;
    for (size_t i = 0; i < plan->uses.count; i++) {
        const prototype_use *use = &plan->uses.items[i];
        placements[use->placement].root = forest->trees[use->prototype].children[0];
    }
    flat->root = is_empty ? CHILD_EMPTY : world->children[0];
    return PHOTIC_OK;
}

photic_status flatten_trees(flat_scene *flat, const scene_plan *plan, double expected_rays,
                            photic_error *error) {
    size_t count = plan->prototypes.count + 1;
    forest forest = {flat, plan, effort_for(flat, expected_rays),
                     memory_allocate_zeroed(count, sizeof(tree)), tree_room_start()};
    if (!forest.trees)
        return FAIL_MEMORY(error);
    photic_status status = grow_forest(&forest, error);
    for (size_t i = 0; i < count; i++)
        tree_release(&forest.trees[i]);
    free(forest.trees);
    return status;
}
