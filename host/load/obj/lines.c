/* The vertices and faces of an OBJ file, in two parallel passes over chunks of lines. The first
 * counts, so the second writes straight into arrays of exact size and can check every index. */
#include "load/obj/obj.h"

/* The first three are also the mesh's attributes. */
typedef enum line_kind {
    LINE_POSITION,
    LINE_UV,
    LINE_NORMAL,
    LINE_FACE,
    LINE_STATEMENT,
    LINE_EMPTY,
    LINE_KINDS
} line_kind;

typedef struct obj_counts {
    size_t lines[LINE_KINDS];
    size_t corners;
} obj_counts;

/* What all chunks write to. */
typedef struct obj_target {
    const text_file *text;
    obj_content *content;
    obj_counts totals;
    float *srgb; /* its pages stay untouched unless the file has colours */
} obj_target;

typedef struct obj_chunk {
    obj_counts first, next; /* of the lines before the chunk, and before the present line */
    size_t position_count;
    bool has_colors;
    text_fault fault;
} obj_chunk;

/* Moves past the keyword, unless the line is a statement. */
static inline line_kind classify(const char **cursor) {
    const char *at = *cursor = text_skip_blanks(*cursor);
    char first = ascii_lower(at[0]), second = ascii_lower(at[1]);
    if ((first == 'v' || first == 'f') && is_space(second)) {
        *cursor += 1;
        return first == 'v' ? LINE_POSITION : LINE_FACE;
    }
    if (first == 'v' && (second == 't' || second == 'n') && is_space(at[2])) {
        *cursor += 2;
        return second == 't' ? LINE_UV : LINE_NORMAL;
    }
    if (first == '#' && memcmp(at, POLYPAINT, strlen(POLYPAINT)) == 0)
        return LINE_STATEMENT;
    return is_line_end(first) ? LINE_EMPTY : LINE_STATEMENT;
}

/* Written without a branch for each word, whose lengths no processor can predict. */
static inline size_t count_words(const char **cursor) {
    const char *at = *cursor;
    size_t count = 0;
    for (bool after_space = true; !is_line_end(*at); at++) {
        bool space = is_space(*at);
        count += after_space & !space;
        after_space = space;
    }
    *cursor = at;
    return count;
}

static obj_counts count_chunk(const char *at, const char *end) {
    obj_counts counts = {0};
    for (; at < end; at = text_next_line(at, end)) {
        line_kind kind = classify(&at);
        counts.lines[kind]++;
        if (kind == LINE_FACE)
            counts.corners += count_words(&at);
    }
    return counts;
}

static const char *expect(obj_chunk *chunk, const char *at, const char *expected) {
    chunk->fault = (text_fault){at, expected};
    return NULL;
}

static void clear_colors(const obj_target *target, obj_chunk *chunk) {
    float *srgb = target->srgb + 3 * chunk->first.lines[LINE_POSITION];
    for (size_t i = 0; i < 3 * chunk->position_count; i++)
        srgb[i] = NAN;
    chunk->has_colors = true;
}

/* These return where they stopped on the line, or NULL. */
static const char *read_position(const obj_target *target, obj_chunk *chunk, const char *at) {
    size_t index = chunk->next.lines[LINE_POSITION];
    if (!text_position(&at, target->content->mesh.positions + 3 * index))
        return expect(chunk, at, "a finite coordinate");
    /* Then may come a weight, or a colour with or without alpha. */
    double color[4];
    size_t count = 0;
    for (; !is_line_end(*(at = text_skip_blanks(at))); count++)
        if (!text_number(&at, &color[MIN(count, 3)]))
            return expect(chunk, at, "a number or the end of the line");
    if (count < 3)
        return at;
    if (!chunk->has_colors)
        clear_colors(target, chunk);
    vec3_store_floats(vec3_from(color), target->srgb + 3 * index);
    return at;
}

static const char *read_uv(const obj_target *target, obj_chunk *chunk, const char *at) {
    float *uv = target->content->mesh.uvs + 2 * chunk->next.lines[LINE_UV];
    double u, v = 0;
    if (!text_number(&at, &u) || (!text_number(&at, &v) && !is_line_end(*text_skip_blanks(at))))
        return expect(chunk, at, "a texture coordinate");
    uv[0] = mesh_coordinate(u);
    uv[1] = mesh_coordinate(v);
    return at;
}

static const char *read_normal(const obj_target *target, obj_chunk *chunk, const char *at) {
    float *normal = target->content->mesh.normals + 3 * chunk->next.lines[LINE_NORMAL];
    for (int axis = 0; axis < 3; axis++) {
        double value;
        if (!text_number(&at, &value))
            return expect(chunk, at, "a normal's coordinate");
        normal[axis] = (float)value;
    }
    return at;
}

/* One of v, v/t, v//n and v/t/n. An empty field, or a 0 for t or n, means none. */
static inline const char *read_corner(const obj_target *target, obj_chunk *chunk, const char *at) {
    static const char *const expected[] = {"the number of a vertex that the file has",
                                           "the number of a texture coordinate that the file has",
                                           "the number of a normal that the file has"};
    uint32_t **corners = target->content->mesh.corners;
    const char *word = at;
    for (int field = MESH_POSITION; field <= MESH_NORMAL; field++) {
        int64_t number = 0;
        if (field == MESH_POSITION || *at == '/') {
            at += field != MESH_POSITION;
            const char *end = integer_scan(at, &number);
            at = end ? end : at;
        }
        uint64_t index = (uint64_t)number + (number < 0 ? chunk->next.lines[field] : UINT64_MAX);
        if (index >= target->totals.lines[field] && (number || field == MESH_POSITION))
            return expect(chunk, word, expected[field]);
        if (corners[field])
            corners[field][chunk->next.corners] = number ? (uint32_t)index : MESH_NO_VALUE;
    }
    chunk->next.corners++;
    return is_word_end(*at) ? at : expect(chunk, word, "a corner such as 1, 1/2, 1//3 or 1/2/3");
}

static size_t count_slashes(text_span word) {
    size_t count = 0;
    for (size_t i = 0; i < word.length; i++)
        count += word.start[i] == '/';
    return count;
}

/* A last line without its line feed was cut if it has too few corners or its last lacks a part. */
static bool is_cut_short(const char *at) {
    text_span first = text_word(&at), last = first;
    size_t count = first.length != 0;
    for (text_span word; (word = text_word(&at)).length; count++)
        last = word;
    return count < 3 || count_slashes(last) < count_slashes(first) ||
           (span_end(last)[-1] == '/' && span_end(first)[-1] != '/');
}

static const char *read_face(const obj_target *target, obj_chunk *chunk, const char *at) {
    const char *start = at;
    target->content->mesh.face_starts[chunk->next.lines[LINE_FACE]] = (uint32_t)chunk->next.corners;
    while (!is_line_end(*(at = text_skip_blanks(at))))
        if (!(at = read_corner(target, chunk, at)))
            return NULL;
    if (at + 1 == target->text->end && target->text->unterminated && is_cut_short(start))
        return expect(chunk, at, "the rest of a face");
    return at;
}

static void read_chunk(const obj_target *target, obj_chunk *shared, const char *at,
                       const char *end) {
    obj_chunk chunk = *shared;
    for (chunk.next = chunk.first; at < end; at = text_next_line(at, end)) {
        line_kind kind = classify(&at);
        if (kind == LINE_FACE)
            at = read_face(target, &chunk, at);
        else if (kind == LINE_POSITION)
            at = read_position(target, &chunk, at);
        else if (kind == LINE_UV)
            at = read_uv(target, &chunk, at);
        else if (kind == LINE_NORMAL)
            at = read_normal(target, &chunk, at);
        else if (kind == LINE_STATEMENT)
            target->content->statements[chunk.next.lines[LINE_STATEMENT]] =
                (obj_statement){at, chunk.next.lines[LINE_FACE], chunk.next.lines[LINE_POSITION]};
        if (!at)
            break;
        chunk.next.lines[kind]++;
    }
    *shared = chunk;
}

static photic_status allocate_target(obj_target *target, photic_error *error) {
    const size_t *lines = target->totals.lines;
    size_t corners = target->totals.corners;
    for (int kind = 0; kind < LINE_EMPTY; kind++)
        TRY(mesh_check_count(target->text->path, MAX(lines[kind], corners), error));
    obj_content *content = target->content;
    mesh *mesh = &content->mesh;
    mesh->position_count = lines[LINE_POSITION];
    mesh->normal_count = lines[LINE_NORMAL];
    mesh->face_count = lines[LINE_FACE];
    content->statement_count = lines[LINE_STATEMENT];

    bool failed = false;
    mesh->positions = mesh_allocate_if(true, mesh->position_count, 3 * sizeof(double), &failed);
    target->srgb = mesh_allocate_if(true, mesh->position_count, 3 * sizeof(float), &failed);
    mesh->uvs = mesh_allocate_if(lines[LINE_UV], lines[LINE_UV], 2 * sizeof(float), &failed);
    mesh->normals =
        mesh_allocate_if(mesh->normal_count, mesh->normal_count, 3 * sizeof(float), &failed);
    for (int field = MESH_POSITION; field <= MESH_NORMAL; field++)
        mesh->corners[field] = mesh_allocate_if(lines[field], corners, sizeof(uint32_t), &failed);
    mesh->face_starts = mesh_allocate_if(true, mesh->face_count + 1, sizeof(uint32_t), &failed);
    content->statements =
        mesh_allocate_if(true, content->statement_count, sizeof(obj_statement), &failed);
    if (failed)
        return FAIL_MEMORY(error);
    mesh->face_starts[mesh->face_count] = (uint32_t)corners;
    return PHOTIC_OK;
}

static photic_status finish_colors(const obj_target *target, obj_chunk *chunks,
                                   photic_error *error) {
    bool has_colors = false;
    for (int i = 0; i < TEXT_CHUNKS; i++)
        has_colors |= chunks[i].has_colors;
    if (!has_colors)
        return PHOTIC_OK;
    for (int i = 0; i < TEXT_CHUNKS; i++)
        if (!chunks[i].has_colors)
            clear_colors(target, &chunks[i]);
    mesh *mesh = &target->content->mesh;
    return mesh_convert_colors(target->srgb, mesh->position_count, 0, &mesh->colors, error);
}

static photic_status read_chunks(obj_target *target, photic_error *error) {
    const text_file *text = target->text;
    const char *starts[TEXT_CHUNKS + 1];
    obj_chunk chunks[TEXT_CHUNKS] = {0};
    text_split(text, text->start, starts);
#pragma omp parallel for schedule(dynamic) num_threads(threads_for_bytes(text->end - text->start))
    for (int i = 0; i < TEXT_CHUNKS; i++)
        chunks[i].next = count_chunk(starts[i], starts[i + 1]);
    for (int i = 0; i < TEXT_CHUNKS; i++) {
        chunks[i].first = target->totals;
        chunks[i].position_count = chunks[i].next.lines[LINE_POSITION];
        for (int kind = 0; kind < LINE_KINDS; kind++)
            target->totals.lines[kind] += chunks[i].next.lines[kind];
        target->totals.corners += chunks[i].next.corners;
    }
    TRY(allocate_target(target, error));
#pragma omp parallel for schedule(dynamic) num_threads(threads_for_bytes(text->end - text->start))
    for (int i = 0; i < TEXT_CHUNKS; i++)
        read_chunk(target, &chunks[i], starts[i], starts[i + 1]);
    for (int i = 0; i < TEXT_CHUNKS; i++)
        if (chunks[i].fault.at)
            return FAIL_EXPECTED(text, chunks[i].fault.at, chunks[i].fault.expected, error);
    return finish_colors(target, chunks, error);
}

photic_status obj_lines_read(const text_file *text, obj_content *content, photic_error *error) {
    obj_target target = {.text = text, .content = content};
    photic_status status = read_chunks(&target, error);
    free(target.srgb);
    return status;
}
