/* Assimp's meshes as shapes. Our triangulator splits the polygons, which keeps their numbers. */
#include "load/assimp/reader.h"
#include "load/common/lines.h"
#include "load/common/vertices.h"
#include "scene/check.h"

static photic_status count_faces(assimp_reader *reader, const imported_mesh *mesh, size_t *count,
                                 uint32_t *lines) {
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
        else if (size == 2)
            ++*lines;
        else if (!(header->flags & MESH_ONLY_POINTS))
            omissions_add(&reader->left_out, "loose points");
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
    for (size_t i = 0; i < 3 * (size_t)shape->vertex_count; i++)
        shape->positions[i] = positions[i];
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

static photic_status read_triangles(const imported_mesh *mesh, shape *shape, photic_error *error) {
    TRY(read_vectors(mesh->normals, shape->vertex_count, 3, &shape->normals, error));
    for (int set = 0; set < 2; set++)
        TRY(read_vectors(mesh->uvs[set], shape->vertex_count, 2, &shape->uvs[set], error));
    vertices_tidy(shape);
    return read_faces(mesh, shape, error);
}

/* A capsule has two vertices of its own. */
static bool read_lines(const imported_mesh *mesh, shape *shape) {
    uint32_t *ends = memory_allocate(shape->count, 2 * sizeof *ends);
    shape->faces = memory_allocate(shape->count, sizeof *shape->faces);
    const uint32_t *face = mesh->corners;
    bool done = ends && shape->faces;
    for (size_t i = 0, line = 0; done && i < mesh->header->faces; face += mesh->face_sizes[i++]) {
        if (mesh->face_sizes[i] != 2)
            continue;
        memcpy(ends + 2 * line, face, 2 * sizeof *ends);
        shape->faces[line++] = (uint32_t)i;
    }
    done = done && vertices_gather(shape, ends, 2 * shape->count);
    free(ends);
    return done;
}

static photic_status read_shape(assimp_reader *reader, const imported_mesh *mesh,
                                const transform *scaling, shape *shape) {
    photic_error *error = reader->error;
    TRY(read_positions(mesh->positions, shape, error));
    if (mesh->colors)
        TRY(read_colors(mesh->colors, shape, error));
    if (shape->kind == SHAPE_TRIANGLES)
        return read_triangles(mesh, shape, error);
    for (size_t i = 0; i < shape->vertex_count; i++)
        vertex_transform(shape, i, scaling);
    if (shape->kind == SHAPE_SPHERES)
        return points_set_radii(shape, reader->source->radius, error);
    return read_lines(mesh, shape)
               ? lines_set_radii(shape, reader->source->radius, reader->model_size, error)
               : FAIL_MEMORY(error);
}

static photic_status add_shape(assimp_reader *reader, const imported_mesh *mesh, shape shape,
                               const transform *scaling, uint32_t *index) {
    TRY(check_count("primitives", shape.count, LIMIT_PRIMITIVES, reader->error));
    shape.vertex_count = mesh->header->vertices;
    if (mesh->header->material < reader->imported.summary->materials)
        shape.material = reader->first_material + mesh->header->material;
    photic_status status = read_shape(reader, mesh, scaling, &shape);
    if (status == PHOTIC_OK)
        return scene_add_shape(reader->scene, &shape, index, reader->error);
    shape_release(&shape);
    return status;
}

photic_status assimp_add_mesh(assimp_reader *reader, const imported_mesh *mesh,
                              assimp_shapes *shapes) {
    const assimp_mesh *header = mesh->header;
    *shapes = (assimp_shapes){ASSIMP_NO_SHAPE, ASSIMP_NO_SHAPE, .solid_kind = SHAPE_CAPSULES,
                              .bounds = box3_empty()};
    size_t triangles;
    TRY(count_faces(reader, mesh, &triangles, &shapes->solid_count));
    if (!triangles && (!header->faces || header->flags & MESH_ONLY_POINTS)) {
        shapes->solid_kind = SHAPE_SPHERES;
        shapes->solid_count = header->vertices;
    }
    for (size_t i = 0; (triangles || shapes->solid_count) && i < header->vertices; i++) {
        vec3 position = vec3_from_floats(mesh->positions + 3 * i);
        if (!vec3_is_finite(position))
            return FAIL_INPUT(reader->error, "vertex %zu is not a finite point", i);
        shapes->bounds = box3_grow(shapes->bounds, position);
    }
    shape faces = {.kind = SHAPE_TRIANGLES, .count = (uint32_t)triangles};
    return triangles ? add_shape(reader, mesh, faces, &shapes->scaling, &shapes->triangles)
                     : PHOTIC_OK;
}

photic_status assimp_add_solids(assimp_reader *reader, const imported_mesh *mesh,
                                assimp_shapes *shapes) {
    shape solids = {.kind = shapes->solid_kind, .count = shapes->solid_count};
    return add_shape(reader, mesh, solids, &shapes->scaling, &shapes->solids);
}
