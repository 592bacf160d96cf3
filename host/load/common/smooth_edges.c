/* Normals that round off a shape's flatter edges. The corners at one position that such edges join
 * share the mean of their faces' normals, weighted by angle and by area, so that a large flat face
 * stays flat beside a fillet. */
#include "base/hash.h"
#include "load/common/model.h"
#include "load/common/vertices.h"

typedef struct smoother {
    shape *shape;
    size_t corner_count, mask;
    uint32_t *slots;   /* a hash table, of vertices and then of corners: their numbers plus 1 */
    uint32_t *welded;  /* for each vertex, the first at its position */
    uint32_t *parents; /* of each corner, in a forest of those that share a normal */
    vec3 *sums;        /* at the roots */
} smoother;

static void weld(const smoother *smoother) {
    const shape *shape = smoother->shape;
    for (uint32_t vertex = 0; vertex < shape->vertex_count; vertex++) {
        /* Adding 0 makes the two zeros one. */
        vec3 position = vec3_add(shape_position(shape, vertex), (vec3){0, 0, 0});
        size_t slot = hash_bytes(0, &position, sizeof position) & smoother->mask;
        for (; smoother->slots[slot]; slot = (slot + 1) & smoother->mask) {
            vec3 other = shape_position(shape, smoother->slots[slot] - 1);
            if (other.x == position.x && other.y == position.y && other.z == position.z)
                break;
        }
        if (!smoother->slots[slot])
            smoother->slots[slot] = vertex + 1;
        smoother->welded[vertex] = smoother->slots[slot] - 1;
    }
}

static size_t next_corner(size_t corner) {
    return corner % 3 == 2 ? corner - 2 : corner + 1;
}

static uint64_t corner_point(const smoother *smoother, size_t corner) {
    return smoother->welded[smoother->shape->indices[corner]];
}

static vec3 edge_from(const shape *shape, size_t corner) {
    return vec3_sub(shape_position(shape, shape->indices[next_corner(corner)]),
                    shape_position(shape, shape->indices[corner]));
}

/* As long as twice the area of the corner's triangle. */
static vec3 face_normal(const shape *shape, size_t corner) {
    return vec3_cross(edge_from(shape, corner), edge_from(shape, next_corner(corner)));
}

static uint32_t find_root(uint32_t *parents, size_t corner) {
    while (parents[corner] != corner)
        corner = parents[corner] = parents[parents[corner]];
    return (uint32_t)corner;
}

static void join(uint32_t *parents, size_t a, size_t b) {
    uint32_t first = find_root(parents, a), second = find_root(parents, b);
    parents[MAX(first, second)] = MIN(first, second);
}

/* The slot of the edge between two points, which holds the last corner that started along it. */
static uint32_t *edge_slot(const smoother *smoother, uint64_t from, uint64_t to) {
    size_t slot = hash_mix(from << 32 | to) & smoother->mask;
    for (uint32_t held; (held = smoother->slots[slot]); slot = (slot + 1) & smoother->mask)
        if (corner_point(smoother, held - 1) == from &&
            corner_point(smoother, next_corner(held - 1)) == to)
            break;
    return &smoother->slots[slot];
}

static void join_flat_edges(const smoother *smoother, double least_cosine) {
    memset(smoother->slots, 0, (smoother->mask + 1) * sizeof *smoother->slots);
    for (size_t corner = 0; corner < smoother->corner_count; corner++) {
        smoother->parents[corner] = (uint32_t)corner;
        if (corner % 3 != 2)
            continue;
        vec3 normal = vec3_normalize(face_normal(smoother->shape, corner));
        for (size_t own = corner - 2; vec3_dot(normal, normal) > 0 && own <= corner; own++) {
            uint64_t from = corner_point(smoother, own),
                     to = corner_point(smoother, next_corner(own));
            uint32_t other = *edge_slot(smoother, to, from);
            if (other-- && vec3_dot(normal, vec3_normalize(face_normal(smoother->shape, other))) >
                               least_cosine) {
                join(smoother->parents, own, next_corner(other));
                join(smoother->parents, next_corner(own), other);
            } else {
                *edge_slot(smoother, from, to) = (uint32_t)own + 1;
            }
        }
    }
}

static void sum_normals(const smoother *smoother) {
    const shape *shape = smoother->shape;
    for (size_t corner = 0; corner < smoother->corner_count; corner++) {
        vec3 normal = face_normal(shape, corner);
        vec3 back = edge_from(shape, next_corner(next_corner(corner)));
        double angle = atan2(vec3_length(normal), -vec3_dot(edge_from(shape, corner), back));
        uint32_t root = smoother->parents[corner] = find_root(smoother->parents, corner);
        smoother->sums[root] = vec3_add_scaled(smoother->sums[root], normal, angle);
    }
}

/* A corner shares its root's vertex if it did so before, or if vertices are only positions. */
static bool remake_vertices(const smoother *smoother) {
    shape *shape = smoother->shape;
    bool bare =
        !shape->normals && !shape->tangents && !shape->uvs[0] && !shape->uvs[1] && !shape->colors;
    uint32_t *sources = smoother->slots, count = 0; /* there are more slots than corners */
    float *normals = memory_allocate(smoother->corner_count, 3 * sizeof *normals);
    if (!normals)
        return false;
    for (size_t corner = 0; corner < smoother->corner_count; corner++) {
        uint32_t root = smoother->parents[corner], vertex = shape->indices[corner];
        if (root != corner && (bare || sources[shape->indices[root]] == vertex)) {
            shape->indices[corner] = shape->indices[root];
            continue;
        }
        vec3 given =
            shape->normals ? vec3_from_floats(shape->normals + 3 * (size_t)vertex) : (vec3){0};
        vec3_store_floats(vec3_dot(given, given) > 0 ? given : vec3_normalize(smoother->sums[root]),
                          normals + 3 * (size_t)count);
        sources[shape->indices[corner] = count++] = vertex;
    }
    free(shape->normals);
    shape->normals = NULL;
    bool done = vertices_gather(shape, sources, count);
    shape->normals = normals;
    return done;
}

static bool lacks_normals(const shape *shape) {
    for (size_t corner = 0; shape->normals && corner < 3 * (size_t)shape->count; corner++) {
        vec3 normal = vec3_from_floats(shape->normals + 3 * (size_t)shape->indices[corner]);
        if (vec3_dot(normal, normal) == 0)
            return true;
    }
    return !shape->normals;
}

photic_status shape_smooth_edges(shape *shape, double degrees, photic_error *error) {
    if (shape->kind != SHAPE_TRIANGLES || !lacks_normals(shape))
        return PHOTIC_OK;
    smoother smoother = {shape, 3 * (size_t)shape->count, .mask = 1};
    while (smoother.mask < MAX(smoother.corner_count, shape->vertex_count) * 5 / 4)
        smoother.mask = 2 * smoother.mask + 1;
    smoother.slots = memory_allocate_zeroed(smoother.mask + 1, sizeof *smoother.slots);
    smoother.welded = memory_allocate(shape->vertex_count, sizeof *smoother.welded);
    smoother.parents = memory_allocate(smoother.corner_count, sizeof *smoother.parents);
    smoother.sums = memory_allocate_zeroed(smoother.corner_count, sizeof *smoother.sums);
    bool done = smoother.slots && smoother.welded && smoother.parents && smoother.sums;
    if (done) {
        weld(&smoother);
        /* An edge of just that angle stays sharp, however it was rounded. */
        join_flat_edges(&smoother, cos(radians(degrees * (1 - 1e-4))));
        sum_normals(&smoother);
        done = remake_vertices(&smoother);
    }
    free(smoother.slots);
    free(smoother.welded);
    free(smoother.parents);
    free(smoother.sums);
    return done ? PHOTIC_OK : FAIL_MEMORY(error);
}
