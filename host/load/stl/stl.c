/* STL. The stored normals are often zero or wrong, so they are not read. */
#include "load/stl/stl.h"

enum {
    COUNT_OFFSET = STL_TITLE_SIZE,
    HEADER_SIZE = 84,
    FACET_SIZE = 50,
    VECTOR_SIZE = 12,
    SNIFFED_BYTES = 512,
    CHUNK_FACETS = 1 << 14
};

static size_t promised_size(const char *header) {
    return HEADER_SIZE + (size_t)FACET_SIZE * little_endian_word(header + COUNT_OFFSET);
}

/* Many binary files start with "solid" too. */
static bool is_text(const file_data *file) {
    if (file->size >= HEADER_SIZE && file->size == promised_size(file->bytes))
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

/* A binary file is in memory, or else is read from `input` one chunk at a time. */
typedef struct binary_reader {
    const model_source *source;
    input_file *input;
    mesh *mesh;
    uint32_t *starts; /* each chunk's first vertex, and one more */
    stl_words *words;
    stl_palette palette;
} binary_reader;

typedef struct chunk {
    size_t index, first_face, face_count;
    const char *facets;
} chunk;

static const char *corner_bytes(const chunk *chunk, size_t face, size_t corner) {
    return chunk->facets + face * FACET_SIZE + (1 + corner) * VECTOR_SIZE;
}

static uint16_t spare_word(const chunk *chunk, size_t face) {
    const uint8_t *bytes = (const uint8_t *)corner_bytes(chunk, face, 3);
    return (uint16_t)(bytes[0] | bytes[1] << 8);
}

/* A pass over a chunk returns its first face with a fault, or SIZE_MAX. */
typedef size_t chunk_pass(const binary_reader *reader, const chunk *chunk);

/* Gives the chunk's corners vertex numbers from 0, and notes how many vertices there are. */
static size_t number_vertices(const binary_reader *reader, const chunk *chunk) {
    stl_recent cache[1 << STL_CACHE_BITS] = {0};
    uint32_t *corners = reader->mesh->corners[MESH_POSITION] + 3 * chunk->first_face, count = 0;
    for (size_t face = 0; face < chunk->face_count; face++)
        for (size_t corner = 0; corner < 3; corner++) {
            const char *bytes = corner_bytes(chunk, face, corner);
            stl_recent *recent = stl_cache_entry(cache, bytes, VECTOR_SIZE);
            if (!recent->bytes || memcmp(recent->bytes, bytes, VECTOR_SIZE) != 0)
                *recent = (stl_recent){bytes, count++};
            corners[3 * face + corner] = recent->vertex;
        }
    reader->starts[chunk->index + 1] = count;
    stl_words words = {0, UINT16_MAX};
    for (size_t face = 0; face < chunk->face_count; face++) {
        words.any |= spare_word(chunk, face);
        words.all &= spare_word(chunk, face);
    }
    __atomic_fetch_or(&reader->words->any, words.any, __ATOMIC_RELAXED);
    __atomic_fetch_and(&reader->words->all, words.all, __ATOMIC_RELAXED);
    return SIZE_MAX;
}

static size_t store_vertices(const binary_reader *reader, const chunk *chunk) {
    uint32_t *corners = reader->mesh->corners[MESH_POSITION] + 3 * chunk->first_face;
    uint32_t first_vertex = reader->starts[chunk->index], next = first_vertex;
    for (size_t face = 0; face < chunk->face_count; face++)
        for (size_t corner = 0; corner < 3; corner++) {
            if ((corners[3 * face + corner] += first_vertex) != next)
                continue;
            double *position = reader->mesh->positions + 3 * (size_t)next++;
            for (size_t axis = 0; axis < 3; axis++) {
                uint32_t bits =
                    little_endian_word(corner_bytes(chunk, face, corner) + axis * sizeof bits);
                float coordinate;
                memcpy(&coordinate, &bits, sizeof coordinate);
                position[axis] = coordinate;
            }
            if (!vec3_is_finite(vec3_from(position)))
                return chunk->first_face + face;
        }
    return SIZE_MAX;
}

static size_t store_colors(const binary_reader *reader, const chunk *chunk) {
    uint32_t *corners = reader->mesh->corners[MESH_COLOR] + 3 * chunk->first_face;
    for (size_t corner = 0; corner < 3 * chunk->face_count; corner++)
        corners[corner] = stl_palette_index(&reader->palette, spare_word(chunk, corner / 3));
    return SIZE_MAX;
}

static size_t count_chunks(const mesh *mesh) {
    return (mesh->face_count + CHUNK_FACETS - 1) / CHUNK_FACETS;
}

/* A chunk that cannot be read counts as faulty, and input_close then gives the true cause. */
static size_t run_on_chunk(const binary_reader *reader, chunk_pass *pass, size_t index,
                           char *room) {
    chunk chunk = {index, index * CHUNK_FACETS, 0, room};
    chunk.face_count = MIN(CHUNK_FACETS, reader->mesh->face_count - chunk.first_face);
    size_t start = HEADER_SIZE + chunk.first_face * FACET_SIZE;
    if (!reader->input)
        chunk.facets = reader->source->file.bytes + start;
    else if (!input_read(reader->input, start, start + chunk.face_count * FACET_SIZE, room))
        return chunk.first_face;
    return pass(reader, &chunk);
}

static photic_status run_pass(const binary_reader *reader, chunk_pass *pass, photic_error *error) {
    int threads = threads_for_bytes(reader->mesh->face_count * FACET_SIZE);
    size_t first_bad = SIZE_MAX, room = reader->input ? CHUNK_FACETS * FACET_SIZE : 0;
    char *rooms = memory_allocate((size_t)threads, room);
    if (!rooms)
        return FAIL_MEMORY(error);
#pragma omp parallel for schedule(dynamic) num_threads(threads) reduction(min : first_bad)
    for (size_t i = 0; i < count_chunks(reader->mesh); i++) {
        size_t bad = run_on_chunk(reader, pass, i, rooms + (size_t)omp_get_thread_num() * room);
        first_bad = MIN(first_bad, bad);
    }
    free(rooms);
    if (first_bad != SIZE_MAX)
        return FAIL_INPUT(error, "%s: byte %zu: triangle %zu has a coordinate that is not finite",
                          reader->source->path, HEADER_SIZE + first_bad * FACET_SIZE,
                          first_bad + 1);
    return PHOTIC_OK;
}

static photic_status read_chunks(const binary_reader *reader, photic_error *error) {
    mesh *mesh = reader->mesh;
    TRY(run_pass(reader, number_vertices, error));
    reader->starts[0] = 0;
    for (size_t i = 0; i < count_chunks(mesh); i++)
        reader->starts[i + 1] += reader->starts[i];
    mesh->position_count = reader->starts[count_chunks(mesh)];
    mesh->positions = memory_allocate_roomy(mesh->position_count, 3 * sizeof(double));
    return mesh->positions ? run_pass(reader, store_vertices, error) : FAIL_MEMORY(error);
}

static photic_status read_colors(binary_reader *reader, photic_scene *scene, photic_error *error) {
    mesh *mesh = reader->mesh;
    char title[STL_TITLE_SIZE] = {0};
    if (reader->input)
        input_read(reader->input, 0, sizeof title, title);
    reader->palette =
        stl_palette_choose(reader->input ? title : reader->source->file.bytes, *reader->words);
    if (reader->palette.by_facet) {
        if (!(mesh->corners[MESH_COLOR] = memory_allocate(mesh->face_count, 3 * sizeof(uint32_t))))
            return FAIL_MEMORY(error);
        TRY(run_pass(reader, store_colors, error));
    }
    return reader->palette.has_colors ? stl_palette_apply(&reader->palette, mesh, scene, error)
                                      : PHOTIC_OK;
}

static photic_status read_binary(const model_source *source, input_file *input, mesh *mesh,
                                 photic_scene *scene, photic_error *error) {
    if (input)
        mesh->face_count = (input->size - HEADER_SIZE) / FACET_SIZE;
    else
        TRY(count_binary_facets(source, &mesh->face_count, error));
    TRY(mesh_check_count(source->path, 3 * mesh->face_count, error));
    mesh->corners[MESH_POSITION] = memory_allocate_roomy(mesh->face_count, 3 * sizeof(uint32_t));
    binary_reader reader = {source, input, mesh,
                            memory_allocate(count_chunks(mesh) + 1, sizeof *reader.starts),
                            .words = &(stl_words){0, UINT16_MAX}};
    photic_status status = mesh->corners[MESH_POSITION] && reader.starts
                               ? read_chunks(&reader, error)
                               : FAIL_MEMORY(error);
    free(reader.starts);
    TRY(status);
    TRY(mesh_start_object(mesh, 0, (text_span){0}, scene, error));
    return read_colors(&reader, scene, error);
}

static photic_status read_file(model_source *source, input_file *input, photic_scene *scene,
                               photic_error *error) {
    vec3_store((vec3){0, 0, 1}, scene->settings.up);
    mesh mesh = {0};
    photic_status status = !input && is_text(&source->file)
                               ? stl_text_read(source, &mesh, scene, error)
                               : read_binary(source, input, &mesh, scene, error);
    if (status == PHOTIC_OK)
        status = mesh_add_faces(&mesh, source, scene, error);
    mesh_release(&mesh);
    return status;
}

photic_status stl_read(model_source *source, photic_scene *scene, photic_error *error) {
    return read_file(source, NULL, scene, error);
}

photic_status stl_stream(model_source *source, photic_scene *scene, bool *streamed,
                         photic_error *error) {
    input_file input;
    TRY(input_open(&input, source->path, error));
    char header[HEADER_SIZE];
    *streamed = input.size > HUGE_PAGE && input_read(&input, 0, HEADER_SIZE, header) &&
                input.size == promised_size(header);
    photic_status status = *streamed ? read_file(source, &input, scene, error) : PHOTIC_OK;
    TRY(input_close(&input, error));
    return status;
}
