#include "load/common/model.h"
#include "load/scene_file/reader.h"
#include "scene/check.h"

static photic_status read_vertices(const node *at, shape *mesh) {
    TRY(node_expect(at, JSON_ARRAY, "a list of points"));
    size_t count = json_array_size(at->value);
    TRY(node_locate(at, check_count("vertices", count, LIMIT_VERTICES, at->error)));
    mesh->vertex_count = (uint32_t)count;
    mesh->positions = memory_allocate(count, 3 * sizeof *mesh->positions);
    if (!mesh->positions)
        return FAIL_MEMORY(at->error);
    for (size_t i = 0; i < count; i++) {
        node vertex = node_item(at, i);
        TRY(node_numbers(&vertex, mesh->positions + 3 * i, 3));
    }
    return PHOTIC_OK;
}

/* An optional list with `width` numbers for each vertex. */
static photic_status read_attribute(const node *object, const char *key, size_t vertex_count,
                                    size_t width, float **values) {
    node list = node_member(object, key);
    if (!list.value)
        return PHOTIC_OK;
    TRY(node_expect(&list, JSON_ARRAY, "a list with an entry for each vertex"));
    if (json_array_size(list.value) != vertex_count)
        return FAIL_AT(&list, "there are %zu entries for %zu vertices", json_array_size(list.value),
                       vertex_count);
    *values = memory_allocate(vertex_count, width * sizeof **values);
    if (!*values)
        return FAIL_MEMORY(object->error);
    for (size_t i = 0; i < vertex_count; i++) {
        node item = node_item(&list, i);
        double numbers[3] = {0};
        TRY(node_numbers(&item, numbers, width));
        for (size_t j = 0; j < width; j++)
            (*values)[i * width + j] = (float)numbers[j];
    }
    return PHOTIC_OK;
}

static photic_status read_colors(const node *object, shape *mesh) {
    float *colors = NULL;
    photic_status status = read_attribute(object, "colors", mesh->vertex_count, 3, &colors);
    if (status == PHOTIC_OK && colors && !shape_set_colors(mesh, colors))
        status = FAIL_MEMORY(object->error);
    free(colors);
    return status;
}

/* `corners` has room for the face's corners. */
static photic_status add_face(const node *face, uint32_t *corners, shape *mesh) {
    uint32_t corner_count = (uint32_t)json_array_size(face->value);
    for (uint32_t i = 0; i < corner_count; i++) {
        node corner = node_item(face, i);
        TRY(node_whole_number(&corner, 0, &corners[i]));
        TRY(node_locate(&corner,
                        check_index("vertex", corners[i], mesh->vertex_count, face->error)));
    }
    uint32_t *indices = mesh->indices + (size_t)3 * mesh->count;
    TRY(node_locate(face,
                    triangulate(mesh->positions, corners, corner_count, indices, face->error)));
    for (uint32_t i = 0; i < 3 * (corner_count - 2); i++)
        indices[i] = corners[indices[i]];
    for (uint32_t i = 0; mesh->faces && i < corner_count - 2; i++)
        mesh->faces[mesh->count + i] = (uint32_t)face->index;
    mesh->count += corner_count - 2;
    return PHOTIC_OK;
}

static photic_status count_triangles(const node *faces, size_t *triangles, size_t *most_corners) {
    TRY(node_expect(faces, JSON_ARRAY, "a list of faces"));
    if (json_array_size(faces->value) == 0)
        return FAIL_AT(faces, "a mesh needs at least one face");
    for (size_t i = 0; i < json_array_size(faces->value); i++) {
        node face = node_item(faces, i);
        TRY(node_expect(&face, JSON_ARRAY, "a list of vertex indices"));
        size_t corners = json_array_size(face.value);
        if (corners < 3)
            return FAIL_AT(&face, "a face needs at least 3 corners, not %zu", corners);
        *triangles += corners - 2;
        *most_corners = MAX(*most_corners, corners);
    }
    return node_locate(faces, check_count("triangles", *triangles, LIMIT_PRIMITIVES, faces->error));
}

static photic_status read_faces(const node *faces, shape *mesh) {
    size_t triangles = 0;
    size_t most_corners = 0;
    TRY(count_triangles(faces, &triangles, &most_corners));
    bool has_polygons = most_corners > 3;
    mesh->indices = memory_allocate(triangles, 3 * sizeof *mesh->indices);
    mesh->faces = has_polygons ? memory_allocate(triangles, sizeof *mesh->faces) : NULL;
    uint32_t *corners = memory_allocate(most_corners, sizeof *corners);
    photic_status status = PHOTIC_OK;
    if (!mesh->indices || !corners || (has_polygons && !mesh->faces))
        status = FAIL_MEMORY(faces->error);
    for (size_t i = 0; status == PHOTIC_OK && i < json_array_size(faces->value); i++) {
        node face = node_item(faces, i);
        status = add_face(&face, corners, mesh);
    }
    free(corners);
    return status;
}

photic_status read_mesh(const node *object, shape *mesh) {
    TRY(node_require(object, "vertices"));
    TRY(node_require(object, "faces"));
    node vertices = node_member(object, "vertices");
    node faces = node_member(object, "faces");
    mesh->kind = SHAPE_TRIANGLES;
    TRY(read_vertices(&vertices, mesh));
    TRY(read_attribute(object, "normals", mesh->vertex_count, 3, &mesh->normals));
    TRY(read_attribute(object, "uvs", mesh->vertex_count, 2, &mesh->uvs[0]));
    TRY(read_colors(object, mesh));
    return read_faces(&faces, mesh);
}
