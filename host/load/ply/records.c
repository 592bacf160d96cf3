/* The second pass over PLY records, which stores their values. */
#include "load/ply/pieces.h"

/* From the constant spherical harmonic to a colour. */
static const double splat_scale = 0.28209479177387814, splat_offset = 0.5;

static bool read_index(ply_cursor *cursor, ply_type type, const mesh *mesh, uint32_t *vertex) {
    int64_t index;
    if (!ply_read_integer(cursor, type, 0, (int64_t)mesh->position_count - 1, PLY_EXPECTED_INDEX,
                          &index))
        return false;
    *vertex = (uint32_t)index;
    return true;
}

static bool read_corners(ply_piece *piece, ply_type type, size_t length, mesh *mesh) {
    ply_cursor *cursor = &piece->cursor;
    uint32_t *corners = mesh->corners[MESH_POSITION] + piece->corner;
    if (mesh->face_starts)
        mesh->face_starts[piece->face] = (uint32_t)piece->corner;
    piece->face++;
    piece->corner += length;
    for (size_t i = 0; i < length; i++)
        if (!read_index(cursor, type, mesh, &corners[i]))
            return false;
    return true;
}

/* An edge that is a list runs through all its vertices. */
static bool read_polyline(ply_piece *piece, ply_type type, size_t length, mesh *mesh) {
    mesh_line line = {.number = (uint32_t)piece->record};
    for (size_t i = 0; i < length; i++) {
        line.ends[0] = line.ends[1];
        if (!read_index(&piece->cursor, type, mesh, &line.ends[1]))
            return false;
        if (i)
            mesh->lines[piece->line++] = line;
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
    if (mesh->radii)
        mesh->radii[vertex] = values[PLY_RADIUS];
    if (mesh->values)
        mesh->values[vertex] = values[content->value_role];
    return mesh->face_count + mesh->line_count == 0 || vec3_is_finite(position);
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
    if (piece->element->kind == PLY_FACES)
        return read_corners(piece, list->type, length, mesh);
    if (piece->element->kind == PLY_EDGES)
        return read_polyline(piece, list->type, length, mesh);
    /* Passing a copy lets the piece itself stay in registers. */
    ply_piece copy = *piece;
    bool done = ply_read_strips(&copy, list->type, length, mesh->position_count, mesh);
    *piece = copy;
    return done;
}

static bool end_record(ply_cursor *cursor) {
    return cursor->layout != PLY_LINES || is_line_end(*text_skip_blanks(cursor->at)) ||
           ply_expect(cursor, "the end of the line");
}

static bool read_property(ply_piece *piece, const ply_property *property, double *values,
                          mesh *mesh) {
    return property->is_list
               ? read_list(piece, property, mesh)
               : ply_read_value(&piece->cursor, property->type, &values[property->role]);
}

/* Moves the cursor back to the coordinate that is at fault. */
__attribute__((noinline)) static ply_cursor find_bad_coordinate(ply_piece piece, const char *start,
                                                                mesh *mesh) {
    double values[PLY_ROLES];
    piece.cursor.at = start;
    for (const ply_property *property = piece.element->properties.items;; property++) {
        ply_cursor before = piece.cursor;
        read_property(&piece, property, values, mesh);
        if (property->role < PLY_X + 3 && !isfinite(values[property->role]))
            return before;
    }
}

static bool read_vertex(ply_piece *piece, double values[PLY_ROLES], ply_content *content) {
    const ply_element *element = piece->element;
    const char *start = piece->cursor.at;
    for (size_t i = 0; i < element->properties.count; i++)
        if (!read_property(piece, &element->properties.items[i], values, &content->mesh))
            return false;
    if (store_vertex(piece, values, content))
        return true;
    piece->cursor = find_bad_coordinate(*piece, start, &content->mesh);
    return ply_expect(&piece->cursor, "finite coordinates");
}

static bool read_edge(ply_piece *piece, double values[PLY_ROLES], ply_content *content) {
    const ply_element *element = piece->element;
    mesh *mesh = &content->mesh;
    bool is_pair = !ply_has(element, PLY_CORNERS, 1);
    mesh_line line = {.number = (uint32_t)piece->record};
    for (size_t i = 0; i < element->properties.count; i++) {
        const ply_property *property = &element->properties.items[i];
        bool is_end = is_pair && (property->role == PLY_END || property->role == PLY_END + 1);
        if (is_end ? !read_index(&piece->cursor, property->type, mesh,
                                 &line.ends[property->role - PLY_END])
                   : !read_property(piece, property, values, mesh))
            return false;
    }
    if (is_pair)
        mesh->lines[piece->record] = line;
    if (mesh->line_radii)
        mesh->line_radii[piece->record] = values[PLY_RADIUS];
    if (content->edge_srgb)
        store_color(element, values, content->edge_srgb + 3 * piece->record);
    return true;
}

/* A face with more than its corners. */
static bool read_full_face(ply_piece *piece, double values[PLY_ROLES], ply_content *content) {
    const ply_element *element = piece->element;
    mesh *mesh = &content->mesh;
    ply_piece before = *piece;
    ply_cursor uv_list = piece->cursor;
    const ply_property *uv_property = NULL;
    for (size_t i = 0; i < element->properties.count; i++) {
        const ply_property *property = &element->properties.items[i];
        if (property->role == PLY_CORNER_UVS && mesh->corners[MESH_UV])
            uv_list = piece->cursor, uv_property = property;
        if (!read_property(piece, property, values, mesh))
            return false;
    }
    if (uv_property &&
        !read_corner_uvs(uv_list, uv_property, before.corner, piece->corner, mesh->uvs)) {
        piece->cursor = uv_list;
        return ply_expect(&piece->cursor, "two texture coordinates for each corner");
    }
    if (element->kind == PLY_FACES)
        store_faces(&before, piece, values, content);
    return true;
}

static bool read_record(ply_piece *piece, double values[PLY_ROLES], ply_content *content) {
    const ply_element *element = piece->element;
    if (element->kind == PLY_VERTICES)
        return read_vertex(piece, values, content);
    if (element->kind == PLY_EDGES)
        return read_edge(piece, values, content);
    return element->properties.count == 1
               ? read_list(piece, element->properties.items, &content->mesh)
               : read_full_face(piece, values, content);
}

static ply_piece read_records(ply_piece piece, ply_layout layout, ply_content *content) {
    double values[PLY_ROLES] = {0};
    piece.cursor.layout = layout;
    while (piece.record < piece.end_record && ply_start_record(&piece.cursor) &&
           read_record(&piece, values, content) && end_record(&piece.cursor))
        piece.record++;
    return piece;
}

/* Inlining with a constant layout gives binary files a loop of their own. */
__attribute__((flatten)) static void read_piece(ply_piece *piece, ply_content *content) {
    ply_layout layout = piece->cursor.layout;
    *piece = layout == PLY_BINARY ? read_records(*piece, PLY_BINARY, content)
                                  : read_records(*piece, layout, content);
}

static photic_status read_pieces(const ply_header *header, ply_layout layout, ply_pieces *pieces,
                                 ply_content *content, photic_error *error) {
    ply_piece place = {.cursor = {header->body, header->body_end, layout, header->swapped, NULL}};
    bool all_triangles = true;
    TRY(ply_find_pieces(header, &place, pieces, &all_triangles, error));
    if (!ply_content_allocate(header, &place, all_triangles, content))
        return FAIL_MEMORY(error);
#pragma omp parallel for schedule(dynamic)                                                         \
    num_threads(threads_for_bytes(header->body_end - header->body))
    for (size_t i = 0; i < pieces->count; i++)
        read_piece(&pieces->items[i], content);
    for (size_t i = 0; i < pieces->count; i++)
        if (pieces->items[i].record < pieces->items[i].end_record)
            return ply_piece_fail(header, &pieces->items[i], error);
    return PHOTIC_OK;
}

photic_status ply_records_read(const ply_header *header, ply_layout layout, ply_content *content,
                               photic_error *error) {
    ply_pieces pieces = {0};
    photic_status status = read_pieces(header, layout, &pieces, content, error);
    free(pieces.items);
    return status;
}
