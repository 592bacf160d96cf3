/* Turns a mesh's lines into shapes of capsules. */
#include "load/common/crowd.h"
#include "load/common/lines.h"
#include "load/common/mesh.h"

static vec3 mesh_position(const mesh *mesh, size_t index) {
    return vec3_from(mesh->positions + 3 * index);
}

static double measure(const mesh *mesh) {
    box3 bounds = box3_empty();
    crowd crowd = crowd_find(mesh->positions, mesh->position_count);
    for (size_t i = 0; i < mesh->position_count; i++)
        bounds = crowd_grow(&crowd, bounds, mesh_position(mesh, i));
    return box3_diagonal(bounds);
}

static photic_status fill_capsules(const mesh *mesh, const mesh_line *lines, shape *capsules,
                                   photic_error *error) {
    size_t count = capsules->count;
    bool by_vertex = mesh->colors && !mesh->corners[MESH_COLOR], failed = false;
    capsules->positions = mesh_allocate_if(true, count, 6 * sizeof(double), &failed);
    capsules->faces = mesh_allocate_if(true, count, sizeof(uint32_t), &failed);
    capsules->colors =
        mesh_allocate_if(by_vertex || mesh->line_colors, count, 8 * sizeof(uint16_t), &failed);
    if (failed)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < 2 * count; i++) {
        size_t vertex = lines[i / 2].ends[i % 2], number = lines[i / 2].number;
        vec3_store(mesh_position(mesh, vertex), capsules->positions + 3 * i);
        capsules->faces[i / 2] = (uint32_t)(mesh->face_count + number);
        if (by_vertex || mesh->line_colors)
            memcpy(capsules->colors + 4 * i,
                   mesh->line_colors ? mesh->line_colors + 4 * number : mesh->colors + 4 * vertex,
                   4 * sizeof(uint16_t));
    }
    return PHOTIC_OK;
}

/* Not above 0 where the file gives none. */
static double stated_radius(const mesh *mesh, const mesh_line *line) {
    if (mesh->line_radii)
        return mesh->line_radii[line->number];
    return mesh->radii ? mesh->radii[line->ends[0]] / 2 + mesh->radii[line->ends[1]] / 2 : 0;
}

static photic_status add_run(const mesh *mesh, const mesh_line *lines, size_t count, double radius,
                             double size, photic_scene *scene, photic_error *error) {
    shape capsules = {
        .kind = SHAPE_CAPSULES, .count = (uint32_t)count, .material = lines->material};
    photic_status status = fill_capsules(mesh, lines, &capsules, error);
    if (status == PHOTIC_OK)
        status = lines_set_radii(&capsules, radius, size, error);
    if (status != PHOTIC_OK) {
        shape_release(&capsules);
        return status;
    }
    for (size_t i = 0; radius == 0 && i < count; i++)
        if (stated_radius(mesh, &lines[i]) > 0)
            capsules.radii[i] = stated_radius(mesh, &lines[i]);
    instance placed = {.to_world = transform_identity(),
                       .shape_count = 1,
                       .material = -1,
                       .object = lines->object};
    TRY(scene_add_shape(scene, &capsules, &placed.first_shape, error));
    return scene_add_instance(scene, &placed, error);
}

photic_status mesh_add_lines(mesh *mesh, const model_source *source, photic_scene *scene,
                             photic_error *error) {
    mesh_line *lines = mesh->lines;
    size_t count = mesh->line_count, sorted = 1;
    if (!count)
        return PHOTIC_OK;
    TRY(mesh_check_count(source->path, mesh->face_count + count, error));
    while (sorted < count && mesh_compare_places(&lines[sorted - 1], &lines[sorted]) <= 0)
        sorted++;
    if (sorted < count)
        qsort(lines, count, sizeof *lines, mesh_compare_places);
    double size = measure(mesh);
    photic_status status = PHOTIC_OK;
    for (size_t first = 0, end = 0; status == PHOTIC_OK && first < count; first = end) {
        while (end < count && lines[end].object == lines[first].object &&
               lines[end].material == lines[first].material)
            end++;
        status = add_run(mesh, lines + first, end - first, source->radius, size, scene, error);
    }
    return model_name_fault(source, status, error);
}
