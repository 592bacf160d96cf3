/* Wavefront OBJ: the statements that sort faces into objects, materials and smoothing groups. */
#include "load/obj/obj.h"

typedef struct obj_reader {
    model_source *source;
    photic_scene *scene;
    text_file text;
    obj_content content;
    name_table libraries, materials, objects, smoothing_groups;
    name_table parts; /* groups, in the scope of their object. Each is an object of the scene. */

    /* What holds for the next face. */
    text_span object, group;
    const char *material; /* the rest of the usemtl line */
    uint32_t smoothing_group;

    const char *left_out; /* the first statement that we cannot draw */
    bool has_points, has_lines;
    ARRAY(mesh_line) lines;
} obj_reader;

static photic_status set_smoothing(obj_reader *reader, text_span word, photic_error *error) {
    static const char *const none[] = {"", "off", "0", "null"};
    reader->smoothing_group = 0;
    if (span_find(word, none, COUNT_OF(none)) >= 0)
        return PHOTIC_OK;
    TRY(name_table_add(&reader->smoothing_groups, word, 0, &reader->smoothing_group, error));
    reader->smoothing_group++;
    return PHOTIC_OK;
}

static photic_status apply_statement(obj_reader *reader, const char *line, photic_error *error) {
    static const char *const invisible[] = {"vp",         "mg",       "lod",      "usemap",
                                            "maplib",     "bevel",    "c_interp", "d_interp",
                                            "shadow_obj", "trace_obj"};
    const char *at = line;
    text_span keyword = text_word(&at);
    uint32_t library;
    if (*line == '#')
        return PHOTIC_OK;
    if (span_is(keyword, "s"))
        return set_smoothing(reader, text_word(&at), error);
    if (span_is(keyword, "mtllib"))
        return name_table_add(&reader->libraries, text_name(at), 0, &library, error);
    if (span_is(keyword, "usemtl")) {
        reader->material = at;
    } else if (span_is(keyword, "g")) {
        reader->group = text_name(at);
    } else if (span_is(keyword, "o")) {
        reader->object = text_name(at);
        reader->group = (text_span){0};
    } else if (strchr("+-.0123456789\xef", line[0]) ||
               (strchr("vf", line[0]) && strchr("+-.0123456789", line[1]))) {
        /* A damaged vertex, which would shift all later numbers, or a damaged face. */
        return FAIL_EXPECTED(&reader->text, line, "a keyword such as v or f", error);
    } else if (span_is(keyword, "l")) {
        reader->has_lines = true;
    } else if (span_is(keyword, "p") && !reader->content.mesh.face_count && !reader->has_lines) {
        reader->has_points = true;
    } else if (!reader->left_out && span_find(keyword, invisible, COUNT_OF(invisible)) < 0) {
        reader->left_out = line;
    }
    return PHOTIC_OK;
}

/* Until the libraries are read, a run's material is its name's number plus 1, or 0 for none. */
static photic_status describe_run(obj_reader *reader, mesh_run *result, photic_error *error) {
    mesh_run run = {.smoothing_group = reader->smoothing_group};
    uint32_t scope, object;
    TRY(name_table_add(&reader->objects, reader->object, 0, &scope, error));
    TRY(name_table_add(&reader->parts, reader->group, scope, &run.object, error));
    if (run.object == reader->scene->object_names.count)
        TRY(mesh_add_object(reader->scene, reader->group.length ? reader->group : reader->object,
                            &object, error));
    if (reader->material) {
        TRY(name_table_add(&reader->materials, text_name(reader->material), 0, &run.material,
                           error));
        run.material++;
    }
    *result = run;
    return PHOTIC_OK;
}

static photic_status add_run(obj_reader *reader, size_t first_face, photic_error *error) {
    mesh_run run;
    TRY(describe_run(reader, &run, error));
    run.first_face = (uint32_t)first_face;
    return ARRAY_PUSH(reader->content.mesh.runs, run) ? PHOTIC_OK : FAIL_MEMORY(error);
}

static photic_status apply_statements(obj_reader *reader, photic_error *error) {
    const obj_content *content = &reader->content;
    size_t face = 0;
    for (size_t i = 0; i < content->statement_count; i++) {
        if (content->statements[i].next_face > face)
            TRY(add_run(reader, face, error));
        face = content->statements[i].next_face;
        TRY(apply_statement(reader, content->statements[i].line, error));
    }
    return face < content->mesh.face_count ? add_run(reader, face, error) : PHOTIC_OK;
}

/* Each vertex is v or v/t. */
static photic_status add_line(obj_reader *reader, const char *at, size_t positions_before,
                              mesh_line line, photic_error *error) {
    text_span word;
    for (size_t count = 0; (word = text_word(&at)).length; count++) {
        int64_t number = 0;
        const char *end = integer_scan(word.start, &number);
        uint64_t index = (uint64_t)number + (number < 0 ? positions_before : UINT64_MAX);
        if (!end || (end != at && *end != '/') || index >= reader->content.mesh.position_count)
            return FAIL_EXPECTED(&reader->text, word.start,
                                 "the number of a vertex that the file has", error);
        line.ends[0] = line.ends[1];
        line.ends[1] = (uint32_t)index;
        if (count && !ARRAY_PUSH(reader->lines, line))
            return FAIL_MEMORY(error);
    }
    return PHOTIC_OK;
}

/* A second pass over the statements, so that objects with faces are numbered first. */
static photic_status read_lines(obj_reader *reader, photic_error *error) {
    obj_content *content = &reader->content;
    reader->object = reader->group = (text_span){0};
    reader->material = NULL;
    mesh_run run;
    bool described = false;
    for (size_t i = 0, number = 0; i < content->statement_count; i++) {
        const char *at = content->statements[i].line;
        bool is_line = span_is(text_word(&at), "l");
        if (!is_line)
            TRY(apply_statement(reader, content->statements[i].line, error));
        else if (!described)
            TRY(describe_run(reader, &run, error));
        if ((described = is_line))
            TRY(add_line(reader, at, content->statements[i].next_position,
                         (mesh_line){run.object, run.material, .number = (uint32_t)number++},
                         error));
    }
    content->mesh.lines = reader->lines.items;
    content->mesh.line_count = reader->lines.count;
    reader->lines.items = NULL;
    return PHOTIC_OK;
}

static photic_status resolve_materials(obj_reader *reader, photic_error *error) {
    mesh *mesh = &reader->content.mesh;
    bool all_used = !mesh->runs.count || mesh->runs.items[0].material;
    TRY(mtl_add_materials(reader->source, &reader->libraries, &reader->materials, all_used,
                          reader->scene, error));
    /* ZBrush writes the same colours both ways, and the texture is the finer. */
    bool textured = false;
    for (size_t i = 0; i < reader->scene->materials.count; i++)
        textured |= reader->scene->materials.items[i].maps[PHOTIC_MAP_COLOR].image >= 0;
    if (!textured)
        TRY(obj_polypaint_read(&reader->content, error));
    uint32_t white = 0;
    for (size_t i = 0; i < mesh->runs.count + mesh->line_count; i++) {
        uint32_t *material = i < mesh->runs.count ? &mesh->runs.items[i].material
                                                  : &mesh->lines[i - mesh->runs.count].material;
        if (*material)
            *material = reader->materials.names.items[*material - 1].value;
        if (*material || !mesh->colors)
            continue;
        if (!white)
            TRY(mesh_add_white_material(reader->scene, -1, &white, error));
        *material = white;
    }
    return PHOTIC_OK;
}

/* A file cut before its first face looks like a point cloud, so that reading needs a sign. */
static photic_status add_points(obj_reader *reader, photic_error *error) {
    const text_file *text = &reader->text;
    if (!reader->content.mesh.position_count)
        return FAIL_LINE(text, text->end, error, "the file ends without any vertices or faces");
    if (!reader->has_points && reader->source->radius == 0)
        return FAIL_LINE(text, text->end, error,
                         "the file ends without any faces; give a radius to draw it as points");
    TRY(obj_polypaint_read(&reader->content, error));
    return mesh_add_points(&reader->content.mesh, reader->source, reader->scene, error);
}

static photic_status read_file(obj_reader *reader, model_source *source, photic_error *error) {
    TRY(text_prepare(source->path, &source->file, 0, &reader->text, error));
    text_join_continued_lines(&source->file, &reader->text);
    TRY(obj_lines_read(&reader->text, &reader->content, error));
    TRY(apply_statements(reader, error));
    if (reader->has_lines)
        TRY(read_lines(reader, error));
    mesh *mesh = &reader->content.mesh;
    if (!mesh->face_count && !mesh->line_count)
        return add_points(reader, error);
    if (reader->left_out) {
        const char *at = reader->left_out;
        text_span keyword = text_word(&at);
        notify(source->notices, "%s:%zu: '%.*s' is left out, as is all but faces and lines",
               source->path, text_line_number(&reader->text, at), SPAN_QUOTED(keyword));
    }
    TRY(resolve_materials(reader, error));
    TRY(mesh_add_lines(mesh, source, reader->scene, error));
    return mesh->face_count ? mesh_add_faces(mesh, source, reader->scene, error) : PHOTIC_OK;
}

photic_status obj_read(model_source *source, photic_scene *scene, photic_error *error) {
    obj_reader reader = {.source = source, .scene = scene};
    photic_status status = read_file(&reader, source, error);
    mesh_release(&reader.content.mesh);
    free(reader.content.statements);
    free(reader.lines.items);
    name_table_release(&reader.libraries);
    name_table_release(&reader.materials);
    name_table_release(&reader.objects);
    name_table_release(&reader.smoothing_groups);
    name_table_release(&reader.parts);
    return status;
}
