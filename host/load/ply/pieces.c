#include "load/ply/pieces.h"

enum {
    PIECE_RECORDS = 1 << 13
};

photic_status ply_piece_fail(const ply_header *header, const ply_piece *piece,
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

bool ply_read_strips(ply_piece *piece, ply_type type, size_t length, size_t vertex_count,
                     mesh *mesh) {
    int64_t older = -1, old = -1, index;
    bool odd = false;
    for (size_t i = 0; i < length; i++, older = old, old = index) {
        const char *start = piece->cursor.at;
        if (!ply_read_integer(&piece->cursor, type, -1, UINT32_MAX, PLY_EXPECTED_INDEX, &index))
            return false;
        if (index == UINT32_MAX)
            index = -1;
        if (index >= (int64_t)vertex_count) {
            piece->cursor.at = start;
            return ply_expect(&piece->cursor, PLY_EXPECTED_INDEX);
        }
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

static bool hop_over_record(const ply_header *header, ply_piece *piece, bool *all_triangles) {
    const ply_element *element = piece->element;
    ply_cursor *cursor = &piece->cursor;
    bool by_line = cursor->layout == PLY_LINES;
    size_t count = by_line ? element->lists_end : element->properties.count;
    if (!ply_start_record(cursor))
        return false;
    for (size_t i = 0; i < count; i++) {
        const ply_property *property = &element->properties.items[i];
        size_t length = 1;
        if (property->is_list && !ply_read_length(cursor, property, &length))
            return false;
        if (property->role == PLY_CORNERS && element->kind == PLY_STRIPS) {
            if (!ply_read_strips(piece, property->type, length, header->vertices->count, NULL))
                return false;
            continue;
        }
        if (property->role == PLY_CORNERS && element->kind == PLY_EDGES) {
            piece->line += MAX(length, 1) - 1;
        } else if (property->role == PLY_CORNERS) {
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

/* Binary records have one size if they hold no list, or only a triangle's corners. */
static void hop_over_like_records(ply_piece *piece) {
    const ply_element *element = piece->element;
    const ply_property *first = element->properties.items;
    bool triangles = element->kind == PLY_FACES && element->lists_end == 1 &&
                     ply_type_size(first->length_type) == 1;
    if (element->lists_end && !triangles)
        return;
    size_t size = element->least_size + (triangles ? 3 * ply_type_size(first->type) : 0);
    const char *at = piece->cursor.at;
    size_t most = MIN(piece->end_record - piece->record, (size_t)(piece->cursor.end - at) / size);
    size_t count = triangles ? 0 : most;
    while (count < most && at[count * size] == 3)
        count++;
    piece->cursor.at += count * size;
    piece->record += count;
    piece->face += triangles ? count : 0;
    piece->corner += triangles ? 3 * count : 0;
}

/* The same for lines that hold no list, or start with a triangle's. */
static void hop_over_like_lines(ply_piece *piece) {
    bool triangles = piece->element->kind == PLY_FACES && piece->element->lists_end == 1;
    if (piece->element->lists_end && !triangles)
        return;
    const char *at = piece->cursor.at, *end = piece->cursor.end;
    size_t count = 0;
    for (; count < piece->end_record - piece->record && (at = text_next_word(at, end)) < end &&
           (!triangles || (at[0] == '3' && is_blank(at[1])));
         count++)
        at = text_next_line(at, end);
    piece->cursor.at = at;
    piece->record += count;
    piece->face += triangles ? count : 0;
    piece->corner += triangles ? 3 * count : 0;
}

static bool hop_over_piece(const ply_header *header, ply_piece *piece, bool *all_triangles) {
    if (piece->cursor.layout == PLY_BINARY)
        hop_over_like_records(piece);
    else if (piece->cursor.layout == PLY_LINES)
        hop_over_like_lines(piece);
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

photic_status ply_find_pieces(const ply_header *header, ply_piece *place, ply_pieces *pieces,
                              bool *all_triangles, photic_error *error) {
    for (size_t i = 0; i < header->elements.count; i++) {
        const ply_element *element = place->element = &header->elements.items[i];
        for (place->record = 0; element->properties.count && place->record < element->count;) {
            place->end_record = MIN(place->record + PIECE_RECORDS, element->count);
            if (element->kind != PLY_OTHER && !ARRAY_PUSH(*pieces, *place))
                return FAIL_MEMORY(error);
            if (!hop_over_piece(header, place, all_triangles))
                return ply_piece_fail(header, place, error);
        }
    }
    TRY(mesh_check_count(header->text.path, MAX(MAX(place->face, place->corner), place->line),
                         error));
    return check_end(header, place->cursor.at, error);
}
