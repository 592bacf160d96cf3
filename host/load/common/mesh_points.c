/* Turns a mesh's positions into a shape of spheres. */
#include "load/common/color_map.h"
#include "load/common/mesh.h"
#include "scene/limits.h"

/* Releases the spheres even on failure. */
static photic_status add_spheres(shape *spheres, const model_source *source, photic_scene *scene,
                                 photic_error *error) {
    spheres->kind = SHAPE_SPHERES;
    spheres->vertex_count = spheres->count;
    photic_status status = PHOTIC_OK;
    if (!spheres->radii || source->radius != 0)
        status = points_set_radii(spheres, source->radius, error);
    if (status == PHOTIC_OK && spheres->colors)
        status = mesh_add_white_material(scene, -1, &spheres->material, error);
    if (status != PHOTIC_OK) {
        shape_release(spheres);
        return status;
    }
    instance placed = {.to_world = transform_identity(), .shape_count = 1, .material = -1};
    status = scene_add_shape(scene, spheres, &placed.first_shape, error);
    if (status == PHOTIC_OK)
        status = scene_add_object(scene, NULL, &placed.object, error);
    if (status == PHOTIC_OK)
        status = scene_add_instance(scene, &placed, error);
    return model_name_fault(source, status, error);
}

/* Some programs write the largest float for infinity, or for no data. */
static bool is_drawable(const mesh *mesh, size_t point) {
    const double *at = mesh->positions + 3 * point;
    return fabs(at[0]) <= LIMIT_MAGNITUDE && fabs(at[1]) <= LIMIT_MAGNITUDE &&
           fabs(at[2]) <= LIMIT_MAGNITUDE && (!mesh->radii || mesh->radii[point] > 0);
}

/* Some programs write the property whether or not they have filled it in. */
static bool has_radii(const mesh *mesh) {
    for (size_t i = 0; mesh->radii && i < mesh->position_count; i++)
        if (mesh->radii[i] > 0)
            return true;
    return false;
}

/* Moves the drawable points to the front, and notes in `numbers` where each was. */
static void keep_drawable_points(mesh *mesh, uint32_t *numbers) {
    size_t kept = 0;
    for (size_t i = 0; i < mesh->position_count; i++) {
        if (!is_drawable(mesh, i))
            continue;
        vec3_store(vec3_from(mesh->positions + 3 * i), mesh->positions + 3 * kept);
        if (mesh->radii)
            mesh->radii[kept] = mesh->radii[i];
        if (mesh->values)
            mesh->values[kept] = mesh->values[i];
        if (mesh->colors)
            memmove(mesh->colors + 4 * kept, mesh->colors + 4 * i, 4 * sizeof *mesh->colors);
        numbers[kept++] = (uint32_t)i;
    }
}

photic_status mesh_add_points(mesh *mesh, model_source *source, photic_scene *scene,
                              photic_error *error) {
    if (source->radius != 0 || !has_radii(mesh)) {
        free(mesh->radii);
        mesh->radii = NULL;
    }
    shape spheres = {0};
    for (size_t i = 0; i < mesh->position_count; i++)
        spheres.count += is_drawable(mesh, i);
    if (spheres.count == 0)
        return FAIL_INPUT(error, "%s: has no points with finite coordinates", source->path);
    if (spheres.count < mesh->position_count) {
        if (!(spheres.faces = memory_allocate(spheres.count, sizeof *spheres.faces)))
            return FAIL_MEMORY(error);
        keep_drawable_points(mesh, spheres.faces);
        notify(source->notices, "%s: points that are not finite%s are left out (%zu of %zu)",
               source->path, mesh->radii ? " or have no radius" : "",
               mesh->position_count - spheres.count, mesh->position_count);
    }
    photic_status status = mesh->values ? color_map_apply(mesh->values, NULL, spheres.count, source,
                                                          &mesh->colors, error)
                                        : PHOTIC_OK;
    if (status != PHOTIC_OK) {
        shape_release(&spheres);
        return status;
    }
    spheres.positions = mesh->positions;
    spheres.colors = mesh->colors;
    spheres.radii = mesh->radii;
    mesh->positions = mesh->radii = NULL;
    mesh->colors = NULL;
    return add_spheres(&spheres, source, scene, error);
}
