/* Turns a primitive's mode and indices into triangles, lines or points. */
#include "load/gltf/gltf.h"
#include "scene/check.h"

#include <string.h>

typedef enum primitive_mode {
    MODE_POINTS,
    MODE_LINES,
    MODE_LINE_LOOP,
    MODE_LINE_STRIP,
    MODE_TRIANGLES,
    MODE_TRIANGLE_STRIP,
    MODE_TRIANGLE_FAN
} primitive_mode;

/* The primitive's vertices in drawing order. `list` is to be freed, even on failure. */
static photic_status read_vertex_list(gltf_reader *reader, json_item primitive, uint32_t total,
                                      uint32_t **list, uint32_t *count) {
    const gltf_accessor *indices;
    TRY(gltf_accessor_open(reader, primitive, "indices", 1, 1, &indices));
    if (indices && !gltf_is_unsigned(indices->type))
        return ITEM_FAIL(primitive, "\"indices\" must be unsigned integers");
    uint32_t length = indices ? indices->count : total;
    uint32_t *vertices = memory_allocate(length, sizeof *vertices);
    *list = vertices, *count = length;
    if (!vertices)
        return FAIL_MEMORY(reader->error);
    if (indices)
        gltf_accessor_integers(indices, vertices);
    for (uint32_t i = 0; i < length; i++) {
        if (!indices)
            vertices[i] = i;
        else if (vertices[i] >= total)
            return ITEM_FAIL(primitive, "index %u is %u, but there are only %u vertices", i,
                             vertices[i], total);
    }
    return PHOTIC_OK;
}

/* Replaces the shape's strip or fan with its shape->count triangles. */
static bool unroll(primitive_mode mode, shape *shape) {
    uint32_t *list = shape->indices, *triangles = memory_allocate(shape->count, 3 * sizeof *list);
    if (!triangles)
        return false;
    for (size_t i = 0; i < shape->count; i++) {
        uint32_t strip[3] = {list[i], list[i + 1 + i % 2], list[i + 2 - i % 2]};
        uint32_t fan[3] = {list[i + 1], list[i + 2], list[0]};
        memcpy(triangles + 3 * i, mode == MODE_TRIANGLE_FAN ? fan : strip, sizeof fan);
    }
    free(list);
    shape->indices = triangles;
    return true;
}

/* Many primitives may draw from one pool of vertices. Each keeps only those that it uses. */
static bool select_used_vertices(shape *shape, gltf_selection *selection) {
    size_t corners = (size_t)shape->count * 3;
    uint32_t *indices = shape->indices, low = UINT32_MAX, high = 0, used = 0;
    for (size_t i = 0; i < corners; i++)
        low = MIN(low, indices[i]), high = MAX(high, indices[i]);
    uint32_t *renumbered = memory_allocate_zeroed(high - low + 1, sizeof *renumbered);
    if (!renumbered)
        return false;
    for (size_t i = 0; i < corners; i++)
        renumbered[indices[i] - low] = 1;
    for (uint32_t vertex = low; vertex <= high; vertex++)
        used += renumbered[vertex - low];
    selection->count = used;
    if (used < selection->total)
        selection->vertices = memory_allocate(used, sizeof *selection->vertices);
    if (selection->vertices) {
        for (uint32_t vertex = low, next = 0; vertex <= high; vertex++)
            if (renumbered[vertex - low]) {
                renumbered[vertex - low] = next;
                selection->vertices[next++] = vertex;
            }
        for (size_t i = 0; i < corners; i++)
            indices[i] = renumbered[indices[i] - low];
    }
    free(renumbered);
    return selection->vertices || used == selection->total;
}

static photic_status read_triangles(gltf_reader *reader, json_item primitive, primitive_mode mode,
                                    shape *shape, gltf_selection *selection) {
    uint32_t count;
    TRY(read_vertex_list(reader, primitive, selection->total, &shape->indices, &count));
    if (count < 3 || (mode == MODE_TRIANGLES && count % 3))
        omissions_add(&reader->left_out, "triangles with fewer than three corners");
    if (count < 3)
        return PHOTIC_OK;
    shape->count = mode == MODE_TRIANGLES ? count / 3 : count - 2;
    if ((mode != MODE_TRIANGLES && !unroll(mode, shape)) || !select_used_vertices(shape, selection))
        return FAIL_MEMORY(reader->error);
    return PHOTIC_OK;
}

/* A capsule has two vertices of its own, so the selection lists both ends of each line. */
static photic_status read_lines(gltf_reader *reader, json_item primitive, primitive_mode mode,
                                shape *shape, gltf_selection *selection) {
    uint32_t count;
    TRY(read_vertex_list(reader, primitive, selection->total, &selection->vertices, &count));
    if (count < 2 || (mode == MODE_LINES && count % 2))
        omissions_add(&reader->left_out, "lines with one end");
    if (count < 2)
        return PHOTIC_OK;
    uint32_t lines = mode == MODE_LINES ? count / 2 : count - (mode == MODE_LINE_STRIP);
    TRY(check_count("capsules", lines, LIMIT_PRIMITIVES, reader->error));
    shape->kind = SHAPE_CAPSULES;
    shape->count = lines;
    selection->count = 2 * lines;
    if (mode == MODE_LINES)
        return PHOTIC_OK;
    uint32_t *ends = memory_allocate(selection->count, sizeof *ends);
    if (!ends)
        return FAIL_MEMORY(reader->error);
    for (size_t i = 0; i < selection->count; i++)
        ends[i] = selection->vertices[(i + 1) / 2 % count];
    free(selection->vertices);
    selection->vertices = ends;
    return PHOTIC_OK;
}

photic_status gltf_read_topology(gltf_reader *reader, json_item primitive, shape *shape,
                                 gltf_selection *selection) {
    size_t mode = item_size(primitive, "mode", MODE_TRIANGLES);
    if (mode > MODE_TRIANGLE_FAN)
        return ITEM_FAIL(primitive, "\"mode\" cannot be %zu", mode);

    json_item draco = item_extension(primitive, "KHR_draco_mesh_compression");
    if (draco.json) {
        TRY(gltf_draco_expand(reader, primitive, draco));
        mode = mode == MODE_TRIANGLE_STRIP ? MODE_TRIANGLES : mode; /* Draco unrolls strips */
    }
    const gltf_accessor *positions;
    item_require(primitive, "attributes");
    TRY(gltf_accessor_open(reader, item_child(primitive, "attributes"), "POSITION", 3, 3,
                           &positions));
    if (!positions) {
        omissions_add(&reader->left_out, "primitives without positions");
        return PHOTIC_OK;
    }
    selection->total = positions->count;
    if (mode == MODE_POINTS) {
        TRY(read_vertex_list(reader, primitive, selection->total, &selection->vertices,
                             &selection->count));
        shape->kind = SHAPE_SPHERES;
        shape->count = selection->count;
    } else if (mode < MODE_TRIANGLES) {
        TRY(read_lines(reader, primitive, (primitive_mode)mode, shape, selection));
    } else {
        TRY(read_triangles(reader, primitive, (primitive_mode)mode, shape, selection));
    }
    shape->vertex_count = selection->count;
    return PHOTIC_OK;
}

bool gltf_has_solids(json_item mesh) {
    for (size_t i = 0; i < item_count(mesh, "primitives"); i++)
        if (item_size(item_element(mesh, "primitives", i), "mode", MODE_TRIANGLES) < MODE_TRIANGLES)
            return true;
    return false;
}

photic_status gltf_separate_corners(gltf_reader *reader, shape *shape, gltf_selection *selection) {
    TRY(check_count("primitives", shape->count, LIMIT_PRIMITIVES, reader->error));
    uint32_t corners = 3 * shape->count, *vertices = memory_allocate(corners, sizeof *vertices);
    if (!vertices)
        return FAIL_MEMORY(reader->error);
    for (uint32_t i = 0; i < corners; i++) {
        vertices[i] =
            selection->vertices ? selection->vertices[shape->indices[i]] : shape->indices[i];
        shape->indices[i] = i;
    }
    free(selection->vertices);
    selection->vertices = vertices;
    shape->vertex_count = selection->count = corners;
    return PHOTIC_OK;
}
