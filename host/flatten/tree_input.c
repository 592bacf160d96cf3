/* Rounds the geometry of one tree to floats, and has the tree built. */
#include "flatten/tree.h"
#include "scene/identity.h"

_Static_assert(SHAPE_KINDS == KINDS, "the scene and the kernels know the same kinds");
_Static_assert((int)INSTANCE_TAG < (int)BVH_MAX_GROUPS, "each kind is a group of the builder's");

/* One of the equal shares in which a shape is copied, so that large and small shapes alike spread
 * over the threads. */
typedef struct piece {
    uint32_t member, share, shares;
} piece;

static size_t share_start(const piece *part, uint32_t share, size_t count) {
    return count * share / part->shares;
}

/* A shape's rows are its vertices, and then its radii. */
static size_t row_count(const shape *shape) {
    return (size_t)shape->vertex_count + (shape->radii ? shape->count : 0);
}

static void copy_rows(const tree *tree, const leaf_shape *placed, const piece *part) {
    const shape *shape = placed->shape;
    float(*rows)[3] = tree->primitives.rows + tree->members[part->member].first_row;
    size_t end = share_start(part, part->share + 1, shape->vertex_count);
    leaf_vertices(placed, share_start(part, part->share, shape->vertex_count), end, rows);
    rows += shape->vertex_count;
    end = shape->radii ? share_start(part, part->share + 1, shape->count) : 0;
    for (size_t i = share_start(part, part->share, shape->count); i < end; i++)
        rows[i][0] = leaf_radius(placed, i), rows[i][1] = rows[i][2] = 0;
}

static void copy_indices(const tree *tree, const leaf_shape *placed, const piece *part) {
    const shape *shape = placed->shape;
    const tree_member *member = &tree->members[part->member];
    int corners[3] = {0, leaf_corner(placed, 1), leaf_corner(placed, 2)};
    int corner_count = shape_corners(shape);
    size_t end = share_start(part, part->share + 1, shape->count);
    for (size_t i = share_start(part, part->share, shape->count); i < end; i++) {
        tree->member_of[member->first_primitive + i] = part->member;
        uint32_t radius = shape->vertex_count + (uint32_t)i;
        uint32_t *indices = tree->primitives.indices[member->first_primitive + i];
        for (int k = 0; k < 3; k++)
            indices[k] = member->first_row +
                         (k < corner_count ? shape_vertex_at(shape, i, corners[k]) : radius);
    }
}

photic_status tree_gather(tree *tree, const leaf_shape *shapes, photic_error *error) {
    size_t primitives = tree->input.groups[KINDS - 1].end;
    piece *pieces =
        memory_allocate(tree->member_count + primitives / PARALLEL_ITEMS, sizeof *pieces);
    if (!pieces)
        return FAIL_MEMORY(error);
    /* Rows alone are so quick to copy that few repay waking threads. */
    bool is_large = primitives >= (tree->built.nodes ? 32 : 1) * (size_t)PARALLEL_ITEMS;
    size_t piece_count = 0;
    for (uint32_t i = 0; i < tree->member_count; i++) {
        tree->members[i].shape = shapes[i].shape;
        for (uint32_t share = 0, shares = 1 + shapes[i].shape->count / PARALLEL_ITEMS;
             share < shares; share++)
            pieces[piece_count++] = (piece){i, share, shares};
    }
#pragma omp parallel for schedule(guided) num_threads(threads_for_brief_work(is_large))
    for (size_t i = 0; i < piece_count; i++) {
        copy_rows(tree, &shapes[pieces[i].member], &pieces[i]);
        if (!tree->built.nodes && tree->member_of)
            copy_indices(tree, &shapes[pieces[i].member], &pieces[i]);
    }
    free(pieces);
    return PHOTIC_OK;
}

static void boxes_of(const void *user, const uint32_t *primitives, uint32_t count, bounds *boxes) {
    const tree *tree = user;
    const primitive_list list = tree->primitives;
    uint32_t triangles = tree->input.groups[KIND_TRIANGLE].end;
    for (uint32_t i = 0; i < count; i++) {
        if (i + 2 * LOOKAHEAD < count && primitives[i + 2 * LOOKAHEAD] < triangles)
            __builtin_prefetch(list.indices[primitives[i + 2 * LOOKAHEAD]]);
        boxes[i] = primitives[i] < triangles ? corners_box(&list, primitives[i], 3)
                                             : tree_primitive_box(tree, primitives[i]);
    }
}

static uint64_t identity_of(const void *user, uint32_t primitive) {
    const tree *tree = user;
    uint32_t first_instance = tree->input.groups[INSTANCE_TAG - 1].end;
    if (primitive >= first_instance)
        return tree->instances[primitive - first_instance].identity;
    const tree_member *member = tree_member_of(tree, primitive);
    return member->identity ^
           primitive_identity(member->shape, primitive - member->first_primitive);
}

photic_status tree_create(tree *tree, const tree_layout *layout, const leaf_shape *shapes,
                          size_t count, size_t instance_count, bool will_refit,
                          photic_error *error) {
    *tree = (struct tree){.layout = layout,
                          .input = {.user = tree,
                                    .boxes_of = boxes_of,
                                    .identity_of = identity_of,
                                    .width = layout->width},
                          .member_count = count,
                          .members = memory_allocate(count, sizeof *tree->members)};
    if (!tree->members)
        return FAIL_MEMORY(error);
    size_t primitives = 0;
    size_t rows = 0;
    for (uint32_t kind = 0; kind < KINDS; kind++) {
        for (size_t i = 0; i < count; i++) {
            if (shapes[i].shape->kind != kind)
                continue;
            tree->members[i] = (tree_member){
                (uint32_t)primitives,
                shapes[i].shape->count,
                (uint32_t)rows,
                shapes[i].part,
                shapes[i].shape,
                placed_identity(shapes[i].owner, &shapes[i].to_leaves, shapes[i].material)};
            primitives += shapes[i].shape->count;
            rows += row_count(shapes[i].shape);
        }
        tree->input.groups[kind] = (bvh_group){(uint32_t)primitives, false, kind_at(kind)->split,
                                               kind_at(kind)->useful_slices, kind != KIND_TRIANGLE};
    }
    if (primitives + instance_count > CHILD_INDEX || rows > UINT32_MAX)
        return FAIL_INPUT(error, "the scene has too many primitives for one tree");
    tree->input.count = (uint32_t)(primitives + instance_count);
    tree->input.groups[INSTANCE_TAG] = (bvh_group){tree->input.count, .is_solitary = true};
    primitive_list *list = &tree->primitives;
    list->rows = memory_allocate(rows + 2, sizeof *list->rows);
    /* A lone mesh's indices serve as they are. */
    bool borrows =
        count == 1 && shapes->shape->indices && leaf_corner(shapes, 1) == 1 && !will_refit;
    list->indices = borrows ? (void *)shapes->shape->indices
                            : memory_allocate(primitives, sizeof *list->indices);
    tree->member_of = borrows ? NULL : memory_allocate(primitives, sizeof *tree->member_of);
    tree->borrows_indices = borrows;
    tree->instances = memory_allocate(instance_count, sizeof *tree->instances);
    if (!list->rows || !list->indices || !(borrows || tree->member_of) || !tree->instances)
        return FAIL_MEMORY(error);
    list->row_count = (uint32_t)rows;
    memset(list->rows + rows, 0xFF, 2 * sizeof *list->rows);
    return tree_gather(tree, shapes, error);
}

photic_status tree_build(tree *tree, bvh_effort effort, photic_error *error) {
    bvh_release(&tree->built);
    tree->input.effort = effort;
    TRY(bvh_build(&tree->input, &tree->built, error));
    free(tree->children);
    tree->children = memory_allocate(tree->built.node_count, sizeof *tree->children);
    return tree->children ? PHOTIC_OK : FAIL_MEMORY(error);
}

void tree_release(tree *tree) {
    free(tree->primitives.rows);
    if (!tree->borrows_indices)
        free(tree->primitives.indices);
    free(tree->members);
    free(tree->member_of);
    free(tree->instances);
    free(tree->children);
    bvh_release(&tree->built);
    *tree = (struct tree){0};
}
