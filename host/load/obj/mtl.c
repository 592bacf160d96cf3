/* Finds an OBJ file's material libraries, and adds the materials that its faces use. */
#include "load/obj/mtl.h"

#include "load/common/textures.h"
#include "load/obj/obj.h"

typedef struct library {
    char *path;
    file_data file;
} library;

typedef struct mtl_reader {
    const model_source *source;
    photic_scene *scene;
    ARRAY(library) libraries;
    text_span missing_library;
    mtl_definitions definitions;
    texture_set textures;
    image_use *images;
    bool all_used;
} mtl_reader;

/* Takes over `path`. */
static photic_status read_library(mtl_reader *reader, char *path, photic_error *error) {
    if (!ARRAY_PUSH(reader->libraries, (library){.path = path})) {
        free(path);
        return FAIL_MEMORY(error);
    }
    file_data *file = &reader->libraries.items[reader->libraries.count - 1].file;
    TRY(scene_add_input_file(reader->scene, path, error));
    TRY(file_read(path, file, error));
    return mtl_parse(path, file, &reader->definitions, error);
}

static photic_status try_library(mtl_reader *reader, text_span name, const char *suffix,
                                 bool *found, photic_error *error) {
    char *full_name = memory_allocate(name.length + strlen(suffix) + 1, 1), *path;
    if (!full_name)
        return FAIL_MEMORY(error);
    memcpy(full_name, name.start, name.length);
    memcpy(full_name + name.length, suffix, strlen(suffix) + 1);
    photic_status status = path_find(reader->source, reader->source->path, full_name, &path, error);
    free(full_name);
    TRY(status);
    *found = path != NULL;
    return path ? read_library(reader, path, error) : PHOTIC_OK;
}

/* The first name in a list, which ends after ".mtl" because names may hold blanks. */
static text_span first_name(text_span list) {
    for (size_t end = 4; end < list.length; end++) {
        size_t quote = list.start[end] == '"';
        if (span_is((text_span){list.start + end - 4, 4}, ".mtl") &&
            is_space(list.start[end + quote]))
            return (text_span){list.start, end + quote};
    }
    return list;
}

static photic_status read_list(mtl_reader *reader, text_span list, photic_error *error) {
    while (list.length) {
        text_span quoted = first_name(list), name = span_unquoted(quoted);
        bool found;
        TRY(try_library(reader, name, "", &found, error));
        if (!found)
            TRY(try_library(reader, name, ".mtl", &found, error));
        if (!found && !reader->missing_library.length)
            reader->missing_library = name;
        const char *end = span_end(list);
        list.start = MIN(text_skip_blanks(span_end(quoted)), end);
        list.length = (size_t)(end - list.start);
    }
    return PHOTIC_OK;
}

/* People rename model.obj and model.mtl together, and leave the mtllib line as it was. */
static photic_status read_namesake(mtl_reader *reader, photic_error *error) {
    const char *path = reader->source->path;
    const char *name = path + path_folder_length(path), *dot = strrchr(name, '.');
    bool found;
    return try_library(reader, (text_span){name, dot ? (size_t)(dot - name) : strlen(name)}, ".mtl",
                       &found, error);
}

static bool spans_alike(text_span a, text_span b) {
    size_t same = 0;
    while (same < MIN(a.length, b.length) &&
           ascii_lower(a.start[same]) == ascii_lower(b.start[same]))
        same++;
    return same == a.length && same == b.length;
}

/* Sets each name's value to its first definition's number plus 1. Returns the first name that has
 * none, apart from those that exporters write to mean no material. */
static const table_name *match_names(const mtl_definitions *definitions, name_table *used) {
    static const char *const nothing[] = {"", "(null)", "None", "default", "off"};
    for (size_t i = definitions->count; i > 0; i--) {
        int64_t number = name_table_find(used, definitions->items[i - 1].name, 0);
        if (number >= 0)
            used->names.items[number].value = (uint32_t)i;
    }
    const table_name *undefined = NULL;
    for (size_t i = 0; i < used->names.count; i++) {
        table_name *entry = &used->names.items[i];
        for (size_t other = 0; !entry->value && other < definitions->count; other++)
            if (spans_alike(entry->name, definitions->items[other].name))
                entry->value = (uint32_t)other + 1;
        if (!entry->value && !undefined && span_find(entry->name, nothing, COUNT_OF(nothing)) < 0)
            undefined = entry;
    }
    return undefined;
}

/* A map is sought from its library's folder, and then from the model's. */
static photic_status request_texture(mtl_reader *reader, const char *library_path, const char *name,
                                     int32_t *ticket, photic_error *error) {
    char *path;
    TRY(path_find_picture(reader->source, library_path, name, &path, error));
    const char *referrer = path ? library_path : reader->source->path;
    free(path);
    return textures_request_file(&reader->textures, reader->source, referrer, name, ticket, error);
}

static photic_status request_textures(mtl_reader *reader, mtl_definition *definition,
                                      photic_error *error) {
    for (mtl_map *map = definition->maps; map < definition->maps + MTL_MAPS; map++) {
        map->image = -1;
        if (!map->file.length)
            continue;
        char *name = span_duplicate(map->file);
        if (!name)
            return FAIL_MEMORY(error);
        photic_status status = request_texture(reader, definition->path, name, &map->image, error);
        free(name);
        TRY(status);
        textures_note_use(&reader->textures, map->image,
                          map - definition->maps <= MTL_MAP_KE ? PHOTIC_MAP_COLOR
                                                               : PHOTIC_MAP_NORMAL);
    }
    return PHOTIC_OK;
}

static photic_status add_material(mtl_reader *reader, table_name *entry, photic_error *error) {
    mtl_definition definition = reader->definitions.items[entry->value - 1];
    for (mtl_map *map = definition.maps; map < definition.maps + MTL_MAPS; map++)
        if (map->image >= 0)
            map->image = reader->textures.items[map->image].image;
    photic_material material;
    TRY(mtl_make_material(&definition, reader->images, reader->scene, &material, error));
    char *name = span_duplicate(definition.name);
    if (!name)
        return FAIL_MEMORY(error);
    photic_status status = scene_add_material(reader->scene, &material, name, &entry->value, error);
    free(name);
    return status;
}

static photic_status add_materials(mtl_reader *reader, name_table *used, photic_error *error) {
    const model_source *source = reader->source;
    table_name *names = used->names.items;
    for (size_t i = 0; i < used->names.count; i++)
        if (names[i].value)
            TRY(request_textures(reader, &reader->definitions.items[names[i].value - 1], error));
    TRY(textures_load(&reader->textures, source, reader->scene, error));
    reader->images = memory_allocate_zeroed(reader->scene->images.count, sizeof *reader->images);
    if (!reader->images)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < reader->textures.count; i++)
        if (reader->textures.items[i].image >= 0)
            reader->images[reader->textures.items[i].image].path = reader->textures.items[i].path;
    for (size_t i = 0; i < used->names.count; i++)
        if (names[i].value)
            TRY(add_material(reader, &names[i], error));
    return PHOTIC_OK;
}

/* Nobody means a whole model to be invisible, so its exporter wrote d for transparency. */
static void show_invisible_model(mtl_reader *reader, const name_table *used) {
    const table_name *names = used->names.items;
    for (size_t i = 0; i < used->names.count; i++)
        if (!names[i].value || !mtl_is_invisible(&reader->definitions.items[names[i].value - 1]))
            return;
    for (size_t i = 0; i < used->names.count; i++)
        reader->definitions.items[names[i].value - 1].given &= ~(1U << MTL_D | 1U << MTL_TR);
}

static photic_status read_all(mtl_reader *reader, const name_table *libraries, name_table *used,
                              photic_error *error) {
    const model_source *source = reader->source;
    for (size_t i = 0; i < libraries->names.count; i++)
        TRY(read_list(reader, libraries->names.items[i].name, error));
    if (!reader->libraries.count && used->names.count)
        TRY(read_namesake(reader, error));
    const table_name *undefined = match_names(&reader->definitions, used);
    if (reader->missing_library.length)
        notify(source->notices, "%s: the material library '%.*s' is missing%s" ALLOW_HINT,
               source->path, SPAN_QUOTED(reader->missing_library),
               undefined ? ", so the default material is used" : "");
    else if (undefined)
        notify(source->notices,
               "%s: no library defines the material '%.*s', so the default is used", source->path,
               SPAN_QUOTED(undefined->name));
    if (reader->all_used && reader->definitions.items)
        show_invisible_model(reader, used);
    return add_materials(reader, used, error);
}

photic_status mtl_add_materials(const model_source *source, const name_table *libraries,
                                name_table *used, bool all_used, photic_scene *scene,
                                photic_error *error) {
    mtl_reader reader = {.source = source, .scene = scene, .all_used = all_used};
    photic_status status = read_all(&reader, libraries, used, error);
    for (size_t i = 0; i < reader.libraries.count; i++) {
        free(reader.libraries.items[i].path);
        free(reader.libraries.items[i].file.bytes);
    }
    free(reader.libraries.items);
    free(reader.definitions.items);
    textures_release(&reader.textures);
    free(reader.images);
    return status;
}
