#include "scene/motion.h"

#include "scene/animation.h"

void motion_release(motion *motion) {
    for (size_t i = 0; i < motion->pieces.count; i++)
        free(motion->pieces.items[i].positions);
    free(motion->pieces.items);
    *motion = (struct motion){0};
}

static uint64_t key_of(uint32_t object, uint32_t part) {
    return (uint64_t)object << 32 | part;
}

static int compare_pieces(const void *a, const void *b) {
    const moved_piece *x = a, *y = b;
    uint64_t first = key_of(x->object, x->part), second = key_of(y->object, y->part);
    if (first == second)
        first = key_of(x->instance, x->shape), second = key_of(y->instance, y->shape);
    return (first > second) - (first < second);
}

photic_status motion_capture(motion *motion, const photic_scene *scene, photic_error *error) {
    motion_release(motion);
    for (uint32_t i = 0; i < scene->instances.count; i++) {
        const instance *placed = &scene->instances.items[i];
        const track *track = instance_track(placed);
        /* The rigid copies of one node all move as the first does. */
        if (!track || !(track->deforms || instance_mount(placed)->leads))
            continue;
        for (uint32_t k = placed->first_shape; k < placed->first_shape + placed->run_length; k++) {
            const shape *shape = &scene->shapes.items[k];
            moved_piece piece = {placed->object,   instance_node(scene, placed, shape), i, k,
                                 placed->to_world, .is_gone = track->is_collapsed};
            if (track->deforms)
                piece.positions =
                    memory_duplicate(shape->positions, shape->vertex_count, sizeof(double[3]));
            if ((track->deforms && !piece.positions) || !ARRAY_PUSH(motion->pieces, piece)) {
                free(piece.positions);
                return FAIL_MEMORY(error);
            }
        }
    }
    if (motion->pieces.count)
        qsort(motion->pieces.items, motion->pieces.count, sizeof(moved_piece), compare_pieces);
    return PHOTIC_OK;
}

/* Those of the primitive's corners that come nearest to the point. They add up to 1. */
static vec3 corner_weights(const shape *shape, uint32_t primitive, vec3 point) {
    int corners = shape_corners(shape);
    vec3 first = shape_corner(shape, primitive, 0), offset = vec3_sub(point, first);
    vec3 a = vec3_sub(shape_corner(shape, primitive, MIN(1, corners - 1)), first);
    vec3 b = vec3_sub(shape_corner(shape, primitive, corners - 1), first);
    vec3 normal = vec3_cross(a, b);
    double area = corners == 3 ? vec3_dot(normal, normal) : 0, length = vec3_dot(a, a);
    double u = area > 0     ? vec3_dot(vec3_cross(offset, b), normal) / area
               : length > 0 ? vec3_dot(offset, a) / length
                            : 0;
    double v = area > 0 ? vec3_dot(vec3_cross(a, offset), normal) / area : 0;
    u = fmin(fmax(u, 0), 1);
    v = fmin(fmax(v, 0), 1 - u);
    return (vec3){1 - u - v, u, v};
}

/* Gives how far the point is from the piece's primitive, or infinity if it has no such face. */
static double follow_piece(const moved_piece *piece, const photic_scene *scene,
                           const seen_point *seen, vec3 *later) {
    const shape *shape = &scene->shapes.items[piece->shape];
    const transform *to_world = &scene->instances.items[piece->instance].to_world;
    uint32_t primitive = seen->face - shape->first_face;
    transform to_own;
    if (primitive >= shape->count || !transform_invert(to_world, &to_own))
        return INFINITY;
    vec3 own = transform_point(&to_own, seen->position), nearest = {0, 0, 0};
    vec3 weights = corner_weights(shape, primitive, own);
    for (int corner = 0; corner < shape_corners(shape); corner++) {
        size_t vertex = shape_vertex_at(shape, primitive, corner);
        vec3 now = shape_position(shape, vertex);
        nearest = vec3_add_scaled(nearest, now, vec3_at(weights, corner));
        if (piece->positions)
            own = vec3_add_scaled(own, vec3_sub(vec3_from(piece->positions + 3 * vertex), now),
                                  vec3_at(weights, corner));
    }
    *later = piece->is_gone ? (vec3){NAN, NAN, NAN} : transform_point(&piece->to_world, own);
    return vec3_length(vec3_sub(transform_point(to_world, nearest), seen->position));
}

bool motion_follow(const motion *motion, const photic_scene *scene, const seen_point *seen,
                   vec3 *later) {
    const moved_piece *pieces = motion->pieces.items;
    uint64_t key = key_of(seen->object, seen->part);
    size_t first = 0;
    for (size_t end = motion->pieces.count; first < end;) {
        size_t middle = (first + end) / 2;
        if (key_of(pieces[middle].object, pieces[middle].part) < key)
            first = middle + 1;
        else
            end = middle;
    }
    double least = INFINITY;
    for (size_t i = first;
         i < motion->pieces.count && key_of(pieces[i].object, pieces[i].part) == key; i++) {
        vec3 moved;
        double distance = follow_piece(&pieces[i], scene, seen, &moved);
        if (distance < least)
            least = distance, *later = moved;
    }
    return least < INFINITY;
}
