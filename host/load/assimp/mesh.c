/* Assimp's meshes as shapes. Our triangulator splits the polygons, which keeps their numbers. */
#include "load/assimp/reader.h"
#include "load/common/vertices.h"

static photic_status count_triangles(assimp_reader *reader, const imported_mesh *mesh,
                                     size_t *count) {
    const assimp_mesh *header = mesh->header;
    const uint32_t *corner = mesh->corners;
    *count = 0;
    for (uint32_t i = 0; i < header->faces; i++) {
        uint32_t size = mesh->face_sizes[i];
        for (uint32_t k = 0; k < size; k++, corner++)
            if (*corner >= header->vertices)
                return FAIL_INPUT(reader->error, "face %u uses vertex %u of %u", i, *corner,
                                  header->vertices);
        if (size >= 3)
            *count += size - 2;
        else if (!(header->flags & MESH_ONLY_POINTS))
            omissions_add(&reader->left_out, size == 2 ? "lines" : "loose points");
    }
    return *count < UINT32_MAX ? PHOTIC_OK : FAIL_INPUT(reader->error, "too many triangles");
}

static photic_status read_faces(const imported_mesh *mesh, shape *shape, photic_error *error) {
    shape->indices = memory_allocate(shape->count, 3 * sizeof *shape->indices);
    shape->faces = memory_allocate(shape->count, sizeof *shape->faces);
    if (!shape->indices || !shape->faces)
        return FAIL_MEMORY(error);
    size_t done = 0;
    const uint32_t *face = mesh->corners;
    for (uint32_t i = 0; i < mesh->header->faces; face += mesh->face_sizes[i++]) {
        uint32_t size = mesh->face_sizes[i];
        if (size < 3)
            continue;
        uint32_t *corners = shape->indices + 3 * done;
        TRY(triangulate(shape->positions, face, size, corners, error));
        for (size_t k = 0; k < 3 * (size_t)(size - 2); k++)
            corners[k] = face[corners[k]];
        for (uint32_t k = 2; k < size; k++)
            shape->faces[done++] = i;
    }
    return PHOTIC_OK;
}

static photic_status read_positions(const float *positions, shape *shape, photic_error *error) {
    shape->positions = memory_allocate(shape->vertex_count, 3 * sizeof *shape->positions);
    if (!shape->positions)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < shape->vertex_count; i++) {
        vec3 position = vec3_from_floats(positions + 3 * i);
        if (!vec3_is_finite(position))
            return FAIL_INPUT(error, "vertex %zu is not a finite point", i);
        vec3_store(position, shape->positions + 3 * i);
    }
    return PHOTIC_OK;
}

/* Copies vectors that may be absent. */
static photic_status read_vectors(const float *vectors, size_t count, size_t width, float **values,
                                  photic_error *error) {
    if (vectors && !(*values = memory_duplicate(vectors, count, width * sizeof *vectors)))
        return FAIL_MEMORY(error);
    return PHOTIC_OK;
}

/* These formats store the colours that a painting tool shows, which are sRGB. */
static photic_status read_colors(const float *colors, shape *shape, photic_error *error) {
    float *values = memory_allocate(shape->vertex_count, 4 * sizeof *values);
    if (!values)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < 4 * (size_t)shape->vertex_count; i++)
        values[i] = i % 4 == 3 ? colors[i] : (float)srgb_to_linear(colors[i]);
    photic_status status = vertices_set_colors(shape, values, error);
    free(values);
    return status;
}

static photic_status read_shape(assimp_reader *reader, const imported_mesh *mesh, shape *shape) {
    photic_error *error = reader->error;
    TRY(read_positions(mesh->positions, shape, error));
    if (mesh->colors)
        TRY(read_colors(mesh->colors, shape, error));
    if (shape->kind == SHAPE_SPHERES)
        return points_set_radii(shape, reader->source->radius, error);
    TRY(read_vectors(mesh->normals, shape->vertex_count, 3, &shape->normals, error));
    for (int set = 0; set < 2; set++)
        TRY(read_vectors(mesh->uvs[set], shape->vertex_count, 2, &shape->uvs[set], error));
    vertices_tidy(shape);
    return read_faces(mesh, shape, error);
}

photic_status assimp_add_mesh(assimp_reader *reader, const imported_mesh *mesh, uint32_t *index) {
    const assimp_mesh *header = mesh->header;
    *index = ASSIMP_NO_SHAPE;
    size_t triangles;
    TRY(count_triangles(reader, mesh, &triangles));
    bool points = !triangles && (!header->faces || header->flags & MESH_ONLY_POINTS);
    shape shape = {.kind = points ? SHAPE_SPHERES : SHAPE_TRIANGLES,
                   .count = points ? header->vertices : (uint32_t)triangles,
                   .vertex_count = header->vertices};
    if (!shape.count)
        return PHOTIC_OK;
    if (header->material < reader->imported.summary->materials)
        shape.material = reader->first_material + header->material;
    photic_status status = read_shape(reader, mesh, &shape);
    if (status == PHOTIC_OK)
        return scene_add_shape(reader->scene, &shape, index, reader->error);
    shape_release(&shape);
    return status;
}
