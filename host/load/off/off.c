/* OFF, as Geomview's manual defines it: a keyword [ST][C][N][4][n]OFF, the counts, the vertices and
 * the faces. */
#include "load/common/mesh.h"

enum {
    MOST_NUMBERS = 4 + 3 + 4 + 2, /* of a vertex: position, normal, colour, texture coordinates */
    UNCOLORED = 170               /* Geomview's grey, for faces beside coloured ones */
};

typedef struct off_reader {
    text_file text;
    const char *at;
    bool binary, has_uvs, has_colors, has_normals, homogeneous;
    bool by_lines; /* each vertex has a line, so it may hold more than the keyword says */
    int dimension;
    mesh mesh;
    ARRAY(uint32_t) corners;
    float *srgb; /* to 255: for each vertex, then for each face */
    bool vertex_colors, face_colors, color_indices;
    bool byte_colors; /* a whole number above 1 was seen */
} off_reader;

static bool read_number(off_reader *reader, bool whole, double *value) {
    if (!reader->binary) {
        reader->at = text_next_word(reader->at, reader->text.end);
        return reader->at < reader->text.end && text_number(&reader->at, value);
    }
    if (reader->text.end - reader->at < 4)
        return false;
    uint32_t bits = __builtin_bswap32(little_endian_word(reader->at));
    float real;
    memcpy(&real, &bits, sizeof real);
    *value = whole ? (double)bits : real;
    reader->at += sizeof bits;
    return true;
}

static photic_status fail(const off_reader *reader, const char *at, const char *expected,
                          photic_error *error) {
    const text_file *text = &reader->text;
    if (reader->binary)
        return FAIL_INPUT(error, "%s: byte %zu: expected %s", text->path,
                          (size_t)(at - text->origin), expected);
    return FAIL_EXPECTED(text, text_next_word(at, text->end), expected, error);
}

static photic_status read_index(off_reader *reader, size_t end, const char *expected,
                                uint32_t *index, photic_error *error) {
    const char *at = reader->at;
    double value;
    if (!read_number(reader, true, &value) || !(value >= 0 && value < (double)end) ||
        value != (*index = (uint32_t)value))
        return fail(reader, at, expected, error);
    return PHOTIC_OK;
}

/* Gives its end, or `at` when there is none. ModelNet's files have the counts right after it. */
static const char *read_keyword(off_reader *reader, const char *at, bool *has_dimension) {
    const char *letters = at + strspn(at, "STCN4nstc");
    if (!span_is((text_span){letters, 3}, "OFF"))
        return at;
    size_t count = (size_t)(letters - at);
    reader->has_uvs = memchr(at, 'S', count) || memchr(at, 's', count);
    reader->has_colors = memchr(at, 'C', count) || memchr(at, 'c', count);
    reader->has_normals = memchr(at, 'N', count);
    reader->homogeneous = memchr(at, '4', count);
    *has_dimension = memchr(at, 'n', count);
    return letters + 3;
}

static photic_status start_text(off_reader *reader, model_source *source, bool *has_dimension,
                                photic_error *error) {
    file_data *file = &source->file;
    const char *at = read_keyword(reader, file->bytes, has_dimension), *end;
    at += strspn(at, " \t");
    reader->binary = strncmp(at, "BINARY", strlen("BINARY")) == 0 && (end = strchr(at, '\n'));
    if (reader->binary) {
        reader->text = (text_file){source->path, file->bytes, .end = file->bytes + file->size};
        reader->at = end + 1;
        return PHOTIC_OK;
    }
    TRY(text_prepare(source->path, file, 0, &reader->text, error));
    reader->at =
        read_keyword(reader, text_next_word(reader->text.start, reader->text.end), has_dimension);
    return PHOTIC_OK;
}

static photic_status read_header(off_reader *reader, model_source *source, photic_error *error) {
    bool has_dimension = false;
    TRY(start_text(reader, source, &has_dimension, error));
    uint32_t dimension = 3, vertices, faces, edges;
    if (has_dimension)
        TRY(read_index(reader, 4, "a dimension up to 3", &dimension, error));
    TRY(read_index(reader, MESH_LIMIT, "OFF and the number of vertices", &vertices, error));
    TRY(read_index(reader, MESH_LIMIT, "the number of faces", &faces, error));
    if (reader->binary || !is_line_end(*text_skip_blanks(reader->at)))
        TRY(read_index(reader, UINT32_MAX, "the number of edges", &edges, error));
    const char *at = reader->at, *end = reader->text.end;
    size_t records = (size_t)vertices + faces, lines = 0;
    if (records > (size_t)(end - at) / 2)
        return FAIL_INPUT(error,
                          "%s: the header promises %u vertices and %u faces, but the file "
                          "ends at byte %zu",
                          source->path, vertices, faces, source->file.size);
    for (; !reader->binary && (at = text_next_word(at, end)) < end; at = text_next_line(at, end))
        lines++;
    reader->by_lines =
        !reader->binary && lines >= records && is_line_end(*text_skip_blanks(reader->at));
    reader->dimension = (int)dimension;
    reader->mesh.position_count = vertices;
    reader->mesh.face_count = faces;
    return PHOTIC_OK;
}

/* `start` is where its numbers are written. Whole ones run to 255, and others to 1. */
static bool store_color(off_reader *reader, const double *values, size_t count, const char *start,
                        size_t place) {
    reader->color_indices |= count == 1;
    if (count < 3 || !(values[0] >= 0 && values[1] >= 0 && values[2] >= 0))
        return false;
    vec3 color = vec3_min(vec3_from(values), (vec3){UINT8_MAX, UINT8_MAX, UINT8_MAX});
    bool large = vec3_largest(color) >= 2;
    bool shares = !large && (reader->binary || memchr(start, '.', (size_t)(reader->at - start)));
    reader->byte_colors |= large;
    vec3_store_floats(vec3_scale(color, shares ? UINT8_MAX : 1), reader->srgb + 3 * place);
    return true;
}

/* Reads the numbers up to the line's end, and gives how many were kept. */
static photic_status read_rest(off_reader *reader, double *values, size_t *count,
                               photic_error *error) {
    double value;
    for (*count = 0; text_number(&reader->at, &value);)
        if (*count < MOST_NUMBERS)
            values[(*count)++] = value;
    if (!is_line_end(*text_skip_blanks(reader->at)))
        return fail(reader, reader->at, "a number or the end of the line", error);
    return PHOTIC_OK;
}

static photic_status read_numbers(off_reader *reader, size_t count, bool finite, double *values,
                                  photic_error *error) {
    for (size_t i = 0; i < count; i++) {
        const char *at = reader->at;
        if (!read_number(reader, false, &values[i]) || (finite && !isfinite(values[i])))
            return fail(reader, at, finite ? "a finite coordinate" : "a number", error);
    }
    return PHOTIC_OK;
}

static photic_status read_vertex(off_reader *reader, size_t vertex, photic_error *error) {
    mesh *mesh = &reader->mesh;
    double values[MOST_NUMBERS] = {0}, weight = 1;
    TRY(read_numbers(reader, (size_t)reader->dimension, mesh->face_count, values, error));
    TRY(read_numbers(reader, reader->homogeneous, true, &weight, error));
    vec3_store(vec3_scale(vec3_from(values), 1 / weight), mesh->positions + 3 * vertex);
    if (reader->has_normals) {
        TRY(read_numbers(reader, 3, false, values, error));
        for (size_t axis = 0; axis < 3; axis++)
            mesh->normals[3 * vertex + axis] = mesh_coordinate(values[axis]);
    }
    const char *start = reader->at;
    size_t uvs = reader->has_uvs ? 2 : 0, count = (reader->has_colors ? 4 : 0) + uvs;
    TRY(reader->by_lines ? read_rest(reader, values, &count, error)
                         : read_numbers(reader, count, false, values, error));
    if (count > uvs && (reader->has_colors || count - uvs >= 3))
        reader->vertex_colors |= store_color(reader, values, count - uvs, start, vertex);
    return PHOTIC_OK;
}

static photic_status read_face(off_reader *reader, size_t face, photic_error *error) {
    mesh *mesh = &reader->mesh;
    uint32_t size, vertex;
    TRY(read_index(reader, MESH_LIMIT - reader->corners.count, "a face", &size, error));
    for (uint32_t corner = 0; corner < size; corner++) {
        TRY(read_index(reader, mesh->position_count, "the number of a vertex that the file has",
                       &vertex, error));
        if (!ARRAY_PUSH(reader->corners, vertex))
            return FAIL_MEMORY(error);
    }
    mesh->face_starts[face + 1] = (uint32_t)reader->corners.count;
    const char *start = reader->at;
    double values[MOST_NUMBERS];
    if (reader->binary)
        TRY(read_index(reader, 5, "the size of a colour", &size, error));
    size_t count = size;
    TRY(reader->binary ? read_numbers(reader, count, false, values, error)
                       : read_rest(reader, values, &count, error));
    reader->face_colors |= store_color(reader, values, count, start, mesh->position_count + face);
    return PHOTIC_OK;
}

/* A list of edges may follow the faces, but no further face. */
static photic_status check_end(off_reader *reader, photic_error *error) {
    double size, values[MOST_NUMBERS];
    size_t count;
    if (!reader->binary && read_number(reader, true, &size) &&
        read_rest(reader, values, &count, NULL) == PHOTIC_OK && size >= 3 && count >= 3)
        return FAIL_LINE(&reader->text, reader->at, error,
                         "there is more than the header's %zu vertices and %zu faces",
                         reader->mesh.position_count, reader->mesh.face_count);
    return PHOTIC_OK;
}

static photic_status read_records(off_reader *reader, photic_error *error) {
    mesh *mesh = &reader->mesh;
    size_t vertices = mesh->position_count, colors = vertices + mesh->face_count;
    bool failed = false;
    mesh->positions = mesh_allocate_if(true, vertices, 3 * sizeof(double), &failed);
    mesh->normals = mesh_allocate_if(reader->has_normals, vertices, 3 * sizeof(float), &failed);
    mesh->face_starts = mesh_allocate_if(true, mesh->face_count + 1, sizeof(uint32_t), &failed);
    reader->srgb = mesh_allocate_if(true, colors, 3 * sizeof(float), &failed);
    if (failed)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < 3 * colors; i++)
        reader->srgb[i] = NAN;
    mesh->face_starts[0] = 0;
    for (size_t vertex = 0; vertex < vertices; vertex++)
        TRY(read_vertex(reader, vertex, error));
    for (size_t face = 0; face < mesh->face_count; face++)
        TRY(read_face(reader, face, error));
    return check_end(reader, error);
}

/* A face's colour replaces those of its vertices. */
static photic_status add_colors(off_reader *reader, photic_error *error) {
    mesh *mesh = &reader->mesh;
    if (reader->face_colors &&
        !(mesh->corners[MESH_COLOR] = memory_allocate(reader->corners.count, sizeof(uint32_t))))
        return FAIL_MEMORY(error);
    for (size_t face = 0; reader->face_colors && face < mesh->face_count; face++) {
        size_t own = mesh->position_count + face;
        for (size_t i = mesh->face_starts[face]; i < mesh->face_starts[face + 1]; i++)
            mesh->corners[MESH_COLOR][i] =
                isnan(reader->srgb[3 * own]) ? reader->corners.items[i] : (uint32_t)own;
    }
    size_t count = mesh->position_count + (reader->face_colors ? mesh->face_count : 0);
    /* Among bytes, 1 0 0 is nearly black. Elsewhere it is red. */
    for (float *value = reader->srgb; value < reader->srgb + 3 * count; value++)
        if (isnan(*value) || (*value == 1 && !reader->byte_colors))
            *value = isnan(*value) ? UNCOLORED : UINT8_MAX;
    return mesh_convert_colors(reader->srgb, count, UINT8_MAX, &mesh->colors, error);
}

static photic_status read_file(off_reader *reader, model_source *source, photic_scene *scene,
                               photic_error *error) {
    mesh *mesh = &reader->mesh;
    TRY(read_header(reader, source, error));
    TRY(read_records(reader, error));
    if (reader->color_indices)
        notify(source->notices, "%s: colours given as numbers in a colour map are left out",
               source->path);
    if (reader->vertex_colors || reader->face_colors)
        TRY(add_colors(reader, error));
    if (mesh->face_count == 0)
        return mesh_add_points(mesh, source, scene, error);
    mesh->corners[MESH_POSITION] = reader->corners.items;
    reader->corners.items = NULL;
    TRY(mesh_start_object(mesh, 0, (text_span){0}, scene, error));
    if (mesh->colors)
        TRY(mesh_add_white_material(scene, -1, &mesh->runs.items[0].material, error));
    return mesh_add_faces(mesh, source, scene, error);
}

photic_status off_read(model_source *source, photic_scene *scene, photic_error *error) {
    off_reader reader = {0};
    photic_status status = read_file(&reader, source, scene, error);
    mesh_release(&reader.mesh);
    free(reader.corners.items);
    free(reader.srgb);
    return status;
}
