/* The top level of a scene file: its settings, surroundings and lists. */
#include "load/scene_file/scene_file.h"

#include "load/common/folder_cache.h"
#include "load/scene_file/reader.h"
#include "scene/check.h"

enum {
    FORMAT_VERSION = 1
};

static void read_size(json_item at, photic_settings *settings) {
    item_numbers(at, NULL, 2, (double[2]){0});
    settings->width = (uint32_t)item_whole(item_at(at, 0), NULL, 1, UINT32_MAX, settings->width);
    settings->height = (uint32_t)item_whole(item_at(at, 1), NULL, 1, UINT32_MAX, settings->height);
}

photic_status parse_settings(json_item at, photic_settings *settings) {
    static const char *const integrators[] = {"phong", "ao", "path", NULL};
    static const char *const tonemaps[] = {"none", "srgb", "neutral", NULL};
    const field fields[] = {
        {"size", FIELD_OTHER, NULL},
        {"integrator", FIELD_OTHER, NULL},
        {"tonemap", FIELD_OTHER, NULL},
        {"samples", FIELD_COUNT, &settings->samples},
        {"max_depth", FIELD_COUNT, &settings->max_depth},
        {"seed", FIELD_WHOLE, &settings->seed},
        {"exposure", FIELD_NUMBER, &settings->exposure},
        {"ao_distance", FIELD_LENGTH, &settings->ao_distance},
        {"clamp", FIELD_NUMBER, &settings->clamp},
        {"up", FIELD_VECTOR, settings->up},
        {"shadows", FIELD_BOOL, &settings->shadows},
        {"transparent", FIELD_BOOL, &settings->transparent},
        {"floor", FIELD_BOOL, &settings->floor},
        {"denoise", FIELD_BOOL, &settings->denoise},
        {"edges", FIELD_BOOL, &settings->edges},
    };
    TRY(item_fields(at, fields, COUNT_OF(fields)));
    read_size(item_member(at, "size"), settings);
    if (item_has(at, "integrator"))
        settings->integrator = (photic_integrator)item_choice(at, "integrator", integrators);
    if (item_has(at, "tonemap"))
        settings->tonemap = (photic_tonemap)item_choice(at, "tonemap", tonemaps);
    return item_locate(at, settings_check(settings, at.document->error));
}

/* The file may be missing. If it is there, it counts as an input, which no output may replace. */
static photic_status list_unused_file(scene_reader *reader, json_item at) {
    const char *name = item_string(at, NULL, "");
    char *path;
    TRY(path_find(&reader->source, reader->source.path, name, &path, at.document->error));
    photic_status status =
        path ? scene_add_input_file(reader->scene, path, at.document->error) : PHOTIC_OK;
    free(path);
    return status;
}

static photic_status read_sky(scene_reader *reader, json_item at) {
    double strength = 1;
    double rotation = 0;
    const field fields[] = {{"file", FIELD_OTHER, NULL},
                            {"strength", FIELD_NUMBER, &strength},
                            {"rotation", FIELD_NUMBER, &rotation}};
    TRY(item_fields(at, fields, COUNT_OF(fields)));
    item_require(at, "file");
    json_item file = item_member(at, "file");
    if (reader->options->environment)
        return list_unused_file(reader, file);
    char *path = NULL;
    TRY(find_named_file(reader, file, &path));
    photic_status status =
        photic_scene_set_environment(reader->scene, path, strength, rotation, at.document->error);
    free(path);
    return item_locate(at, status);
}

typedef photic_status color_setter(photic_scene *scene, const float color[3], photic_error *error);

static photic_status read_color(scene_reader *reader, json_item at, color_setter *set) {
    if (!at.json)
        return PHOTIC_OK;
    double numbers[3] = {0};
    float color[3];
    item_spread(at, NULL, 3, numbers);
    vec3_store_floats(vec3_from(numbers), color);
    return item_locate(at, set(reader->scene, color, at.document->error));
}

static photic_status read_surroundings(scene_reader *reader, json_item root) {
    json_item background = item_member(root, "background");
    json_item ambient = item_member(root, "ambient");
    TRY(json_is(background.json, TYPE_OBJECT)
            ? read_sky(reader, background)
            : read_color(reader, background, photic_scene_set_background));
    photic_settings *settings = &reader->scene->settings;
    json_item backdrop = item_member(root, "backdrop");
    settings->has_backdrop = backdrop.json != NULL;
    item_spread(backdrop, NULL, 3, settings->backdrop);
    TRY(item_locate(backdrop, settings_check(settings, root.document->error)));
    return read_color(reader, ambient, photic_scene_set_ambient);
}

typedef photic_status item_reader(scene_reader *reader, json_item at);

static photic_status read_list(scene_reader *reader, json_item root, const char *key,
                               item_reader *read) {
    json_item list = item_member(root, key);
    for (size_t i = 0; i < item_count(list, NULL); i++)
        TRY(read(reader, item_at(list, i)));
    return root.document->status;
}

static photic_status check_top_level(json_item root) {
    static const field fields[] = {{.key = "version"}, {.key = "camera"},     {.key = "cameras"},
                                   {.key = "render"},  {.key = "background"}, {.key = "backdrop"},
                                   {.key = "ambient"}, {.key = "materials"},  {.key = "lights"},
                                   {.key = "objects"}};
    /* The version comes first, since a later one may have keys that this reader lacks. */
    json_item version = item_member(root, "version");
    uint32_t number = (uint32_t)item_whole(version, NULL, 1, UINT32_MAX, FORMAT_VERSION);
    if (number != FORMAT_VERSION)
        return ITEM_FAIL(version, "this photic reads version %d, not %u", FORMAT_VERSION, number);
    TRY(item_fields(root, fields, COUNT_OF(fields)));
    item_require(root, "objects");
    return root.document->status;
}

static photic_status read_root(scene_reader *reader, json_item root) {
    photic_scene *scene = reader->scene;

    TRY(check_top_level(root));
    TRY(parse_settings(item_member(root, "render"), &scene->settings));
    TRY(read_list(reader, root, "lights", read_light));
    TRY(read_surroundings(reader, root));
    TRY(read_materials(reader, item_member(root, "materials")));
    reader->wants_model_camera = !item_has(root, "camera") && !item_has(root, "cameras");
    reader->wants_model_lights = !item_has(root, "lights");
    TRY(read_list(reader, root, "objects", read_object));
    scene->lights_given = !reader->wants_model_lights;
    /* Last, since a posed camera is aimed by the bounds. */
    return read_cameras(reader, root);
}

photic_status scene_file_read(const char *text, size_t size, const char *path,
                              const photic_load_options *options, photic_scene *scene,
                              photic_error *error) {
    json_document document = {.path = path, .error = error};
    TRY(json_document_parse(&document, text, size));
    folder_cache folders = {0};
    scene_reader reader = {.source = {.path = path,
                                      .notices = &options->notices,
                                      .trusted = true,
                                      .folders = &folders},
                           .options = options,
                           .scene = scene};
    photic_status status = read_root(&reader, json_root(&document));
    for (size_t i = 0; i < reader.models.count; i++)
        photic_scene_destroy(reader.models.items[i].rest);
    free(reader.models.items);
    folder_cache_release(&folders);
    for (size_t i = 0; i < reader.model_indices.names.count; i++)
        free((char *)reader.model_indices.names.items[i].name.start);
    name_table_release(&reader.model_indices);
    name_table_release(&reader.material_indices);
    return json_document_close(&document, status);
}
