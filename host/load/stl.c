/* STL. The stored normals are often zero or wrong, so they are not read. */
#include "load/stl.h"

enum {
    COUNT_OFFSET = 80,
    HEADER_SIZE = 84,
    FACET_SIZE = 50,
    VECTOR_SIZE = 12,
    SNIFFED_BYTES = 512,
    CHUNK_FACETS = 1 << 14
};

/* Many binary files start with "solid" too. */
static bool is_text(const file_data *file) {
    if (file->size >= HEADER_SIZE &&
        file->size ==
            HEADER_SIZE + (size_t)FACET_SIZE * little_endian_word(file->bytes + COUNT_OFFSET))
        return false;
    return !memchr(file->bytes, 0, MIN(file->size - (file->size > 0), SNIFFED_BYTES));
}

static photic_status count_binary_facets(const model_source *source, size_t *count,
                                         photic_error *error) {
    const file_data *file = &source->file;
    if (file->size < HEADER_SIZE)
        return FAIL_INPUT(error, "%s: the file ends at byte %zu, inside the header", source->path,
                          file->size);
    size_t present = (file->size - HEADER_SIZE) / FACET_SIZE;
    *count = little_endian_word(file->bytes + COUNT_OFFSET);
    /* A writer that cannot seek leaves the count at 0. */
    if (*count == 0 && (file->size - HEADER_SIZE) % FACET_SIZE == 0)
        *count = present;
    if (*count > present)
        return FAIL_INPUT(error,
                          "%s: the header promises %zu triangles, but the file ends at byte %zu",
                          source->path, *count, file->size);
    size_t end = HEADER_SIZE + *count * FACET_SIZE;
    for (size_t i = end; *count < present && i < file->size; i++)
        if (file->bytes[i])
            return FAIL_INPUT(error,
                              "%s: byte %zu: there is more data than the header's %zu triangles",
                              source->path, end, *count);
    return PHOTIC_OK;
}

static const char *corner_bytes(const file_data *file, size_t face, size_t corner) {
    return file->bytes + HEADER_SIZE + face * FACET_SIZE + (1 + corner) * VECTOR_SIZE;
}

/* Gives the chunk's corners vertex numbers from 0, and returns how many vertices there are. */
static uint32_t number_vertices(const file_data *file, size_t first, size_t end,
                                uint32_t *corners) {
    stl_recent cache[1 << STL_CACHE_BITS] = {0};
    uint32_t count = 0;
    for (size_t face = first; face < end; face++)
        for (size_t corner = 0; corner < 3; corner++) {
            const char *bytes = corner_bytes(file, face, corner);
            stl_recent *recent = stl_cache_entry(cache, bytes, VECTOR_SIZE);
            if (!recent->bytes || memcmp(recent->bytes, bytes, VECTOR_SIZE) != 0)
                *recent = (stl_recent){bytes, count++};
            corners[3 * face + corner] = recent->vertex;
        }
    return count;
}

/* Returns the first face with a coordinate that is not finite, or SIZE_MAX. */
static size_t store_vertices(const file_data *file, size_t first, size_t end, uint32_t first_vertex,
                             mesh *mesh) {
    uint32_t *corners = mesh->corners[MESH_POSITION], next = first_vertex;
    for (size_t face = first; face < end; face++)
        for (size_t corner = 0; corner < 3; corner++) {
            if ((corners[3 * face + corner] += first_vertex) != next)
                continue;
            double *position = mesh->positions + 3 * (size_t)next++;
            for (size_t axis = 0; axis < 3; axis++) {
                uint32_t bits =
                    little_endian_word(corner_bytes(file, face, corner) + axis * sizeof bits);
                float coordinate;
                memcpy(&coordinate, &bits, sizeof coordinate);
                position[axis] = coordinate;
            }
            if (!vec3_is_finite(vec3_from(position)))
                return face;
        }
    return SIZE_MAX;
}

/* `starts` has room for each chunk's first vertex, and one more. */
static photic_status read_chunks(const model_source *source, size_t chunk_count, uint32_t *starts,
                                 mesh *mesh, photic_error *error) {
    const file_data *file = &source->file;
    size_t faces = mesh->face_count, first_bad = SIZE_MAX;
#pragma omp parallel for schedule(dynamic) num_threads(threads_for_bytes(file->size))
    for (size_t i = 0; i < chunk_count; i++)
        starts[i + 1] = number_vertices(file, i * CHUNK_FACETS, MIN((i + 1) * CHUNK_FACETS, faces),
                                        mesh->corners[MESH_POSITION]);
    starts[0] = 0;
    for (size_t i = 0; i < chunk_count; i++)
        starts[i + 1] += starts[i];
    bool failed = false;
    mesh->position_count = starts[chunk_count];
    mesh->positions = mesh_allocate_if(true, mesh->position_count, 3 * sizeof(double), &failed);
    if (failed)
        return FAIL_MEMORY(error);
#pragma omp parallel for schedule(dynamic) num_threads(threads_for_bytes(file->size))              \
    reduction(min                                                                                  \
              : first_bad)
    for (size_t i = 0; i < chunk_count; i++) {
        size_t bad = store_vertices(file, i * CHUNK_FACETS, MIN((i + 1) * CHUNK_FACETS, faces),
                                    starts[i], mesh);
        first_bad = MIN(first_bad, bad);
    }
    if (first_bad != SIZE_MAX)
        return FAIL_INPUT(error, "%s: byte %zu: triangle %zu has a coordinate that is not finite",
                          source->path, HEADER_SIZE + first_bad * FACET_SIZE, first_bad + 1);
    return PHOTIC_OK;
}

static photic_status read_binary(const model_source *source, mesh *mesh, photic_scene *scene,
                                 photic_error *error) {
    TRY(count_binary_facets(source, &mesh->face_count, error));
    TRY(mesh_check_count(source->path, 3 * mesh->face_count, error));
    size_t chunk_count = (mesh->face_count + CHUNK_FACETS - 1) / CHUNK_FACETS;
    bool failed = false;
    mesh->corners[MESH_POSITION] =
        mesh_allocate_if(true, 3 * mesh->face_count, sizeof(uint32_t), &failed);
    uint32_t *starts = mesh_allocate_if(true, chunk_count + 1, sizeof *starts, &failed);
    photic_status status =
        failed ? FAIL_MEMORY(error) : read_chunks(source, chunk_count, starts, mesh, error);
    free(starts);
    TRY(status);
    return mesh_start_object(mesh, 0, (text_span){0}, scene, error);
}

photic_status stl_read(model_source *source, photic_scene *scene, photic_error *error) {
    vec3_store((vec3){0, 0, 1}, scene->settings.up);
    mesh mesh = {0};
    photic_status status = is_text(&source->file) ? stl_text_read(source, &mesh, scene, error)
                                                  : read_binary(source, &mesh, scene, error);
    if (status == PHOTIC_OK)
        status = mesh_add_faces(&mesh, source, scene, error);
    mesh_release(&mesh);
    return status;
}
