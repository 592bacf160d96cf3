/* The corners at one position that flat edges join are a fan. They share the mean of their faces'
 * normals, weighted by angle and by area, so that a large flat face stays flat beside a fillet. */
#include "load/common/smooth_edges.h"

#include "base/hash.h"
#include "load/common/vertices.h"

/* Corners, vertices and triangles are numbered through all the meshes. */
typedef struct smoother {
    shape **meshes;
    size_t mesh_count;
    size_t corner_count, vertex_count, mask;
    uint32_t *slots; /* a hash table, of points and then of corners: their numbers plus 1 */
    vec3 *points;    /* each position once */
    uint32_t *corner_points;
    uint32_t *parents; /* of each corner, in a forest of the fans */
    vec3 *sums;        /* at the roots */
} smoother;

static uint32_t find_point(const smoother *smoother, vec3 position, uint32_t *point_count) {
    /* Adding 0 makes the two zeros one. */
    position = vec3_add(position, (vec3){0, 0, 0});
    size_t slot = hash_bytes(0, &position, sizeof position) & smoother->mask;
    for (; smoother->slots[slot]; slot = (slot + 1) & smoother->mask) {
        vec3 other = smoother->points[smoother->slots[slot] - 1];
        if (other.x == position.x && other.y == position.y && other.z == position.z)
            return smoother->slots[slot] - 1;
    }
    smoother->points[*point_count] = position;
    return (smoother->slots[slot] = ++*point_count) - 1;
}

static void weld(const smoother *smoother) {
    uint32_t *vertex_points = smoother->parents, *next = smoother->corner_points, point_count = 0;
    for (size_t i = 0; i < smoother->mesh_count; i++) {
        const shape *mesh = smoother->meshes[i];
        for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++)
            vertex_points[vertex] =
                find_point(smoother, shape_position(mesh, vertex), &point_count);
        for (size_t corner = 0; corner < 3 * (size_t)mesh->count; corner++)
            *next++ = vertex_points[mesh->indices[corner]];
    }
}

static size_t next_corner(size_t corner) {
    return corner % 3 == 2 ? corner - 2 : corner + 1;
}

static vec3 edge_from(const smoother *smoother, size_t corner) {
    return vec3_sub(smoother->points[smoother->corner_points[next_corner(corner)]],
                    smoother->points[smoother->corner_points[corner]]);
}

/* As long as twice the area of the corner's triangle. */
static vec3 face_normal(const smoother *smoother, size_t corner) {
    return vec3_cross(edge_from(smoother, corner), edge_from(smoother, next_corner(corner)));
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
        if (smoother->corner_points[held - 1] == from &&
            smoother->corner_points[next_corner(held - 1)] == to)
            break;
    return &smoother->slots[slot];
}

static void join_flat_edges(const smoother *smoother, double least_cosine) {
    memset(smoother->slots, 0, (smoother->mask + 1) * sizeof *smoother->slots);
    for (size_t corner = 0; corner < smoother->corner_count; corner++) {
        smoother->parents[corner] = (uint32_t)corner;
        if (corner % 3 != 2)
            continue;
        vec3 normal = vec3_normalize(face_normal(smoother, corner));
        for (size_t own = corner - 2; vec3_dot(normal, normal) > 0 && own <= corner; own++) {
            uint64_t from = smoother->corner_points[own],
                     to = smoother->corner_points[next_corner(own)];
            uint32_t other = *edge_slot(smoother, to, from);
            if (other-- &&
                vec3_dot(normal, vec3_normalize(face_normal(smoother, other))) > least_cosine) {
                join(smoother->parents, own, next_corner(other));
                join(smoother->parents, next_corner(own), other);
            } else {
                *edge_slot(smoother, from, to) = (uint32_t)own + 1;
            }
        }
    }
}

static void sum_normals(const smoother *smoother) {
    for (size_t corner = 0; corner < smoother->corner_count; corner++) {
        vec3 normal = face_normal(smoother, corner);
        vec3 back = edge_from(smoother, next_corner(next_corner(corner)));
        double angle = atan2(vec3_length(normal), -vec3_dot(edge_from(smoother, corner), back));
        uint32_t root = smoother->parents[corner] = find_root(smoother->parents, corner);
        smoother->sums[root] = vec3_add_scaled(smoother->sums[root], normal, angle);
    }
}

/* Corners of one fan share a vertex if they did so before, or if vertices are only positions.
 * `first` is the mesh's first corner. */
static bool remake_vertices(const smoother *smoother, shape *mesh, size_t first) {
    bool bare =
        !mesh->normals && !mesh->tangents && !mesh->uvs[0] && !mesh->uvs[1] && !mesh->colors;
    /* Both have done their work, and have room for every corner. `makers` has, for each root, the
     * last corner that made a vertex, plus 1. */
    uint32_t *sources = smoother->corner_points, *makers = smoother->slots, count = 0;
    float *normals = memory_allocate(mesh->count, 9 * sizeof *normals);
    if (!normals)
        return false;
    for (size_t corner = 0; corner < 3 * (size_t)mesh->count; corner++) {
        uint32_t root = smoother->parents[first + corner], vertex = mesh->indices[corner];
        const uint32_t *made =
            makers[root] > first ? &mesh->indices[makers[root] - 1 - first] : NULL;
        if (made && (bare || sources[*made] == vertex)) {
            mesh->indices[corner] = *made;
            continue;
        }
        makers[root] = (uint32_t)(first + corner + 1);
        vec3 given =
            mesh->normals ? vec3_from_floats(mesh->normals + 3 * (size_t)vertex) : (vec3){0};
        vec3_store_floats(vec3_dot(given, given) > 0 ? given : vec3_normalize(smoother->sums[root]),
                          normals + 3 * (size_t)count);
        sources[mesh->indices[corner] = count++] = vertex;
    }
    free(mesh->normals);
    mesh->normals = NULL;
    bool done = vertices_gather(mesh, sources, count);
    mesh->normals = normals;
    mesh->has_unused_vertices = false;
    return done;
}

static bool set_corner_normals(const smoother *smoother, shape *mesh, size_t first) {
    mesh->normals = memory_allocate(mesh->vertex_count, 3 * sizeof(float));
    for (size_t corner = 0; mesh->normals && corner < mesh->vertex_count; corner++)
        vec3_store_floats(vec3_normalize(smoother->sums[smoother->parents[first + corner]]),
                          mesh->normals + 3 * corner);
    return mesh->normals;
}

static bool lacks_normals(const shape *mesh) {
    for (size_t corner = 0; mesh->normals && corner < 3 * (size_t)mesh->count; corner++) {
        vec3 normal = vec3_from_floats(mesh->normals + 3 * (size_t)mesh->indices[corner]);
        if (vec3_dot(normal, normal) == 0)
            return true;
    }
    return !mesh->normals;
}

static bool take_meshes(smoother *smoother, shape *shapes, size_t count) {
    if (!(smoother->meshes = memory_allocate(count, sizeof(shape *))))
        return false;
    for (shape *mesh = shapes; mesh < shapes + count; mesh++) {
        if (!mesh->indices || mesh->edited || !lacks_normals(mesh))
            continue;
        smoother->corner_count += 3 * (size_t)mesh->count;
        smoother->vertex_count += mesh->vertex_count;
        smoother->meshes[smoother->mesh_count++] = mesh;
    }
    return smoother->vertex_count < UINT32_MAX;
}

static bool find_fans(smoother *smoother, double degrees) {
    size_t most = MAX(smoother->corner_count, smoother->vertex_count);
    while (smoother->mask < most * 5 / 4)
        smoother->mask = 2 * smoother->mask + 1;
    smoother->slots = memory_allocate_zeroed(smoother->mask + 1, sizeof *smoother->slots);
    smoother->points = memory_allocate(smoother->vertex_count, sizeof *smoother->points);
    smoother->corner_points = memory_allocate(smoother->corner_count, sizeof(uint32_t));
    smoother->parents = memory_allocate(most, sizeof *smoother->parents);
    smoother->sums = memory_allocate_zeroed(smoother->corner_count, sizeof *smoother->sums);
    if (!smoother->slots || !smoother->points || !smoother->corner_points || !smoother->parents ||
        !smoother->sums)
        return false;
    weld(smoother);
    /* An edge of just that angle stays sharp, however it was rounded. */
    join_flat_edges(smoother, cos(radians(degrees * (1 - 1e-4))));
    sum_normals(smoother);
    memset(smoother->slots, 0, smoother->corner_count * sizeof *smoother->slots);
    return true;
}

static photic_status smooth(shape *shapes, size_t count, double degrees,
                            bool give_normals(const smoother *, shape *, size_t),
                            photic_error *error) {
    smoother smoother = {0};
    bool done = take_meshes(&smoother, shapes, count) &&
                (!smoother.mesh_count || find_fans(&smoother, degrees));
    for (size_t i = 0, first = 0; done && i < smoother.mesh_count; i++) {
        done = give_normals(&smoother, smoother.meshes[i], first);
        first += 3 * (size_t)smoother.meshes[i]->count;
    }
    free(smoother.meshes);
    free(smoother.slots);
    free(smoother.points);
    free(smoother.corner_points);
    free(smoother.parents);
    free(smoother.sums);
    return done ? PHOTIC_OK : FAIL_MEMORY(error);
}

photic_status shapes_smooth_corners(shape *shapes, size_t count, double degrees,
                                    photic_error *error) {
    return smooth(shapes, count, degrees, set_corner_normals, error);
}

static bool lie_in_one_space(const photic_scene *scene, const instance *a, const instance *b) {
    return transform_equals(&a->to_world, &b->to_world) &&
           (a->object == b->object || !scene->animation);
}

photic_status model_smooth_edges(photic_scene *scene, double degrees, photic_error *error) {
    /* Readers part a surface into shapes by material and by group, and keep those in order. */
    bool *continues = memory_allocate_zeroed(scene->shapes.count, sizeof *continues);
    if (!continues)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < scene->instances.count; i++) {
        const instance *placed = &scene->instances.items[i], *before = placed - (i > 0);
        memset(continues + placed->first_shape + 1, true, placed->run_length - 1);
        continues[placed->first_shape] |=
            before->first_shape + before->run_length == placed->first_shape &&
            lie_in_one_space(scene, before, placed);
    }
    photic_status status = PHOTIC_OK;
    for (size_t first = 0, end = 1; status == PHOTIC_OK && first < scene->shapes.count;
         first = end++) {
        while (end < scene->shapes.count && continues[end])
            end++;
        status = smooth(scene->shapes.items + first, end - first, degrees, remake_vertices, error);
    }
    free(continues);
    return status;
}
