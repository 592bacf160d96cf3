#include "load/common/smooth_edges.h"

#include "load/common/vertices.h"
#include "scene/fans.h"

#include <string.h>

/* Faces weigh by angle and by area, so that a large flat one stays flat beside a fillet. */
static wedge face_wedge(const double *point, const double *next, const double *previous) {
    vec3 ahead = vec3_sub(vec3_from(next), vec3_from(point));
    vec3 back = vec3_sub(vec3_from(previous), vec3_from(point)), area = vec3_cross(ahead, back);
    double size = vec3_length(area);
    if (!(size > 0))
        return (wedge){0};
    return (wedge){.normal = vec3_scale(area, 1 / size),
                   .share = vec3_scale(area, atan2f(1, (float)(vec3_dot(ahead, back) / size)))};
}

/* Corners of one fan share a vertex if they did so before, or if vertices are only positions.
 * `first` is the mesh's first corner. */
static bool remake_vertices(const fans *fans, shape *mesh, size_t first) {
    bool bare =
        !mesh->normals && !mesh->tangents && !mesh->uvs[0] && !mesh->uvs[1] && !mesh->colors;
    uint32_t *sources = memory_allocate(mesh->count, 3 * sizeof *sources), count = 0;
    float *normals = memory_allocate(mesh->count, 9 * sizeof *normals);
    for (size_t corner = 0; sources && normals && corner < 3 * (size_t)mesh->count; corner++) {
        size_t leader = fans->leaders[first + corner];
        uint32_t vertex = mesh->indices[corner];
        const uint32_t *made =
            leader >= first && leader != first + corner ? &mesh->indices[leader - first] : NULL;
        if (made && (bare || sources[*made] == vertex)) {
            mesh->indices[corner] = *made;
            continue;
        }
        vec3 given =
            mesh->normals ? vec3_from_floats(mesh->normals + 3 * (size_t)vertex) : (vec3){0};
        vec3_store_floats(
            vec3_dot(given, given) > 0 ? given : vec3_from_floats(fans->directions + 3 * leader),
            normals + 3 * (size_t)count);
        sources[mesh->indices[corner] = count++] = vertex;
    }
    free(mesh->normals);
    mesh->normals = NULL;
    bool done = count && vertices_gather(mesh, sources, count);
    mesh->normals = normals;
    mesh->has_unused_vertices = false;
    free(sources);
    return done;
}

static bool set_corner_normals(const fans *fans, shape *mesh, size_t first) {
    mesh->normals = memory_allocate(mesh->vertex_count, 3 * sizeof(float));
    for (size_t corner = 0; mesh->normals && corner < mesh->vertex_count; corner++)
        memcpy(mesh->normals + 3 * corner,
               fans->directions + 3 * (size_t)fans->leaders[first + corner], 3 * sizeof(float));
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

static photic_status smooth(shape *shapes, size_t count, double degrees,
                            bool give_normals(const fans *, shape *, size_t), photic_error *error) {
    shape **meshes = memory_allocate(count, sizeof(shape *));
    if (!meshes)
        return FAIL_MEMORY(error);
    size_t mesh_count = 0;
    for (shape *mesh = shapes; mesh < shapes + count; mesh++)
        if (mesh->indices && !mesh->edited && lacks_normals(mesh))
            meshes[mesh_count++] = mesh;
    fans fans = {0};
    /* An edge of just that angle stays sharp, however it was rounded. */
    fan_rule rule = {-1, cos(radians(degrees * (1 - 1e-4))), face_wedge};
    bool done = !mesh_count || fans_find((const shape *const *)meshes, mesh_count, &rule, &fans);
    for (size_t i = 0, first = 0; done && i < mesh_count; first += 3 * (size_t)meshes[i++]->count)
        done = give_normals(&fans, meshes[i], first);
    fans_release(&fans);
    free(meshes);
    return done ? PHOTIC_OK : FAIL_MEMORY(error);
}

photic_status shapes_smooth_corners(shape *shapes, size_t count, double degrees,
                                    photic_error *error) {
    return smooth(shapes, count, degrees, set_corner_normals, error);
}

static bool lie_in_one_space(const photic_scene *scene, const instance *a, const instance *b) {
    return transform_equals(&a->to_world, &b->to_world) &&
           (a->object == b->object || !scene->animations.count);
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
