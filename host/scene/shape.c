/* Checking and storing shapes. */
#include "base/double2.h"
#include "scene/access.h"
#include "scene/check.h"
#include "scene/store.h"

void shape_release(shape *shape) {
    free(shape->positions);
    free(shape->radii);
    free(shape->indices);
    free(shape->normals);
    free(shape->tangents);
    free(shape->uvs[0]);
    free(shape->uvs[1]);
    free(shape->colors);
    free(shape->faces);
    *shape = (struct shape){0};
}

/* Checks the indices, and moves each vertex that no triangle uses onto one that is used. Bounds
 * and framing can then run over the vertices, and still depend on the surface alone. */
static photic_status gather_unused_vertices(shape *mesh, photic_error *error) {
    bool *used = memory_allocate_zeroed(mesh->vertex_count, sizeof *used);
    if (!used)
        return FAIL_MEMORY(error);
    for (size_t corner = 0; corner < (size_t)3 * mesh->count; corner++) {
        uint32_t vertex = mesh->indices[corner];
        if (vertex >= mesh->vertex_count) {
            free(used);
            return FAIL_INPUT(error, "triangle %zu: vertex %u is out of range: the count is %u",
                              corner / 3, vertex, mesh->vertex_count);
        }
        used[vertex] = true;
    }
    vec3 on_surface = shape_position(mesh, mesh->indices[0]);
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++)
        if (!used[vertex] && point_is_usable(shape_position(mesh, vertex))) {
            vec3_store(on_surface, mesh->positions + 3 * vertex);
            mesh->has_unused_vertices = true;
        }
    free(used);
    return PHOTIC_OK;
}

static photic_status fail_vertex(const shape *shape, size_t vertex, photic_error *error) {
    const char *name = SHAPE_KIND_FACTS[shape->kind].vertex_name;
    if (check_point(name, shape_position(shape, vertex), error) == PHOTIC_OK)
        check_positive("radius", shape_radius_at(shape, vertex), error);
    if (!shape->radii)
        error_prefix(error, "vertex %zu", vertex);
    else if (shape->count > 1)
        error_prefix(error, "%s %zu", SHAPE_KIND_FACTS[shape->kind].name,
                     vertex / shape_corners(shape));
    return PHOTIC_ERROR_INPUT;
}

/* The usual case, which is in the way of every frame of a cloth. False if it needs a closer look.
 */
static bool measure_mesh(shape *mesh) {
    /* Two vertices are three pairs of numbers. The sums of usable ones are finite, and show the NaN
     * that a comparison passes over. */
    if (mesh->vertex_count < 2)
        return false;
    const double *last = mesh->positions + 3 * ((size_t)mesh->vertex_count - 2);
    double2 low[3], high[3], sums[3];
    for (size_t k = 0; k < 3; k++)
        low[k] = high[k] = sums[k] = double2_load(last + 2 * k);
    for (const double *two = mesh->positions; two < last; two += 6)
#pragma GCC unroll 3
        for (size_t k = 0; k < 3; k++) {
            double2 pair = double2_load(two + 2 * k);
            low[k] = double2_min(low[k], pair), high[k] = double2_max(high[k], pair);
            sums[k] += pair;
        }
    mesh->bounds =
        box3_join((box3){{low[0][0], low[0][1], low[1][0]}, {high[0][0], high[0][1], high[1][0]}},
                  (box3){{low[1][1], low[2][0], low[2][1]}, {high[1][1], high[2][0], high[2][1]}});
    double2 sum = sums[0] + sums[1] + sums[2];
    return isfinite(sum[0] + sum[1]) && point_is_usable(mesh->bounds.low) &&
           point_is_usable(mesh->bounds.high);
}

static photic_status measure(shape *shape, photic_error *error) {
    if (!shape->radii && measure_mesh(shape))
        return PHOTIC_OK;
    box3 bounds = box3_empty();
    for (size_t vertex = 0; vertex < shape->vertex_count; vertex++) {
        vec3 position = shape_position(shape, vertex);
        double radius = shape_radius_at(shape, vertex);
        if (!point_is_usable(position) ||
            (shape->radii && !(radius > 0 && radius <= LIMIT_MAGNITUDE)))
            return fail_vertex(shape, vertex, error);
        vec3 reach = {radius, radius, radius};
        bounds = box3_join(bounds, (box3){vec3_sub(position, reach), vec3_add(position, reach)});
    }
    shape->bounds = bounds;
    return PHOTIC_OK;
}

photic_status check_finite(const char *name, const float *values, size_t vertex_count, size_t width,
                           photic_error *error) {
    for (size_t i = 0; values && i < vertex_count * width; i++)
        if (!isfinite(values[i]))
            return FAIL_INPUT(error, "vertex %zu: its %s is not finite", i / width, name);
    return PHOTIC_OK;
}

/* Exporters write zeros or NaN for the normals of degenerate faces. Both become zero. */
void shape_normalize_normals(shape *mesh) {
    for (size_t vertex = 0; mesh->normals && vertex < mesh->vertex_count; vertex++) {
        vec3 normal = vec3_from_floats(mesh->normals + 3 * vertex);
        vec3_store_floats(vec3_is_finite(normal) ? vec3_normalize(normal) : (vec3){0, 0, 0},
                          mesh->normals + 3 * vertex);
    }
}

photic_status shape_size_check(const photic_scene *scene, size_t count, size_t vertex_count,
                               photic_error *error) {
    if (count == 0)
        return FAIL_INPUT(error, "a shape needs at least one triangle, sphere or capsule");
    TRY(check_count("primitives", kinds_total(scene->stored) + MIN(count, UINT32_MAX),
                    LIMIT_PRIMITIVES, error));
    return check_count("vertices", vertex_count, LIMIT_VERTICES, error);
}

photic_status shape_finish_vertices(shape *shape, photic_error *error) {
    if (shape->indices && (!shape->added || shape->has_unused_vertices))
        TRY(gather_unused_vertices(shape, error));
    TRY(measure(shape, error));
    for (size_t set = 0; set < COUNT_OF(shape->uvs); set++)
        TRY(check_finite("texture coordinate", shape->uvs[set], shape->vertex_count, 2, error));
    TRY(check_finite("tangent", shape->tangents, shape->vertex_count, 4, error));
    shape_normalize_normals(shape);
    return PHOTIC_OK;
}

photic_status shapes_reserve(photic_scene *scene, size_t count, uint32_t *first,
                             photic_error *error) {
    TRY(slots_find(&scene->shape_slots, "shapes", count, LIMIT_INSTANCES, first, error));
    return ARRAY_RESERVE(scene->shapes, *first + count) ? PHOTIC_OK : FAIL_MEMORY(error);
}

void shape_store(photic_scene *scene, shape *shape, uint32_t index) {
    shape->added = scene_touch_item(scene, ASPECT_SHAPES, index);
    shape->edited = 0;
    scene->stored[shape->kind] += shape->count;
    scene->shapes.items[index] = *shape;
    scene->shapes.count = slots_fill(&scene->shape_slots, index);
    *shape = (struct shape){0};
}

static photic_status add_shape(photic_scene *scene, shape *shape, uint32_t *index,
                               photic_error *error) {
    if (shape->radii)
        shape->vertex_count = shape->count * shape_corners(shape);
    TRY(shape_size_check(scene, shape->count, shape->vertex_count, error));
    TRY(slot_check(&scene->material_slots, "material", shape->material, error));
    TRY(shape_finish_vertices(shape, error));
    uint32_t slot;
    TRY(shapes_reserve(scene, 1, &slot, error));
    shape_store(scene, shape, slot);
    if (index)
        *index = slot;
    return PHOTIC_OK;
}

photic_status scene_add_shape(photic_scene *scene, shape *shape, uint32_t *index,
                              photic_error *error) {
    photic_status status = add_shape(scene, shape, index, error);
    shape_release(shape);
    return status;
}

bool shape_set_colors(shape *shape, const float *rgb) {
    shape->colors = memory_allocate(shape->vertex_count, 4 * sizeof *shape->colors);
    for (size_t vertex = 0; shape->colors && vertex < shape->vertex_count; vertex++)
        for (size_t channel = 0; channel < 4; channel++) {
            float value = channel < 3 ? fminf(fmaxf(rgb[3 * vertex + channel], 0), 1) : 1;
            shape->colors[4 * vertex + channel] = (uint16_t)lrintf(value * UINT16_MAX);
        }
    return shape->colors != NULL;
}
