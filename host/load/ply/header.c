#include "load/common/color_map.h"
#include "load/ply/ply.h"

static const struct {
    const char *name;
    ply_type type;
} type_names[] = {{"char", PLY_INT8},       {"int8", PLY_INT8},      {"uchar", PLY_UINT8},
                  {"uint8", PLY_UINT8},     {"short", PLY_INT16},    {"int16", PLY_INT16},
                  {"ushort", PLY_UINT16},   {"uint16", PLY_UINT16},  {"int", PLY_INT32},
                  {"int32", PLY_INT32},     {"uint", PLY_UINT32},    {"uint32", PLY_UINT32},
                  {"int64", PLY_INT64},     {"uint64", PLY_UINT64},  {"float", PLY_FLOAT32},
                  {"float32", PLY_FLOAT32}, {"double", PLY_FLOAT64}, {"float64", PLY_FLOAT64}};

/* The names in a row take the roles from `first` on. */
static const struct {
    ply_role first;
    const char *names[3];
} role_names[] = {{PLY_X, {"x", "y", "z"}},
                  {PLY_NORMAL, {"nx", "ny", "nz"}},
                  {PLY_NORMAL, {"normal_x", "normal_y", "normal_z"}},
                  {PLY_COLOR, {"red", "green", "blue"}},
                  {PLY_COLOR, {"r", "g", "b"}},
                  {PLY_COLOR, {"diffuse_red", "diffuse_green", "diffuse_blue"}},
                  {PLY_SPLAT_COLOR, {"f_dc_0", "f_dc_1", "f_dc_2"}},
                  {PLY_UV, {"u", "v"}},
                  {PLY_UV, {"s", "t"}},
                  {PLY_UV, {"texture_u", "texture_v"}},
                  {PLY_UV, {"texture_s", "texture_t"}},
                  {PLY_TEXTURE_NUMBER, {"texnumber"}},
                  {PLY_END, {"vertex1", "vertex2"}},
                  {PLY_END, {"vertex_1", "vertex_2"}},
                  {PLY_END, {"v1", "v2"}},
                  {PLY_END, {"source", "target"}},
                  {PLY_RADIUS, {"radius"}},
                  {PLY_RADIUS, {"scalar_radius"}},
                  {PLY_CORNERS, {"vertex_indices", "texcoord"}},
                  {PLY_CORNERS, {"vertex_index"}},
                  {PLY_CORNERS, {"vertex_indexes"}}};

static ply_role find_role(text_span name) {
    for (size_t row = 0; row < COUNT_OF(role_names); row++)
        for (unsigned i = 0; i < 3 && role_names[row].names[i]; i++)
            if (span_is(name, role_names[row].names[i]))
                return role_names[row].first + i;
    return PLY_UNUSED;
}

static photic_status read_type(const ply_header *header, const char **at, ply_type *type,
                               photic_error *error) {
    text_span word = text_word(at);
    for (size_t i = 0; i < COUNT_OF(type_names); i++) {
        *type = type_names[i].type;
        if (span_is(word, type_names[i].name))
            return PHOTIC_OK;
    }
    return FAIL_EXPECTED(&header->text, word.start, "a type such as float or uchar", error);
}

static bool role_fits(const ply_element *element, ply_property property) {
    if (property.is_list != (property.role >= PLY_CORNERS) || ply_has(element, property.role, 1))
        return false;
    if (element->kind == PLY_STRIPS || (element->kind == PLY_EDGES && property.is_list))
        return property.role == PLY_CORNERS;
    return element->kind == PLY_FACES || (element->kind != PLY_OTHER && !property.is_list);
}

static photic_status read_property(ply_header *header, const char *at, photic_error *error) {
    if (!header->elements.count)
        return FAIL_LINE(&header->text, at, error, "a property comes before any element");
    ply_element *element = &header->elements.items[header->elements.count - 1];
    const char *after_list = at;
    ply_property property = {.is_list = span_is(text_word(&after_list), "list")};
    if (property.is_list) {
        at = after_list;
        TRY(read_type(header, &at, &property.length_type, error));
        element->lists_end = element->properties.count + 1;
    }
    TRY(read_type(header, &at, &property.type, error));
    property.name = text_word(&at);
    property.role = find_role(property.name);
    if (!role_fits(element, property))
        property.role = PLY_UNUSED;
    if (property.role == PLY_COLOR && ply_type_size(property.type) == 1)
        element->full_color = UINT8_MAX;
    element->roles |= 1U << property.role;
    element->least_size += ply_type_size(property.is_list ? property.length_type : property.type);
    return ARRAY_PUSH(element->properties, property) ? PHOTIC_OK : FAIL_MEMORY(error);
}

static photic_status read_element(ply_header *header, const char *at, photic_error *error) {
    static const char *const kinds[] = {"vertex", "face", "tristrips", "edge"};
    ply_element element = {.name = text_word(&at)};
    int kind = span_find(element.name, kinds, COUNT_OF(kinds));
    element.kind = kind < 0 ? PLY_OTHER : (ply_kind)kind;
    int64_t count;
    const char *end = integer_scan(text_skip_blanks(at), &count);
    if (!end || !is_word_end(*end) || count < 0)
        return FAIL_EXPECTED(&header->text, at, "the element's count", error);
    element.count = (size_t)count;
    return ARRAY_PUSH(header->elements, element) ? PHOTIC_OK : FAIL_MEMORY(error);
}

static photic_status read_format(ply_header *header, const char *at, photic_error *error) {
    static const char *const formats[] = {"ascii", "binary_little_endian", "binary_big_endian"};
    text_span word = text_word(&at);
    int format = span_find(word, formats, COUNT_OF(formats));
    if (format < 0)
        return FAIL_EXPECTED(&header->text, word.start,
                             "ascii, binary_little_endian or binary_big_endian", error);
    header->binary = format > 0;
    header->swapped = (format == 2) != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    return PHOTIC_OK;
}

static photic_status read_lines(ply_header *header, photic_error *error) {
    bool has_format = false;
    const text_file *text = &header->text;
    for (const char *at = text->start; at < text->end; at = text_next_line(at, text->end)) {
        /* Writers put free text here, with or without "comment" before it. */
        text_span word = text_word(&at);
        if (span_is(word, "format")) {
            TRY(read_format(header, at, error));
            has_format = true;
        } else if (span_is(word, "element")) {
            TRY(read_element(header, at, error));
        } else if (span_is(word, "property")) {
            TRY(read_property(header, at, error));
        } else if (span_is(word, "comment") && span_is(text_word(&at), "TextureFile")) {
            if (!ARRAY_PUSH(header->textures, text_name(at)))
                return FAIL_MEMORY(error);
        }
    }
    return has_format ? PHOTIC_OK : FAIL_LINE(text, text->end, error, "the header has no format");
}

static photic_status check_element(const model_source *source, ply_header *header,
                                   ply_element *element, photic_error *error) {
    const text_file *text = &header->text;
    const char *at = element->name.start;
    size_t room = (size_t)(header->body_end - header->body);
    size_t least_size = header->binary ? element->least_size : element->properties.count;
    if (least_size && element->count > room / least_size)
        return FAIL_LINE(
            text, at, error, "the header promises %zu of '%.*s', but the file ends at byte %zu",
            element->count, SPAN_QUOTED(element->name), (size_t)(header->body_end - text->origin));
    if (element->kind == PLY_EDGES && !ply_has(element, PLY_END, 2) &&
        !ply_has(element, PLY_CORNERS, 1)) {
        if (element->count)
            notify(source->notices,
                   "%s:%zu: the edges are left out, since they have neither vertex1 and vertex2 "
                   "nor a list named vertex_indices",
                   text->path, text_line_number(text, at));
        element->kind = PLY_OTHER;
    }
    if (element->kind == PLY_OTHER || element->count == 0)
        return PHOTIC_OK;
    if (element->kind == PLY_VERTICES && !ply_has(element, PLY_X, 3))
        return FAIL_LINE(text, at, error, "the vertices lack x, y or z");
    if (element->kind != PLY_VERTICES && element->kind != PLY_EDGES &&
        !ply_has(element, PLY_CORNERS, 1))
        return FAIL_LINE(text, at, error, "the faces lack a list named vertex_indices");
    if (element->kind == PLY_STRIPS)
        return PHOTIC_OK;
    const ply_element **slot = element->kind == PLY_VERTICES ? &header->vertices
                               : element->kind == PLY_EDGES  ? &header->edges
                                                             : &header->faces;
    if (*slot)
        return FAIL_LINE(text, at, error, "a second element is named '%.*s'",
                         SPAN_QUOTED(element->name));
    *slot = element;
    return mesh_check_count(text->path, element->count, error);
}

/* The offset after the line "end_header", or 0. Binary data may start with a line feed, so a line
 * feed after a carriage return belongs to the header only if it did so on the first line. */
static size_t find_body(const file_data *file) {
    const char *end = file->bytes + file->size;
    const char *first_break = file->bytes + strcspn(file->bytes, "\r\n");
    bool lone_returns = first_break[0] == '\r' && first_break[1] != '\n';
    for (const char *at = first_break; at < end && *at; at += strcspn(at, "\r\n")) {
        at += strspn(at, " \t\r\n");
        if (!span_is((text_span){at, strcspn(at, " \t\r\n")}, "end_header"))
            continue;
        at += strcspn(at, "\r\n");
        at += !lone_returns && at[0] == '\r' && at[1] == '\n';
        return MIN((size_t)(at + 1 - file->bytes), file->size);
    }
    return 0;
}

static photic_status find_colored_property(const model_source *source, ply_header *header,
                                           photic_error *error) {
    const char *wanted = color_map_column(source);
    header->colored_role = PLY_UNUSED;
    char list[512] = "";
    for (size_t i = 0; wanted && i < header->vertices->properties.count; i++) {
        ply_property *property = &header->vertices->properties.items[i];
        text_span name = property->name;
        /* CloudCompare puts this before the names of its fields. */
        size_t prefix = span_starts_with(name, "scalar_") ? strlen("scalar_") : 0;
        if (property->is_list)
            continue;
        if (span_is(name, wanted) ||
            span_is((text_span){name.start + prefix, name.length - prefix}, wanted)) {
            header->colored_role = property->role =
                property->role == PLY_UNUSED ? PLY_VALUE : property->role;
            return PHOTIC_OK;
        }
        text_append(list, sizeof list, " %.*s", SPAN_QUOTED(name));
    }
    return wanted ? FAIL_INPUT(error, "%s: has no '%s' to colour by, but has:%s", source->path,
                               wanted, list)
                  : PHOTIC_OK;
}

photic_status ply_header_read(model_source *source, ply_header *header, photic_error *error) {
    file_data *file = &source->file;
    const char *magic = file->bytes + byte_order_mark_length(file->bytes, file->size);
    if (!span_is((text_span){magic + strspn(magic, " \t\r\n"), 3}, "ply"))
        return FAIL_INPUT(error, "%s:1: a PLY file starts with 'ply'", source->path);
    size_t body = find_body(file);
    if (!body)
        return FAIL_INPUT(error, "%s: the header stops at byte %zu without 'end_header'",
                          source->path, strlen(file->bytes));
    if (file->bytes[body - 1] == '\r')
        file->bytes[body - 1] = '\n';
    TRY(text_prepare(source->path, &(file_data){file->bytes, body}, 0, &header->text, error));
    TRY(read_lines(header, error));
    header->body = file->bytes + body;
    header->body_end = file->bytes + file->size;
    if (!header->binary) {
        TRY(text_prepare(source->path, file, body, &header->text, error));
        header->body_end = header->text.end;
    }
    for (size_t i = 0; i < header->elements.count; i++)
        TRY(check_element(source, header, &header->elements.items[i], error));
    if (!header->vertices)
        return FAIL_INPUT(error, "%s: has no vertices", source->path);
    return find_colored_property(source, header, error);
}

void ply_header_release(ply_header *header) {
    for (size_t i = 0; i < header->elements.count; i++)
        free(header->elements.items[i].properties.items);
    free(header->elements.items);
    free(header->textures.items);
}
