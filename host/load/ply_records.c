/* PLY records, in two passes. The first hops from record to record, counts faces and corners and
 * cuts the file into pieces. The second reads the pieces in parallel into arrays of exact size. */
#include "load/ply_values.h"

enum {
    PIECE_RECORDS = 1 << 13
};

/* From the constant spherical harmonic to a colour. */
static const double splat_scale = 0.28209479177387814, splat_offset = 0.5;

/* A place in the file, and how much comes before it. */
typedef struct ply_piece {
    const ply_element *element;
    size_t record, end_record;
    size_t face, corner;
    ply_cursor cursor;
} ply_piece;

typedef ARRAY(ply_piece) piece_list;

static const char *const expected_index = "the index of a vertex that the file has";

static photic_status piece_fail(const ply_header *header, const ply_piece *piece,
                                photic_error *error) {
    const ply_cursor *cursor = &piece->cursor;
    char expected[200];
    snprintf(expected, sizeof expected, "%s in %.*s %zu of %zu", cursor->expected,
             SPAN_QUOTED(piece->element->name), piece->record + 1, piece->element->count);
    if (!header->binary)
        return FAIL_EXPECTED(&header->text, cursor->at, expected, error);
    return FAIL_INPUT(error, "%s: byte %zu: expected %s%s", header->text.path,
                      (size_t)(cursor->at - header->text.origin), expected,
                      cursor->at == cursor->end ? ", but the file ends" : "");
}

/* Counts a strip's triangles, and stores them unless `mesh` is NULL. -1 starts a new strip, and a
 * triangle with a repeated corner only joins two strips. */
static bool read_strips(ply_piece *piece, ply_type type, size_t length, size_t vertex_count,
                        mesh *mesh) {
    int64_t older = -1, old = -1, index;
    bool odd = false;
    for (size_t i = 0; i < length; i++, older = old, old = index) {
        if (!ply_read_integer(&piece->cursor, type, -1, UINT32_MAX, expected_index, &index))
            return false;
        if (index == UINT32_MAX)
            index = -1;
        if (index >= (int64_t)vertex_count)
            return ply_expect(&piece->cursor, expected_index);
        odd = older >= 0 && old >= 0 && !odd;
        if (older < 0 || old < 0 || index < 0 || older == old || old == index || index == older)
            continue;
        if (mesh) {
            uint32_t *corners = mesh->corners[MESH_POSITION] + piece->corner;
            corners[0] = (uint32_t)(odd ? older : old);
            corners[1] = (uint32_t)(odd ? old : older);
            corners[2] = (uint32_t)index;
            if (mesh->face_starts)
                mesh->face_starts[piece->face] = (uint32_t)piece->corner;
        }
        piece->face++;
        piece->corner += 3;
    }
    return true;
}

static bool start_record(ply_cursor *cursor) {
    if (cursor->layout != PLY_BINARY)
        cursor->at = text_next_word(cursor->at, cursor->end);
    return cursor->at < cursor->end || ply_expect(cursor, "a number");
}

static bool hop_over_record(const ply_header *header, ply_piece *piece, bool *all_triangles) {
    const ply_element *element = piece->element;
    ply_cursor *cursor = &piece->cursor;
    bool by_line = cursor->layout == PLY_LINES;
    size_t count = by_line ? element->lists_end : element->properties.count;
    if (!start_record(cursor))
        return false;
    for (size_t i = 0; i < count; i++) {
        const ply_property *property = &element->properties.items[i];
        size_t length = 1;
        if (property->is_list && !ply_read_length(cursor, property, &length))
            return false;
        if (property->role == PLY_CORNERS && element->kind == PLY_STRIPS) {
            if (!read_strips(piece, property->type, length, header->vertices->count, NULL))
                return false;
            continue;
        }
        if (property->role == PLY_CORNERS) {
            piece->face++;
            piece->corner += length;
            *all_triangles &= length == 3;
        }
        if (!(by_line && i + 1 == count) && !ply_skip_values(cursor, property->type, length))
            return false;
    }
    if (by_line)
        cursor->at = text_next_line(cursor->at, cursor->end);
    return true;
}

static bool hop_over_piece(const ply_header *header, ply_piece *piece, bool *all_triangles) {
    ply_cursor *cursor = &piece->cursor;
    size_t size = (piece->end_record - piece->record) * piece->element->least_size;
    if (header->binary && !piece->element->lists_end &&
        size <= (size_t)(cursor->end - cursor->at)) {
        cursor->at += size;
        piece->record = piece->end_record;
    }
    for (; piece->record < piece->end_record; piece->record++)
        if (!hop_over_record(header, piece, all_triangles))
            return false;
    return true;
}

/* More data than the header counts means that its counts are wrong. */
static photic_status check_end(const ply_header *header, const char *at, photic_error *error) {
    if (!header->binary && (at = text_next_word(at, header->body_end)) < header->body_end)
        return FAIL_EXPECTED(&header->text, at, "no more records than the header counts", error);
    for (const char *rest = at; rest < header->body_end; rest++)
        if (*rest && !strchr(" \r\n", *rest))
            return FAIL_INPUT(error, "%s: byte %zu: there is more data than the header counts",
                              header->text.path, (size_t)(at - header->text.origin));
    return PHOTIC_OK;
}

/* `place` moves from the start of the records to their end. */
static photic_status find_pieces(const ply_header *header, ply_piece *place, piece_list *pieces,
                                 bool *all_triangles, photic_error *error) {
    for (size_t i = 0; i < header->elements.count; i++) {
        const ply_element *element = place->element = &header->elements.items[i];
        for (place->record = 0; element->properties.count && place->record < element->count;) {
            place->end_record = MIN(place->record + PIECE_RECORDS, element->count);
            if (element->kind != PLY_OTHER && !ARRAY_PUSH(*pieces, *place))
                return FAIL_MEMORY(error);
            if (!hop_over_piece(header, place, all_triangles))
                return piece_fail(header, place, error);
        }
    }
    TRY(mesh_check_count(header->text.path, MAX(place->face, place->corner), error));
    return check_end(header, place->cursor.at, error);
}

static bool read_corners(ply_piece *piece, ply_type type, size_t length, mesh *mesh) {
    ply_cursor *cursor = &piece->cursor;
    uint32_t *corners = mesh->corners[MESH_POSITION] + piece->corner;
    if (mesh->face_starts)
        mesh->face_starts[piece->face] = (uint32_t)piece->corner;
    piece->face++;
    piece->corner += length;
    if (cursor->layout == PLY_BINARY && !cursor->swapped &&
        (type == PLY_INT32 || type == PLY_UINT32)) {
        for (size_t i = 0; i < length; i++, cursor->at += sizeof *corners) {
            memcpy(&corners[i], cursor->at, sizeof *corners);
            if (corners[i] >= mesh->position_count)
                return ply_expect(cursor, expected_index);
        }
        return true;
    }
    for (size_t i = 0; i < length; i++) {
        int64_t index;
        if (!ply_read_integer(cursor, type, 0, (double)mesh->position_count - 1, expected_index,
                              &index))
            return false;
        corners[i] = (uint32_t)index;
    }
    return true;
}

/* `list` is at the face's texture coordinates. An untextured face has none. */
static bool read_corner_uvs(ply_cursor list, const ply_property *property, size_t first_corner,
                            size_t end_corner, float *uvs) {
    size_t length, wanted = 2 * (end_corner - first_corner);
    if (!ply_read_length(&list, property, &length) || (length && length != wanted))
        return false;
    for (size_t i = 0; i < wanted; i++) {
        double value = 0;
        if (length && !ply_read_value(&list, property->type, &value))
            return false;
        uvs[2 * first_corner + i] = mesh_coordinate(value);
    }
    return true;
}

static void store_color(const ply_element *element, const double *values, float srgb[3]) {
    bool plain = ply_has(element, PLY_COLOR, 3);
    for (int i = 0; i < 3; i++)
        srgb[i] =
            (float)(plain ? values[PLY_COLOR + i]
                          : fmin(splat_offset + splat_scale * values[PLY_SPLAT_COLOR + i], 1));
}

static bool store_vertex(const ply_piece *piece, const double *values, ply_content *content) {
    mesh *mesh = &content->mesh;
    size_t vertex = piece->record;
    vec3 position = vec3_from(values + PLY_X);
    vec3_store(position, mesh->positions + 3 * vertex);
    if (mesh->normals)
        vec3_store_floats(vec3_from(values + PLY_NORMAL), mesh->normals + 3 * vertex);
    for (size_t i = 0; i < 2 && mesh->uvs && !mesh->corners[MESH_UV]; i++)
        mesh->uvs[2 * vertex + i] = mesh_coordinate(values[PLY_UV + i]);
    if (content->srgb && !mesh->corners[MESH_COLOR])
        store_color(piece->element, values, content->srgb + 3 * vertex);
    return mesh->face_count == 0 || vec3_is_finite(position);
}

/* Stores what the record says of the faces that it added since `before`. */
static void store_faces(const ply_piece *before, const ply_piece *piece, const double *values,
                        ply_content *content) {
    uint32_t **corners = content->mesh.corners;
    for (size_t corner = before->corner; corner < piece->corner; corner++) {
        if (corners[MESH_UV])
            corners[MESH_UV][corner] = (uint32_t)corner;
        if (corners[MESH_COLOR])
            corners[MESH_COLOR][corner] = (uint32_t)before->face;
    }
    if (corners[MESH_COLOR])
        store_color(piece->element, values, content->srgb + 3 * before->face);
    double texture = values[PLY_TEXTURE_NUMBER];
    if (content->face_textures)
        content->face_textures[before->face] =
            texture >= 0 && texture < MESH_LIMIT ? (uint32_t)texture : MESH_NO_VALUE;
}

static bool read_list(ply_piece *piece, const ply_property *list, mesh *mesh) {
    size_t length;
    if (!ply_read_length(&piece->cursor, list, &length))
        return false;
    if (list->role != PLY_CORNERS)
        return ply_skip_values(&piece->cursor, list->type, length);
    if (piece->element->kind == PLY_STRIPS)
        return read_strips(piece, list->type, length, mesh->position_count, mesh);
    return read_corners(piece, list->type, length, mesh);
}

static bool read_record(ply_piece *piece, double values[PLY_ROLES], ply_content *content) {
    const ply_element *element = piece->element;
    mesh *mesh = &content->mesh;
    ply_cursor *cursor = &piece->cursor;
    if (!start_record(cursor))
        return false;
    ply_piece before = *piece;
    ply_cursor uv_list = *cursor;
    const ply_property *uv_property = NULL;
    for (size_t i = 0; i < element->properties.count; i++) {
        const ply_property *property = &element->properties.items[i];
        if (property->role == PLY_CORNER_UVS && mesh->corners[MESH_UV])
            uv_list = *cursor, uv_property = property;
        if (property->is_list ? !read_list(piece, property, mesh)
                              : !ply_read_value(cursor, property->type, &values[property->role]))
            return false;
    }
    if (cursor->layout == PLY_LINES && !is_line_end(*text_skip_blanks(cursor->at)))
        return ply_expect(cursor, "the end of the line");
    if (element->kind == PLY_VERTICES && !store_vertex(piece, values, content)) {
        *cursor = before.cursor;
        return ply_expect(cursor, "finite coordinates");
    }
    if (uv_property &&
        !read_corner_uvs(uv_list, uv_property, before.corner, piece->corner, mesh->uvs)) {
        *cursor = uv_list;
        return ply_expect(cursor, "two texture coordinates for each corner");
    }
    if (element->kind == PLY_FACES)
        store_faces(&before, piece, values, content);
    return true;
}

static void read_piece(ply_piece *shared, ply_content *content) {
    ply_piece piece = *shared;
    double values[PLY_ROLES] = {0};
    while (piece.record < piece.end_record && read_record(&piece, values, content))
        piece.record++;
    *shared = piece;
}

/* Faces' own colours and texture coordinates count when there are no strips among the faces.
 * Colours at the vertices are the finer ones, and so are texture coordinates at the corners. */
static bool allocate_content(const ply_header *header, const ply_piece *totals, bool all_triangles,
                             ply_content *content) {
    const ply_element *vertices = header->vertices;
    const ply_element *faces =
        header->faces && header->faces->count == totals->face ? header->faces : NULL;
    bool vertex_colors = ply_has(vertices, PLY_COLOR, 3) || ply_has(vertices, PLY_SPLAT_COLOR, 3);
    bool face_colors = !vertex_colors && ply_has(faces, PLY_COLOR, 3);
    bool corner_uvs = ply_has(faces, PLY_CORNER_UVS, 1), surface = totals->face > 0, failed = false;
    size_t count = vertices->count, index = sizeof(uint32_t);

    mesh *mesh = &content->mesh;
    mesh->position_count = count;
    mesh->face_count = totals->face;
    mesh->positions = mesh_allocate_if(true, count, 3 * sizeof(double), &failed);
    mesh->normals = mesh_allocate_if(surface && ply_has(vertices, PLY_NORMAL, 3), count,
                                     3 * sizeof(float), &failed);
    mesh->uvs = mesh_allocate_if(corner_uvs || (surface && ply_has(vertices, PLY_UV, 2)),
                                 corner_uvs ? totals->corner : count, 2 * sizeof(float), &failed);
    mesh->corners[MESH_POSITION] = mesh_allocate_if(surface, totals->corner, index, &failed);
    mesh->corners[MESH_UV] = mesh_allocate_if(corner_uvs, totals->corner, index, &failed);
    mesh->corners[MESH_COLOR] = mesh_allocate_if(face_colors, totals->corner, index, &failed);
    mesh->face_starts = mesh_allocate_if(!all_triangles, totals->face + 1, index, &failed);
    if (mesh->face_starts)
        mesh->face_starts[totals->face] = (uint32_t)totals->corner;
    content->srgb =
        mesh_allocate_if(vertex_colors || face_colors, face_colors ? totals->face : count,
                         3 * sizeof(float), &failed);
    content->face_textures =
        mesh_allocate_if(ply_has(faces, PLY_TEXTURE_NUMBER, 1), totals->face, index, &failed);
    return !failed;
}

static photic_status read_pieces(const ply_header *header, ply_layout layout, piece_list *pieces,
                                 ply_content *content, photic_error *error) {
    ply_piece place = {.cursor = {header->body, header->body_end, layout, header->swapped, NULL}};
    bool all_triangles = true;
    TRY(find_pieces(header, &place, pieces, &all_triangles, error));
    if (!allocate_content(header, &place, all_triangles, content))
        return FAIL_MEMORY(error);
#pragma omp parallel for schedule(dynamic) if (header->body_end - header->body > PARALLEL_BYTES)
    for (size_t i = 0; i < pieces->count; i++)
        read_piece(&pieces->items[i], content);
    for (size_t i = 0; i < pieces->count; i++)
        if (pieces->items[i].record < pieces->items[i].end_record)
            return piece_fail(header, &pieces->items[i], error);
    return PHOTIC_OK;
}

photic_status ply_records_read(const ply_header *header, ply_layout layout, ply_content *content,
                               photic_error *error) {
    piece_list pieces = {0};
    photic_status status = read_pieces(header, layout, &pieces, content, error);
    free(pieces.items);
    return status;
}
