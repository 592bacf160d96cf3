/* Rounds each tree's geometry to floats, and has the trees built and packed. */
#include "render/tree.h"

_Static_assert(PAIR_STACK_SIZE >= 2 * BVH_MAX_DEPTH + 3 &&
                   WIDE_STACK_SIZE >= 2 * (BVH_MAX_WIDE_DEPTH * (BVH_MAX_WIDTH - 1) + 1) + 3 + BVH_MAX_WIDTH,
               "the kernels' stacks hold a walk through two trees");

/* Rays a primitive from which a better tree repays its build. A GPU traces so much faster than its
 * host builds that it needs many times more. */
enum {
    RAYS_FOR_MEDIUM = 8,
    RAYS_FOR_THOROUGH = 40,
    GPU_ADVANTAGE = 16
};

static bvh_effort effort_for(const flat_scene *flat, double expected_rays) {
    double primitives = (double)(flat->scene->stored[0] + flat->scene->stored[1]);
    if (flat->layout == PHOTIC_LAYOUT_GPU)
        primitives *= GPU_ADVANTAGE;
    if (expected_rays == 0 || expected_rays >= RAYS_FOR_THOROUGH * primitives)
        return BVH_THOROUGH;
    return expected_rays >= RAYS_FOR_MEDIUM * primitives ? BVH_MEDIUM : BVH_QUICK;
}

static void copy_triangles(const leaf_shape *placed, uint32_t first_vertex, float *vertices,
                           uint32_t *indices) {
    const shape *shape = placed->shape;
    int corners[3] = {0, leaf_corner(placed, 1), leaf_corner(placed, 2)};
#pragma omp parallel if (shape->count >= PARALLEL_ITEMS)
    {
#pragma omp for nowait
        for (size_t i = 0; i < shape->vertex_count; i++)
            leaf_vertex(placed, i, vertices + 3 * (first_vertex + i));
#pragma omp for nowait
        for (size_t i = 0; i < shape->count; i++)
            for (size_t k = 0; k < 3; k++)
                indices[3 * i + k] = first_vertex + shape->indices[3 * i + corners[k]];
    }
}

static void copy_spheres(const leaf_shape *placed, float (*spheres)[4], bvh_box *boxes) {
#pragma omp parallel for if (placed->shape->count >= PARALLEL_ITEMS)
    for (size_t i = 0; i < placed->shape->count; i++) {
        leaf_sphere(placed, i, spheres[i]);
        for (int axis = 0; axis < 3; axis++) {
            boxes[i].low[axis] = spheres[i][axis] - spheres[i][3];
            boxes[i].high[axis] = spheres[i][axis] + spheres[i][3];
        }
    }
}

/* Fills the tree's input. `boxes` gets the spheres', with room for the instances' after them. */
static photic_status gather(tree *tree, const leaf_shape *shapes, size_t count, bvh_box **boxes,
                            photic_error *error) {
    size_t counts[2] = {0, 0};
    size_t vertex_count = 0;
    for (size_t i = 0; i < count; i++) {
        counts[shapes[i].shape->kind] += shapes[i].shape->count;
        vertex_count +=
            shapes[i].shape->kind == SHAPE_TRIANGLES ? shapes[i].shape->vertex_count : 0;
    }
    size_t primitives = counts[SHAPE_TRIANGLES] + counts[SHAPE_SPHERES];
    if (primitives + tree->input.instance_count > CHILD_INDEX || vertex_count > UINT32_MAX)
        return FAIL_INPUT(error, "the scene has too many primitives for one tree");
    float *vertices = memory_allocate(3 * vertex_count + 1, sizeof *vertices);
    uint32_t *indices = memory_allocate(3 * counts[SHAPE_TRIANGLES], sizeof *indices);
    *boxes = memory_allocate(counts[SHAPE_SPHERES] + tree->input.instance_count, sizeof **boxes);
    tree->input.vertices = vertices;
    tree->input.indices = indices;
    tree->input.triangle_count = (uint32_t)counts[SHAPE_TRIANGLES];
    tree->input.sphere_count = (uint32_t)counts[SHAPE_SPHERES];
    tree->spheres = memory_allocate(counts[SHAPE_SPHERES], sizeof *tree->spheres);
    tree->members = memory_allocate(count, sizeof *tree->members);
    tree->member_of = memory_allocate(primitives, sizeof *tree->member_of);
    if (!vertices || !indices || !*boxes || !tree->spheres || !tree->members || !tree->member_of)
        return FAIL_MEMORY(error);
    vertices[3 * vertex_count] = 0;
    uint32_t next[2] = {[SHAPE_SPHERES] = tree->input.triangle_count};
    uint32_t next_vertex = 0;
    for (size_t i = 0; i < count; i++) {
        const shape *shape = shapes[i].shape;
        size_t first = next[shape->kind];
        if (shape->kind == SHAPE_TRIANGLES) {
            copy_triangles(&shapes[i], next_vertex, vertices, indices + 3 * first);
            next_vertex += shape->vertex_count;
        } else {
            size_t sphere = first - counts[SHAPE_TRIANGLES];
            copy_spheres(&shapes[i], tree->spheres + sphere, *boxes + sphere);
        }
        tree->members[i] = (tree_member){(uint32_t)first, shapes[i].part};
        for (uint32_t k = 0; k < shape->count; k++)
            tree->member_of[first + k] = (uint32_t)i;
        next[shape->kind] += shape->count;
    }
    return PHOTIC_OK;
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
    tree->input.width = forest->flat->layout == PHOTIC_LAYOUT_CPU ? BVH_MAX_WIDTH : 2;
    tree->input.effort = forest->effort;
    tree->input.instance_count = (uint32_t)use_count;
    bvh_box *boxes = NULL;
    photic_status status = gather(tree, shapes, count, &boxes, error);
    if (status == PHOTIC_OK) {
        for (size_t i = 0; i < use_count; i++)
            boxes[tree->input.sphere_count + i] =
                instance_box(&forest->trees[uses[i].prototype].built, &uses[i].to_world);
        tree->input.boxes = boxes;
        status = bvh_build(&tree->input, &tree->built, error);
    }
    free(boxes);
    return status == PHOTIC_OK ? tree_reserve(tree, uses, &forest->room, error) : status;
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

static photic_status grow_forest(forest *forest, photic_error *error) {
    flat_scene *flat = forest->flat;
    const scene_plan *plan = forest->plan;
    for (size_t i = 0; i < plan->prototypes.count; i++)
        TRY(grow_prototype(forest, i, error));
    tree *world = &forest->trees[plan->prototypes.count];
    bool is_empty = plan->copies.count + plan->uses.count == 0;
    if (!is_empty)
        TRY(grow_tree(forest, world, plan->copies.items, plan->copies.count, plan->uses.count,
                      error));
    size_t node_size = flat->layout == PHOTIC_LAYOUT_CPU ? sizeof(wide_node) : sizeof(pair_node);
    TRY(flat_allocate(flat, BUFFER_NODES, forest->room.nodes, node_size, error));
    TRY(flat_allocate(flat, BUFFER_LEAVES, forest->room.leaf_rows, 4 * sizeof(float), error));
    pack_empty_leaf(flat);
    for (size_t i = 0; i <= plan->prototypes.count; i++)
        tree_pack(&forest->trees[i], flat);
    placement_record *placements = flat->buffers[BUFFER_PLACEMENTS].bytes;
    for (size_t i = 0; i < plan->uses.count; i++) {
        const prototype_use *use = &plan->uses.items[i];
        placements[use->placement].root = forest->trees[use->prototype].children[0];
    }
    flat->root = is_empty ? CHILD_TRIANGLES : world->children[0];
    return PHOTIC_OK;
}

static void tree_release(tree *tree) {
    free((void *)tree->input.vertices);
    free((void *)tree->input.indices);
    free(tree->spheres);
    free(tree->members);
    free(tree->member_of);
    free(tree->children);
    bvh_release(&tree->built);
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
