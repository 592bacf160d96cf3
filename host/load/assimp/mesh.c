/* Assimp's meshes as shapes. Our triangulator splits the polygons, which keeps their numbers. */
#include "load/assimp/reader.h"

#ifdef PHOTIC_ASSIMP_LIBRARY

#include "load/common/vertices.h"

#include <string.h>

static photic_status count_triangles(assimp_reader *reader, const struct aiMesh *mesh,
                                     size_t *count) {
    *count = 0;
    for (unsigned i = 0; i < mesh->mNumFaces; i++) {
        const struct aiFace *face = &mesh->mFaces[i];
        if (!face->mNumIndices || !face->mIndices)
            return FAIL_INPUT(reader->error, "face %u of %u is missing", i, mesh->mNumFaces);
        for (unsigned k = 0; k < face->mNumIndices; k++)
            if (face->mIndices[k] >= mesh->mNumVertices)
                return FAIL_INPUT(reader->error, "face %u uses vertex %u of %u", i,
                                  face->mIndices[k], mesh->mNumVertices);
        if (face->mNumIndices >= 3)
            *count += face->mNumIndices - 2;
        else if (mesh->mPrimitiveTypes != aiPrimitiveType_POINT)
            omissions_add(&reader->left_out, face->mNumIndices == 2 ? "lines" : "loose points");
    }
    return *count < UINT32_MAX ? PHOTIC_OK : FAIL_INPUT(reader->error, "too many triangles");
}

static photic_status read_faces(const struct aiMesh *mesh, shape *shape, photic_error *error) {
    shape->indices = memory_allocate(shape->count, 3 * sizeof *shape->indices);
    shape->faces = memory_allocate(shape->count, sizeof *shape->faces);
    if (!shape->indices || !shape->faces)
        return FAIL_MEMORY(error);
    size_t done = 0;
    for (unsigned i = 0; i < mesh->mNumFaces; i++) {
        const struct aiFace *face = &mesh->mFaces[i];
        if (face->mNumIndices < 3)
            continue;
        uint32_t *corners = shape->indices + 3 * done;
        TRY(triangulate(shape->positions, face->mIndices, face->mNumIndices, corners, error));
        for (size_t k = 0; k < 3 * (size_t)(face->mNumIndices - 2); k++)
            corners[k] = face->mIndices[corners[k]];
        for (unsigned k = 2; k < face->mNumIndices; k++)
            shape->faces[done++] = i;
    }
    return PHOTIC_OK;
}

static photic_status read_positions(const struct aiMesh *mesh, shape *shape, photic_error *error) {
    shape->positions = memory_allocate(mesh->mNumVertices, 3 * sizeof *shape->positions);
    if (!shape->positions)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < mesh->mNumVertices; i++) {
        vec3 position = {mesh->mVertices[i].x, mesh->mVertices[i].y, mesh->mVertices[i].z};
        if (!vec3_is_finite(position))
            return FAIL_INPUT(error, "vertex %zu is not a finite point", i);
        vec3_store(position, shape->positions + 3 * i);
    }
    return PHOTIC_OK;
}

/* Keeps the first `width` components of vectors that may be absent. */
static photic_status read_vectors(const struct aiVector3D *vectors, size_t count, size_t width,
                                  float **values, photic_error *error) {
    if (!vectors)
        return PHOTIC_OK;
    *values = memory_allocate(count, width * sizeof **values);
    if (!*values)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < count; i++) {
        float vector[3] = {vectors[i].x, vectors[i].y, vectors[i].z};
        memcpy(*values + i * width, vector, width * sizeof *vector);
    }
    return PHOTIC_OK;
}

/* These formats store the colours that a painting tool shows, which are sRGB. */
static photic_status read_colors(const struct aiColor4D *colors, shape *shape,
                                 photic_error *error) {
    float *values = memory_allocate(shape->vertex_count, 4 * sizeof *values);
    if (!values)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < shape->vertex_count; i++) {
        float color[4] = {(float)srgb_to_linear(colors[i].r), (float)srgb_to_linear(colors[i].g),
                          (float)srgb_to_linear(colors[i].b), colors[i].a};
        memcpy(values + 4 * i, color, sizeof color);
    }
    photic_status status = vertices_set_colors(shape, values, error);
    free(values);
    return status;
}

static photic_status read_shape(assimp_reader *reader, const struct aiMesh *mesh, shape *shape) {
    photic_error *error = reader->error;
    TRY(read_positions(mesh, shape, error));
    if (mesh->mColors[0])
        TRY(read_colors(mesh->mColors[0], shape, error));
    if (shape->kind == SHAPE_SPHERES)
        return points_set_radii(shape, reader->source->radius, error);
    TRY(read_vectors(mesh->mNormals, shape->vertex_count, 3, &shape->normals, error));
    for (int set = 0; set < 2; set++)
        TRY(read_vectors(mesh->mTextureCoords[set], shape->vertex_count, 2, &shape->uvs[set],
                         error));
    vertices_tidy(shape);
    return read_faces(mesh, shape, error);
}

photic_status assimp_add_mesh(assimp_reader *reader, const struct aiMesh *mesh, uint32_t *index) {
    *index = ASSIMP_NO_SHAPE;
    if (!mesh || !mesh->mVertices || (mesh->mNumFaces && !mesh->mFaces))
        return PHOTIC_OK;
    size_t triangles;
    TRY(count_triangles(reader, mesh, &triangles));
    bool points =
        !triangles && (!mesh->mNumFaces || mesh->mPrimitiveTypes == aiPrimitiveType_POINT);
    shape shape = {.kind = points ? SHAPE_SPHERES : SHAPE_TRIANGLES,
                   .count = points ? mesh->mNumVertices : (uint32_t)triangles,
                   .vertex_count = mesh->mNumVertices};
    if (!shape.count)
        return PHOTIC_OK;
    if (mesh->mMaterialIndex < reader->imported->mNumMaterials)
        shape.material = reader->first_material + mesh->mMaterialIndex;
    photic_status status = read_shape(reader, mesh, &shape);
    if (status == PHOTIC_OK)
        return scene_add_shape(reader->scene, &shape, index, reader->error);
    shape_release(&shape);
    return status;
}

#endif
