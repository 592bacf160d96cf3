/* Rounds the geometry of one tree to floats, in the form that the builder takes. */
#include "flatten/tree.h"

/* One of the equal shares in which a shape is copied, so that large and small shapes alike spread
 * over the threads. */
typedef struct piece {
    uint32_t member, first_vertex;
    uint32_t share, shares;
} piece;

static size_t share_start(const piece *part, uint32_t share, size_t count) {
    return count * share / part->shares;
}

static void copy_vertices(const tree *tree, const leaf_shape *placed, const piece *part) {
    float *vertices = (float *)tree->input.vertices + 3 * (size_t)part->first_vertex;
    size_t count = placed->shape->vertex_count;
    size_t end = share_start(part, part->share + 1, count);
    for (size_t i = share_start(part, part->share, count); i < end; i++)
        leaf_vertex(placed, i, vertices + 3 * i);
}

static void copy_sphere(const tree *tree, const leaf_shape *placed, size_t index, size_t place) {
    float *sphere = tree->spheres[place];
    bvh_box *box = (bvh_box *)&tree->input.boxes[place];
    leaf_sphere(placed, index, sphere);
    for (int axis = 0; axis < 3; axis++) {
        box->low[axis] = sphere[axis] - sphere[3];
        box->high[axis] = sphere[axis] + sphere[3];
    }
}

static void copy_piece(const tree *tree, const leaf_shape *placed, const piece *part) {
    const shape *shape = placed->shape;
    size_t first = tree->members[part->member].first_primitive;
    size_t start = share_start(part, part->share, shape->count);
    size_t end = share_start(part, part->share + 1, shape->count);
    for (size_t i = start; i < end; i++)
        tree->member_of[first + i] = part->member;
    if (shape->kind == SHAPE_SPHERES) {
        for (size_t i = start; i < end; i++)
            copy_sphere(tree, placed, i, first + i - tree->input.triangle_count);
        return;
    }
    copy_vertices(tree, placed, part);
    uint32_t *indices = (uint32_t *)tree->input.indices + 3 * first;
    int corners[3] = {0, leaf_corner(placed, 1), leaf_corner(placed, 2)};
    for (size_t i = start; i < end; i++)
        for (size_t k = 0; k < 3; k++)
            indices[3 * i + k] = part->first_vertex + shape->indices[3 * i + corners[k]];
}

static photic_status copy_shapes(tree *tree, const leaf_shape *shapes, size_t count,
                                 photic_error *error) {
    size_t primitives = tree->input.triangle_count + tree->input.sphere_count;
    piece *pieces = memory_allocate(count + primitives / PARALLEL_ITEMS, sizeof *pieces);
    if (!pieces)
        return FAIL_MEMORY(error);
    size_t piece_count = 0;
    uint32_t next[2] = {[SHAPE_SPHERES] = tree->input.triangle_count};
    uint32_t next_vertex = 0;
    for (uint32_t i = 0; i < count; i++) {
        const shape *shape = shapes[i].shape;
        tree->members[i] = (tree_member){next[shape->kind], shapes[i].part};
        for (uint32_t share = 0, shares = 1 + shape->count / PARALLEL_ITEMS; share < shares;
             share++)
            pieces[piece_count++] = (piece){i, next_vertex, share, shares};
        next[shape->kind] += shape->count;
        next_vertex += shape->kind == SHAPE_TRIANGLES ? shape->vertex_count : 0;
    }
#pragma omp parallel for schedule(guided)                                                          \
    num_threads(threads_for_brief_work(primitives >= PARALLEL_ITEMS))
    for (size_t i = 0; i < piece_count; i++)
        copy_piece(tree, &shapes[pieces[i].member], &pieces[i]);
    free(pieces);
    return PHOTIC_OK;
}

photic_status tree_gather(tree *tree, const leaf_shape *shapes, size_t count, bvh_box **boxes,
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
    tree->input.boxes = *boxes;
    tree->input.triangle_count = (uint32_t)counts[SHAPE_TRIANGLES];
    tree->input.sphere_count = (uint32_t)counts[SHAPE_SPHERES];
    tree->spheres = memory_allocate(counts[SHAPE_SPHERES], sizeof *tree->spheres);
    tree->members = memory_allocate(count, sizeof *tree->members);
    tree->member_of = memory_allocate(primitives, sizeof *tree->member_of);
    if (!vertices || !indices || !*boxes || !tree->spheres || !tree->members || !tree->member_of)
        return FAIL_MEMORY(error);
    vertices[3 * vertex_count] = 0;
    return copy_shapes(tree, shapes, count, error);
}
