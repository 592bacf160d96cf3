#include "load/common/model.h"
#include "load/scene_file/reader.h"
#include "scene/check.h"

static photic_status read_vertices(json_item at, shape *mesh) {
    size_t count = item_count(at, NULL);
    TRY(item_locate(at, check_count("vertices", count, LIMIT_VERTICES, at.document->error)));
    mesh->vertex_count = (uint32_t)count;
    mesh->positions = memory_allocate_zeroed(count, 3 * sizeof *mesh->positions);
    if (!mesh->positions)
        return FAIL_MEMORY(at.document->error);
    for (size_t i = 0; i < count; i++)
        item_numbers(item_at(at, i), NULL, 3, mesh->positions + 3 * i);
    return at.document->status;
}

/* An optional list with `width` numbers for each vertex. */
static photic_status read_attribute(json_item object, const char *key, size_t vertex_count,
                                    size_t width, float **values) {
    json_item list = item_member(object, key);
    if (!list.json)
        return PHOTIC_OK;
    if (item_count(list, NULL) != vertex_count)
        return ITEM_FAIL(list, "there are %zu entries for %zu vertices", json_length(list.json),
                         vertex_count);
    *values = memory_allocate(vertex_count, width * sizeof **values);
    if (!*values)
        return FAIL_MEMORY(object.document->error);
    for (size_t i = 0; i < vertex_count; i++) {

        double numbers[3] = {0};
        item_numbers(item_at(list, i), NULL, width, numbers);
        for (size_t j = 0; j < width; j++)
            (*values)[i * width + j] = (float)numbers[j];
    }
    return PHOTIC_OK;
}

static photic_status read_colors(json_item object, shape *mesh) {
    float *colors = NULL;
    photic_status status = read_attribute(object, "colors", mesh->vertex_count, 3, &colors);
    if (status == PHOTIC_OK && colors && !shape_set_colors(mesh, colors))
        status = FAIL_MEMORY(object.document->error);
    free(colors);
    return status;
}

/* `corners` has room for the face's corners. */
static photic_status add_face(json_item face, uint32_t *corners, shape *mesh) {
    uint32_t corner_count = (uint32_t)json_length(face.json);
    for (uint32_t i = 0; i < corner_count; i++) {
        json_item corner = item_at(face, i);
        corners[i] = (uint32_t)item_whole(corner, NULL, 0, UINT32_MAX, 0);
        TRY(item_locate(
            corner, check_index("vertex", corners[i], mesh->vertex_count, face.document->error)));
    }
    uint32_t *indices = mesh->indices + (size_t)3 * mesh->count;
    TRY(item_locate(
        face, triangulate(mesh->positions, corners, corner_count, indices, face.document->error)));
    for (uint32_t i = 0; i < 3 * (corner_count - 2); i++)
        indices[i] = corners[indices[i]];
    for (uint32_t i = 0; mesh->faces && i < corner_count - 2; i++)
        mesh->faces[mesh->count + i] = face.index;
    mesh->count += corner_count - 2;
    return PHOTIC_OK;
}

static photic_status count_triangles(json_item faces, size_t *triangles, size_t *most_corners) {
    if (item_count(faces, NULL) == 0)
        return ITEM_FAIL(faces, "a mesh needs at least one face");
    for (size_t i = 0; i < json_length(faces.json); i++) {
        json_item face = item_at(faces, i);
        size_t corners = item_count(face, NULL);
        if (corners < 3)
            return ITEM_FAIL(face, "a face needs at least 3 corners, not %zu", corners);
        *triangles += corners - 2;
        *most_corners = MAX(*most_corners, corners);
    }
    return item_locate(
        faces, check_count("triangles", *triangles, LIMIT_PRIMITIVES, faces.document->error));
}

static photic_status read_faces(json_item faces, shape *mesh) {
    size_t triangles = 0;
    size_t most_corners = 0;
    TRY(count_triangles(faces, &triangles, &most_corners));
    bool has_polygons = most_corners > 3;
    mesh->indices = memory_allocate(triangles, 3 * sizeof *mesh->indices);
    mesh->faces = has_polygons ? memory_allocate(triangles, sizeof *mesh->faces) : NULL;
    uint32_t *corners = memory_allocate(most_corners, sizeof *corners);
    photic_status status = PHOTIC_OK;
    if (!mesh->indices || !corners || (has_polygons && !mesh->faces))
        status = FAIL_MEMORY(faces.document->error);
    for (size_t i = 0; status == PHOTIC_OK && i < json_length(faces.json); i++)
        status = add_face(item_at(faces, i), corners, mesh);
    free(corners);
    return status;
}

photic_status read_mesh(json_item object, shape *mesh) {
    item_require(object, "vertices");
    item_require(object, "faces");

    mesh->kind = SHAPE_TRIANGLES;
    TRY(read_vertices(item_member(object, "vertices"), mesh));
    TRY(read_attribute(object, "normals", mesh->vertex_count, 3, &mesh->normals));
    TRY(read_attribute(object, "uvs", mesh->vertex_count, 2, &mesh->uvs[0]));
    TRY(read_colors(object, mesh));
    return read_faces(item_member(object, "faces"), mesh);
}
