/* STL, text and binary. The stored normals are often zero or wrong, so they are not read. */
#include "load/mesh.h"

#include <endian.h>

enum {
    COUNT_OFFSET = 80,
    HEADER_SIZE = 84,
    FACET_SIZE = 50,
    FACET_CORNERS_OFFSET = 12,
    SNIFFED_BYTES = 512,
    TYPICAL_TEXT_FACET = 150 /* bytes */
};

typedef struct stl_solid {
    size_t first_facet;
    text_span name;
} stl_solid;

/* Whole facets of a text file. */
typedef struct stl_chunk {
    ARRAY(vec3) corners;
    ARRAY(uint32_t) facet_ends;
    ARRAY(stl_solid) solids;
    bool in_facet, has_words, ends_solid;
    bool out_of_memory;
    text_fault fault;
} stl_chunk;

static uint32_t little_endian_word(const char *at) {
    uint32_t word;
    memcpy(&word, at, sizeof word);
    return le32toh(word);
}

static bool is_text(const file_data *file) {
    if (file->size >= HEADER_SIZE &&
        file->size ==
            HEADER_SIZE + (size_t)FACET_SIZE * little_endian_word(file->bytes + COUNT_OFFSET))
        return false;
    return !memchr(file->bytes, 0, MIN(file->size - (file->size > 0), SNIFFED_BYTES));
}

static photic_status allocate_corners(mesh *mesh, const char *path, size_t count,
                                      photic_error *error) {
    TRY(mesh_check_count(path, count, error));
    mesh->position_count = count;
    mesh->positions = memory_allocate(count, 3 * sizeof *mesh->positions);
    mesh->corners[MESH_POSITION] = memory_allocate(count, sizeof(uint32_t));
    return mesh->positions && mesh->corners[MESH_POSITION] ? PHOTIC_OK : FAIL_MEMORY(error);
}

static photic_status add_run(mesh *mesh, size_t first_face, text_span name, photic_scene *scene,
                             photic_error *error) {
    mesh_run run = {.first_face = (uint32_t)first_face};
    TRY(mesh_add_object(scene, name, &run.object, error));
    return ARRAY_PUSH(mesh->runs, run) ? PHOTIC_OK : FAIL_MEMORY(error);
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

static photic_status read_binary(const model_source *source, mesh *mesh, photic_scene *scene,
                                 photic_error *error) {
    TRY(count_binary_facets(source, &mesh->face_count, error));
    TRY(allocate_corners(mesh, source->path, 3 * mesh->face_count, error));
    const char *facets = source->file.bytes + HEADER_SIZE + FACET_CORNERS_OFFSET;
    double *positions = mesh->positions;
    uint32_t *corners = mesh->corners[MESH_POSITION];
    size_t first_bad = SIZE_MAX;
#pragma omp parallel for reduction(min : first_bad) if (source->file.size > PARALLEL_BYTES)
    for (size_t face = 0; face < mesh->face_count; face++) {
        double sum = 0;
#pragma GCC unroll 9
        for (size_t i = 0; i < 9; i++) {
            uint32_t bits = little_endian_word(facets + face * FACET_SIZE + i * sizeof bits);
            float coordinate;
            memcpy(&coordinate, &bits, sizeof coordinate);
            sum += positions[9 * face + i] = coordinate;
        }
        if (!isfinite(sum))
            first_bad = MIN(first_bad, face);
        for (size_t corner = 3 * face; corner < 3 * face + 3; corner++)
            corners[corner] = (uint32_t)corner;
    }
    if (first_bad != SIZE_MAX)
        return FAIL_INPUT(error, "%s: byte %zu: triangle %zu has a coordinate that is not finite",
                          source->path, HEADER_SIZE + first_bad * FACET_SIZE, first_bad + 1);
    return add_run(mesh, 0, (text_span){0}, scene, error);
}

/* Moves past `word`, which is in lower case, if it stands at the cursor in any case. */
static inline bool take(const char **cursor, const char *word) {
    size_t length = strlen(word);
    bool found = memcmp(*cursor, word, length) == 0 || span_is((text_span){*cursor, length}, word);
    if (!found || !is_word_end((*cursor)[length]))
        return false;
    *cursor += length;
    return true;
}

/* A name runs to the end of its line, unless the whole file is one line. */
static text_span take_name(const char **cursor) {
    text_span name = {text_skip_blanks(*cursor), 0};
    for (const char *at = *cursor;; name.length = (size_t)(*cursor - name.start)) {
        text_span word = text_word(&at);
        const char *after = at;
        if (!word.length || (span_is(word, "facet") && span_is(text_word(&after), "normal")))
            return name;
        *cursor = at;
    }
}

static const char *expect(stl_chunk *chunk, const char *at, const char *expected) {
    chunk->fault = (text_fault){at, expected};
    return NULL;
}

static const char *skip_normal(const char *at) {
    for (int i = 0; i < 3; i++) {
        char first = ascii_lower(*text_skip_blanks(at));
        if (first != 'o' && first != 'v')
            text_word(&at);
    }
    return at;
}

/* These return the end of what they read, or NULL. */
static const char *read_inside_facet(stl_chunk *chunk, const char *at) {
    if (take(&at, "vertex")) {
        double position[3];
        if (!text_position(&at, position))
            return expect(chunk, at, "a finite coordinate");
        chunk->out_of_memory |= !ARRAY_PUSH(chunk->corners, vec3_from(position));
    } else if (take(&at, "normal")) {
        at = skip_normal(at);
    } else if (take(&at, "endfacet")) {
        chunk->in_facet = false;
        chunk->out_of_memory |= !ARRAY_PUSH(chunk->facet_ends, (uint32_t)chunk->corners.count);
    } else if (!take(&at, "outer") && !take(&at, "loop") && !take(&at, "endloop")) {
        return expect(chunk, at, "'vertex' or 'endfacet'");
    }
    return at;
}

static const char *read_between_facets(stl_chunk *chunk, const char *at) {
    chunk->has_words = true;
    chunk->ends_solid = false;
    if (take(&at, "facet")) {
        chunk->in_facet = true;
    } else if (take(&at, "solid")) {
        stl_solid solid = {chunk->facet_ends.count, take_name(&at)};
        chunk->out_of_memory |= !ARRAY_PUSH(chunk->solids, solid);
    } else if (take(&at, "endsolid") || take(&at, "end solid")) {
        take_name(&at);
        chunk->ends_solid = true;
    } else if (take(&at, "color")) {
        take_name(&at);
    } else {
        return expect(chunk, at, "'solid', 'facet' or 'endsolid'");
    }
    return at;
}

static stl_chunk read_chunk(const char *at, const char *end) {
    stl_chunk chunk = {0};
    chunk.out_of_memory =
        !ARRAY_RESERVE(chunk.corners, 3 * (size_t)(end - at) / TYPICAL_TEXT_FACET);
    while (at && !chunk.out_of_memory && (at = text_next_word(at, end)) < end)
        at = chunk.in_facet ? read_inside_facet(&chunk, at) : read_between_facets(&chunk, at);
    if (at && chunk.in_facet)
        expect(&chunk, end, "'vertex' or 'endfacet'");
    return chunk;
}

static void split_at_facets(const text_file *text, const char *starts[TEXT_CHUNKS + 1]) {
    text_split(text, text->start, starts);
    for (int i = 1; i < TEXT_CHUNKS; i++) {
        const char *line = MAX(starts[i], starts[i - 1]);
        for (; line < text->end; line = text_next_line(line, text->end)) {
            const char *at = text_skip_blanks(line);
            if (take(&at, "facet"))
                break;
        }
        starts[i] = line;
    }
}

static photic_status check_chunks(const text_file *text, const stl_chunk *chunks,
                                  photic_error *error) {
    bool ended = false;
    for (int i = 0; i < TEXT_CHUNKS; i++) {
        if (chunks[i].out_of_memory)
            return FAIL_MEMORY(error);
        if (chunks[i].fault.at)
            return FAIL_EXPECTED(text, chunks[i].fault.at, chunks[i].fault.expected, error);
        if (chunks[i].has_words)
            ended = chunks[i].ends_solid;
    }
    return ended ? PHOTIC_OK : FAIL_EXPECTED(text, text->end, "'endsolid'", error);
}

static void append_chunk(mesh *mesh, stl_chunk *chunk) {
    size_t first = mesh->face_starts[mesh->face_count];
    for (size_t i = 0; i < chunk->corners.count; i++) {
        vec3_store(chunk->corners.items[i], mesh->positions + 3 * (first + i));
        mesh->corners[MESH_POSITION][first + i] = (uint32_t)(first + i);
    }
    for (size_t i = 0; i < chunk->facet_ends.count; i++)
        mesh->face_starts[++mesh->face_count] = (uint32_t)first + chunk->facet_ends.items[i];
    free(chunk->corners.items);
    chunk->corners.items = NULL;
}

static photic_status join_chunks(const char *path, stl_chunk *chunks, mesh *mesh,
                                 photic_scene *scene, photic_error *error) {
    size_t corner_count = 0, face_count = 0;
    for (int i = 0; i < TEXT_CHUNKS; i++) {
        for (size_t s = 0; s < chunks[i].solids.count; s++) {
            stl_solid solid = chunks[i].solids.items[s];
            size_t first_face = mesh->runs.count ? face_count + solid.first_facet : 0;
            TRY(add_run(mesh, first_face, solid.name, scene, error));
        }
        corner_count += chunks[i].corners.count;
        face_count += chunks[i].facet_ends.count;
    }
    TRY(mesh_check_count(path, face_count, error));
    TRY(allocate_corners(mesh, path, corner_count, error));
    if (!(mesh->face_starts = memory_allocate(face_count + 1, sizeof *mesh->face_starts)))
        return FAIL_MEMORY(error);
    mesh->face_starts[0] = 0;
    for (int i = 0; i < TEXT_CHUNKS; i++)
        append_chunk(mesh, &chunks[i]);
    return mesh->runs.count ? PHOTIC_OK : add_run(mesh, 0, (text_span){0}, scene, error);
}

static photic_status read_text(model_source *source, mesh *mesh, photic_scene *scene,
                               photic_error *error) {
    text_file text;
    TRY(text_prepare(source->path, &source->file, 0, &text, error));
    const char *starts[TEXT_CHUNKS + 1];
    stl_chunk chunks[TEXT_CHUNKS];
    split_at_facets(&text, starts);
#pragma omp parallel for schedule(dynamic) if (source->file.size > PARALLEL_BYTES)
    for (int i = 0; i < TEXT_CHUNKS; i++)
        chunks[i] = read_chunk(starts[i], starts[i + 1]);
    photic_status status = check_chunks(&text, chunks, error);
    if (status == PHOTIC_OK)
        status = join_chunks(source->path, chunks, mesh, scene, error);
    for (int i = 0; i < TEXT_CHUNKS; i++) {
        free(chunks[i].corners.items);
        free(chunks[i].facet_ends.items);
        free(chunks[i].solids.items);
    }
    return status;
}

photic_status stl_read(model_source *source, photic_scene *scene, photic_error *error) {
    vec3_store((vec3){0, 0, 1}, scene->settings.up);
    mesh mesh = {0};
    photic_status status = is_text(&source->file) ? read_text(source, &mesh, scene, error)
                                                  : read_binary(source, &mesh, scene, error);
    if (status == PHOTIC_OK)
        status = mesh_add_faces(&mesh, source, scene, error);
    mesh_release(&mesh);
    return status;
}
