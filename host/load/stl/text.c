/* Text STL, in parallel chunks of whole facets. */
#include "load/stl/stl.h"

enum {
    SHORT_LINE = 128,
    TYPICAL_FACET_BYTES = 150
};

typedef struct stl_solid {
    size_t first_facet;
    text_span name;
} stl_solid;

/* Whole facets of a text file. */
typedef struct stl_chunk {
    ARRAY(vec3) vertices;
    ARRAY(uint32_t) corners;
    ARRAY(uint32_t) facet_ends;
    ARRAY(stl_solid) solids;
    bool in_facet, has_words, ends_solid;
    bool out_of_memory;
    text_fault fault;
} stl_chunk;

/* Moves past `word`, which is in lower case, if it stands at the cursor in any case. */
static inline bool take(const char **cursor, const char *word) {
    size_t length = strlen(word);
    if (ascii_lower(**cursor) != word[0] || !is_word_end((*cursor)[length]) ||
        (memcmp(*cursor, word, length) != 0 && !span_is((text_span){*cursor, length}, word)))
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

/* The length of the rest of the line, or 0 when it is long enough to hold more than one statement.
 */
static size_t short_line_length(const char *at, const char *end) {
    const char *line_end = memchr(at, '\n', MIN((size_t)(end - at), SHORT_LINE));
    return line_end ? (size_t)(line_end - at) : 0;
}

static const char *skip_normal(const char *at, const char *end) {
    size_t length = short_line_length(at, end);
    if (length > 1 && is_digit(at[length - 1 - (at[length - 1] == '\r')]) &&
        ascii_lower(*text_next_word(at + length, end)) == 'o')
        return at + length;
    for (int i = 0; i < 3; i++) {
        char first = ascii_lower(*text_skip_blanks(at));
        if (first != 'o' && first != 'v')
            text_word(&at);
    }
    return at;
}

/* These return the end of what they read, or NULL. A line that repeats a recent one is not parsed.
 */
static const char *read_vertex(stl_chunk *chunk, stl_recent *cache, const char *at,
                               const char *end) {
    const char *start = at;
    size_t length = short_line_length(at, end);
    stl_recent *recent = length >= sizeof(uint64_t) ? stl_cache_entry(cache, at, length) : NULL;
    uint32_t vertex = (uint32_t)chunk->vertices.count;
    if (recent && recent->bytes && memcmp(recent->bytes, at, length + 1) == 0) {
        vertex = recent->vertex;
        at += length;
    } else {
        double position[3];
        if (!text_position(&at, position))
            return expect(chunk, at, "a finite coordinate");
        chunk->out_of_memory |= !ARRAY_PUSH(chunk->vertices, vec3_from(position));
        if (recent && *text_skip_blanks(at) == '\n')
            *recent = (stl_recent){start, vertex};
    }
    chunk->out_of_memory |= !ARRAY_PUSH(chunk->corners, vertex);
    return at;
}

static const char *read_inside_facet(stl_chunk *chunk, stl_recent *cache, const char *at,
                                     const char *end) {
    if (take(&at, "vertex"))
        return read_vertex(chunk, cache, at, end);
    if (take(&at, "normal"))
        return skip_normal(at, end);
    if (take(&at, "endfacet") || take(&at, "end facet")) {
        chunk->in_facet = false;
        chunk->out_of_memory |= !ARRAY_PUSH(chunk->facet_ends, (uint32_t)chunk->corners.count);
    } else if (!take(&at, "outer") && !take(&at, "loop") && !take(&at, "endloop") &&
               !take(&at, "end loop")) {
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
    if (at == end)
        return chunk;
    stl_recent cache[1 << STL_CACHE_BITS] = {0};
    chunk.out_of_memory =
        !ARRAY_RESERVE(chunk.corners, 3 * (size_t)(end - at) / TYPICAL_FACET_BYTES);
    while (at && !chunk.out_of_memory && (at = text_next_word(at, end)) < end)
        at = chunk.in_facet ? read_inside_facet(&chunk, cache, at, end)
                            : read_between_facets(&chunk, at);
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

static void append_chunk(mesh *mesh, const stl_chunk *chunk) {
    uint32_t first = mesh->face_starts[mesh->face_count];
    for (size_t i = 0; i < chunk->corners.count; i++)
        mesh->corners[MESH_POSITION][first + i] =
            (uint32_t)mesh->position_count + chunk->corners.items[i];
    for (size_t i = 0; i < chunk->vertices.count; i++)
        vec3_store(chunk->vertices.items[i], mesh->positions + 3 * mesh->position_count++);
    for (size_t i = 0; i < chunk->facet_ends.count; i++)
        mesh->face_starts[++mesh->face_count] = first + chunk->facet_ends.items[i];
}

static photic_status join_chunks(const char *path, stl_chunk *chunks, mesh *mesh,
                                 photic_scene *scene, photic_error *error) {
    size_t vertex_count = 0, corner_count = 0, face_count = 0;
    for (int i = 0; i < TEXT_CHUNKS; i++) {
        for (size_t s = 0; s < chunks[i].solids.count; s++) {
            stl_solid solid = chunks[i].solids.items[s];
            size_t first_face = mesh->runs.count ? face_count + solid.first_facet : 0;
            TRY(mesh_start_object(mesh, first_face, solid.name, scene, error));
        }
        vertex_count += chunks[i].vertices.count;
        corner_count += chunks[i].corners.count;
        face_count += chunks[i].facet_ends.count;
    }
    TRY(mesh_check_count(path, MAX(face_count, corner_count), error));
    bool failed = false;
    mesh->positions = mesh_allocate_if(true, vertex_count, 3 * sizeof(double), &failed);
    mesh->corners[MESH_POSITION] = mesh_allocate_if(true, corner_count, sizeof(uint32_t), &failed);
    mesh->face_starts = mesh_allocate_if(true, face_count + 1, sizeof(uint32_t), &failed);
    if (failed)
        return FAIL_MEMORY(error);
    mesh->face_starts[0] = 0;
    for (int i = 0; i < TEXT_CHUNKS; i++)
        append_chunk(mesh, &chunks[i]);
    return mesh->runs.count ? PHOTIC_OK : mesh_start_object(mesh, 0, (text_span){0}, scene, error);
}

photic_status stl_text_read(model_source *source, mesh *mesh, photic_scene *scene,
                            photic_error *error) {
    text_file text;
    TRY(text_prepare(source->path, &source->file, 0, &text, error));
    const char *starts[TEXT_CHUNKS + 1];
    stl_chunk chunks[TEXT_CHUNKS];
    split_at_facets(&text, starts);
#pragma omp parallel for schedule(dynamic) num_threads(threads_for_bytes(text.end - text.start))
    for (int i = 0; i < TEXT_CHUNKS; i++)
        chunks[i] = read_chunk(starts[i], starts[i + 1]);
    photic_status status = check_chunks(&text, chunks, error);
    if (status == PHOTIC_OK)
        status = join_chunks(source->path, chunks, mesh, scene, error);
    for (int i = 0; i < TEXT_CHUNKS; i++) {
        free(chunks[i].vertices.items);
        free(chunks[i].corners.items);
        free(chunks[i].facet_ends.items);
        free(chunks[i].solids.items);
    }
    return status;
}
