/* Shapes from the caller's arrays, and new vertices for them. */
#include "scene/access.h"
#include "scene/arrays.h"
#include "scene/check.h"
#include "scene/store.h"

#include <string.h>

static photic_status copy_colors(const photic_array *colors, shape *copy, photic_error *error) {
    size_t count = copy->vertex_count;
    float *rgb;
    TRY(array_copy(colors, (array_form){"colours", count, 3, PHOTIC_FLOAT32}, &rgb, error));
    float white = colors->type == PHOTIC_UINT8    ? UINT8_MAX
                  : colors->type == PHOTIC_UINT16 ? UINT16_MAX
                                                  : 1;
    for (size_t i = 0; rgb && white > 1 && i < 3 * count; i++)
        rgb[i] /= white;
    photic_status status = check_finite("colour", rgb, count, 3, error);
    if (status == PHOTIC_OK && rgb && !shape_set_colors(copy, rgb))
        status = FAIL_MEMORY(error);
    free(rgb);
    return status;
}

/* Gives `copy` those of the vertices' arrays that the geometry has. */
static photic_status copy_vertices(const photic_geometry *given, shape *copy, photic_error *error) {
    bool is_mesh = copy->kind == SHAPE_TRIANGLES;
    if (is_mesh && given->radii.data)
        return FAIL_INPUT(error, "triangles have no radii");
    if (!is_mesh && (given->normals.data || given->tangents.data || given->uvs.data))
        return FAIL_INPUT(error, "only triangles have normals, tangents and texture coordinates");
    size_t count = copy->vertex_count;
    TRY(array_copy(&given->positions, (array_form){"positions", count, 3, PHOTIC_FLOAT64},
                   &copy->positions, error));
    TRY(array_copy(&given->radii, (array_form){"radii", copy->count, 1, PHOTIC_FLOAT64},
                   &copy->radii, error));
    TRY(array_copy(&given->normals, (array_form){"normals", count, 3, PHOTIC_FLOAT32},
                   &copy->normals, error));
    TRY(check_finite("normal", copy->normals, count, 3, error));
    TRY(array_copy(&given->tangents, (array_form){"tangents", count, 4, PHOTIC_FLOAT32},
                   &copy->tangents, error));
    TRY(array_copy(&given->uvs, (array_form){"texture coordinates", count, 2, PHOTIC_FLOAT32},
                   &copy->uvs[0], error));
    return copy_colors(&given->colors, copy, error);
}

static photic_status add_copy(photic_scene *scene, const photic_geometry *given, shape *copy,
                              uint32_t *index, photic_error *error) {
    TRY(check_index("shape kind", given->kind, SHAPE_KINDS, error));
    bool is_mesh = given->kind == PHOTIC_TRIANGLES;
    if (!given->positions.data || !(is_mesh ? given->indices.data : given->radii.data))
        return FAIL_INPUT(error, "a shape needs positions and %s", is_mesh ? "indices" : "radii");
    size_t vertex_count = is_mesh ? given->vertex_count
                                  : given->count * (size_t)SHAPE_KIND_FACTS[given->kind].corners;
    TRY(shape_size_check(scene, given->count, vertex_count, error));
    *copy = (shape){.kind = (shape_kind)given->kind,
                    .count = (uint32_t)given->count,
                    .vertex_count = (uint32_t)vertex_count};
    TRY(copy_vertices(given, copy, error));
    if (is_mesh)
        TRY(array_copy(&given->indices, (array_form){"indices", copy->count, 3, PHOTIC_UINT32},
                       &copy->indices, error));
    return scene_add_shape(scene, copy, index, error);
}

photic_status photic_scene_add_shape(photic_scene *scene, const photic_geometry *geometry,
                                     uint32_t *shape, photic_error *error) {
    REQUIRE(scene && geometry, error);
    struct shape copy = {0};
    photic_status status = EDITING(scene, error, add_copy(scene, geometry, &copy, shape, error));
    shape_release(&copy);
    return status;
}

photic_status photic_scene_add_mesh(photic_scene *scene, const photic_mesh *mesh, uint32_t *shape,
                                    photic_error *error) {
    REQUIRE(scene && mesh && mesh->positions && mesh->indices, error);
    photic_geometry geometry = {.count = mesh->triangle_count,
                                .vertex_count = mesh->vertex_count,
                                .positions = {.data = mesh->positions},
                                .indices = {.data = mesh->indices, .type = PHOTIC_UINT32},
                                .normals = {.data = mesh->normals, .type = PHOTIC_FLOAT32},
                                .uvs = {.data = mesh->uvs, .type = PHOTIC_FLOAT32},
                                .colors = {.data = mesh->colors, .type = PHOTIC_FLOAT32}};
    return photic_scene_add_shape(scene, &geometry, shape, error);
}

photic_status photic_scene_add_spheres(photic_scene *scene, const photic_spheres *spheres,
                                       uint32_t *shape, photic_error *error) {
    REQUIRE(scene && spheres && spheres->centers && spheres->radii, error);
    photic_geometry geometry = {.kind = PHOTIC_SPHERES,
                                .count = spheres->count,
                                .positions = {.data = spheres->centers},
                                .radii = {.data = spheres->radii},
                                .colors = {.data = spheres->colors, .type = PHOTIC_FLOAT32}};
    return photic_scene_add_shape(scene, &geometry, shape, error);
}

/* Row i of `first` and then row i of `second`, for each i. NULL if memory runs out. */
static void *interleave(const void *first, const void *second, size_t count, size_t row_size) {
    char *rows = memory_allocate(count, 2 * row_size);
    for (size_t i = 0; rows && i < 2 * count; i++)
        memcpy(rows + i * row_size, (const char *)(i % 2 ? second : first) + i / 2 * row_size,
               row_size);
    return rows;
}

photic_status photic_scene_add_capsules(photic_scene *scene, const photic_capsules *capsules,
                                        uint32_t *shape, photic_error *error) {
    REQUIRE(scene && capsules && capsules->starts && capsules->ends && capsules->radii, error);
    size_t count = capsules->count;
    TRY(check_count("primitives", count, LIMIT_PRIMITIVES, error));
    const float *given = capsules->colors;
    double *positions = interleave(capsules->starts, capsules->ends, count, 3 * sizeof(double));
    float *colors = given ? interleave(given, given, count, 3 * sizeof(float)) : NULL;
    photic_geometry geometry = {.kind = PHOTIC_CAPSULES,
                                .count = count,
                                .positions = {.data = positions},
                                .radii = {.data = capsules->radii},
                                .colors = {.data = colors, .type = PHOTIC_FLOAT32}};
    photic_status status = positions && (colors || !given)
                               ? photic_scene_add_shape(scene, &geometry, shape, error)
                               : FAIL_MEMORY(error);
    free(positions);
    free(colors);
    return status;
}

/* Each vertex gets the sum of its triangles' normals, weighted by their areas. Those are taken at
 * the mesh's own scale, so that floats hold them. */
static photic_status derive_normals(shape *mesh, photic_error *error) {
    mesh->normals = memory_allocate_zeroed(mesh->vertex_count, 3 * sizeof(float));
    if (!mesh->normals)
        return FAIL_MEMORY(error);
    double size = box3_diagonal(mesh->bounds);
    for (size_t i = 0; size > 0 && i < mesh->count; i++) {
        vec3 area = vec3_scale(shape_area_vector(mesh, i), 1 / (size * size));
        for (size_t corner = 0; corner < 3; corner++) {
            float *sum = mesh->normals + 3 * (size_t)mesh->indices[3 * i + corner];
            vec3_store_floats(vec3_add(vec3_from_floats(sum), area), sum);
        }
    }
    shape_normalize_normals(mesh);
    return PHOTIC_OK;
}

static double box_magnitude(box3 box) {
    return vec3_largest(vec3_max(box.high, vec3_scale(box.low, -1)));
}

static photic_status check_placings(const photic_scene *scene, uint32_t index, box3 bounds,
                                    photic_error *error) {
    if (4 * scene->largest_entry * (1 + box_magnitude(bounds)) <= LIMIT_MAGNITUDE)
        return PHOTIC_OK;
    for (size_t i = 0; i < scene->instances.count; i++) {
        const instance *placed = &scene->instances.items[i];
        if (index - placed->first_shape < placed->run_length)
            TRY(placed_box_check(&placed->to_world, bounds, error));
    }
    return PHOTIC_OK;
}

#define VERTEX_ARRAYS(X) X(positions) X(radii) X(normals) X(tangents) X(uvs[0]) X(colors)

/* `spare` holds the new arrays until they have passed every check, and then the old ones. */
static photic_status set_vertices(photic_scene *scene, uint32_t index, const photic_geometry *given,
                                  shape *spare, photic_error *error) {
    TRY(slot_check(&scene->shape_slots, "shape", index, error));
    shape *old = &scene->shapes.items[index];
    if (given->vertex_count != old->vertex_count)
        return FAIL_INPUT(error, "shape %u has %u vertices, not %zu", index, old->vertex_count,
                          given->vertex_count);
    *spare = (shape){.kind = old->kind, .count = old->count, .vertex_count = old->vertex_count};
    TRY(copy_vertices(given, spare, error));
    shape next = *old;
    if (spare->positions)
        next.normals = next.tangents = NULL;
#define TAKE_NEW(array) next.array = spare->array ? spare->array : next.array;
    VERTEX_ARRAYS(TAKE_NEW)
    /* What is kept has been through this already, and comes out as it is. */
    float *normals = next.normals;
    next.normals = spare->normals;
    TRY(shape_finish_vertices(&next, error));
    next.normals = normals;
    TRY(check_placings(scene, index, next.bounds, error));
    if (old->normals && !next.normals)
        TRY(derive_normals(&next, error));
#define KEEP_OLD(array) spare->array = next.array == old->array ? NULL : old->array;
    VERTEX_ARRAYS(KEEP_OLD)
    next.edited = scene_touch_item(scene, ASPECT_VERTICES, index);
    *old = next;
    scene->bounds_are_stale = true;
    return PHOTIC_OK;
}

photic_status scene_set_vertices(photic_scene *scene, uint32_t index, const photic_geometry *given,
                                 photic_error *error) {
    shape spare = {0};
    photic_status status = set_vertices(scene, index, given, &spare, error);
    shape_release(&spare);
    return status;
}

photic_status photic_scene_set_vertices(photic_scene *scene, uint32_t shape,
                                        const photic_geometry *geometry, photic_error *error) {
    REQUIRE(scene && geometry, error);
    return EDITING(scene, error, scene_set_vertices(scene, shape, geometry, error));
}
