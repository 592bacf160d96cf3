/* The top level of a scene file: its settings, surroundings and lists. */
#include "load/scene_file/scene_file.h"

#include "load/common/model.h"
#include "load/scene_file/reader.h"
#include "scene/check.h"

enum {
    FORMAT_VERSION = 1
};

photic_status find_named_file(const scene_reader *reader, const node *at, char **path) {
    const char *name = "";
    TRY(node_text(at, &name));
    TRY(node_locate(at, path_find(reader->path, name, path, at->error)));
    return *path ? PHOTIC_OK : FAIL_AT(at, "cannot find the file \"%s\"", name);
}

static photic_status read_size(const node *at, photic_settings *settings) {
    double sides[2];
    TRY(node_numbers(at, sides, 2));
    node width = node_item(at, 0);
    node height = node_item(at, 1);
    TRY(node_whole_number(&width, 1, &settings->width));
    return node_whole_number(&height, 1, &settings->height);
}

static photic_status read_settings(const node *at, photic_settings *settings) {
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
    };
    TRY(node_fields(at, fields, COUNT_OF(fields)));
    node size = node_member(at, "size");
    node integrator = node_member(at, "integrator");
    node tonemap = node_member(at, "tonemap");
    int chosen[] = {(int)settings->integrator, (int)settings->tonemap};
    TRY(read_size(&size, settings));
    TRY(node_choice(&integrator, integrators, &chosen[0]));
    TRY(node_choice(&tonemap, tonemaps, &chosen[1]));
    settings->integrator = (photic_integrator)chosen[0];
    settings->tonemap = (photic_tonemap)chosen[1];
    return node_locate(at, settings_check(settings, at->error));
}

/* The file may be missing. If it is there, it counts as an input, which no output may replace. */
static photic_status list_unused_file(scene_reader *reader, const node *at) {
    const char *name = "";
    char *path;
    TRY(node_text(at, &name));
    TRY(path_find(reader->path, name, &path, at->error));
    photic_status status = path ? scene_add_input_file(reader->scene, path, at->error) : PHOTIC_OK;
    free(path);
    return status;
}

static photic_status read_sky(scene_reader *reader, const node *at) {
    double strength = 1;
    double rotation = 0;
    const field fields[] = {{"file", FIELD_OTHER, NULL},
                            {"strength", FIELD_NUMBER, &strength},
                            {"rotation", FIELD_NUMBER, &rotation}};
    TRY(node_fields(at, fields, COUNT_OF(fields)));
    TRY(node_require(at, "file"));
    node file = node_member(at, "file");
    if (reader->options->environment)
        return list_unused_file(reader, &file);
    char *path = NULL;
    TRY(find_named_file(reader, &file, &path));
    photic_status status =
        photic_scene_set_environment(reader->scene, path, strength, rotation, at->error);
    free(path);
    return node_locate(at, status);
}

typedef photic_status color_setter(photic_scene *scene, const float color[3], photic_error *error);

static photic_status read_color(scene_reader *reader, const node *at, color_setter *set) {
    if (!at->value)
        return PHOTIC_OK;
    double numbers[3];
    float color[3];
    TRY(node_triple(at, numbers));
    vec3_store_floats(vec3_from(numbers), color);
    return node_locate(at, set(reader->scene, color, at->error));
}

static photic_status read_surroundings(scene_reader *reader, const node *root) {
    node background = node_member(root, "background");
    node ambient = node_member(root, "ambient");
    TRY(json_is_object(background.value)
            ? read_sky(reader, &background)
            : read_color(reader, &background, photic_scene_set_background));
    return read_color(reader, &ambient, photic_scene_set_ambient);
}

typedef photic_status item_reader(scene_reader *reader, const node *at);

static photic_status read_list(scene_reader *reader, const node *root, const char *key,
                               item_reader *read) {
    node list = node_member(root, key);
    TRY(node_expect(&list, JSON_ARRAY, "a list in [ ]"));
    for (size_t i = 0; i < json_array_size(list.value); i++) {
        node item = node_item(&list, i);
        TRY(read(reader, &item));
    }
    return PHOTIC_OK;
}

static photic_status read_cameras(scene_reader *reader, const node *root) {
    node camera = node_member(root, "camera");
    node cameras = node_member(root, "cameras");
    if (camera.value && cameras.value)
        return FAIL_AT(root, "give \"camera\" or \"cameras\", not both");
    if (camera.value)
        return read_camera(reader, &camera);
    TRY(read_list(reader, root, "cameras", read_camera));
    if (cameras.value && reader->scene->cameras.count == 0)
        return FAIL_AT(&cameras, "the list is empty");
    return PHOTIC_OK;
}

static photic_status check_top_level(const node *root) {
    static const field fields[] = {{.key = "version"},   {.key = "camera"},     {.key = "cameras"},
                                   {.key = "render"},    {.key = "background"}, {.key = "ambient"},
                                   {.key = "materials"}, {.key = "lights"},     {.key = "objects"}};
    /* The version comes first, since a later one may have keys that this reader lacks. */
    node version = node_member(root, "version");
    uint32_t number = FORMAT_VERSION;
    TRY(node_whole_number(&version, 1, &number));
    if (number != FORMAT_VERSION)
        return FAIL_AT(&version, "this photic reads version %d, not %u", FORMAT_VERSION, number);
    TRY(node_fields(root, fields, COUNT_OF(fields)));
    return node_require(root, "objects");
}

static photic_status read_root(scene_reader *reader, const node *root) {
    photic_scene *scene = reader->scene;
    node render = node_member(root, "render");
    node materials = node_member(root, "materials");
    TRY(check_top_level(root));
    TRY(read_cameras(reader, root));
    TRY(read_settings(&render, &scene->settings));
    TRY(read_list(reader, root, "lights", read_light));
    TRY(read_surroundings(reader, root));
    TRY(read_materials(reader, &materials));
    reader->wants_model_camera = scene->cameras.count == 0;
    reader->wants_model_lights = !node_has(root, "lights");
    TRY(read_list(reader, root, "objects", read_object));
    scene->lights_given = !reader->wants_model_lights;
    /* Intrinsics are for the file's picture size, and scale with any other. */
    for (size_t i = 0; i < scene->cameras.count; i++) {
        scene->cameras.items[i].intrinsics_size[0] = scene->settings.width;
        scene->cameras.items[i].intrinsics_size[1] = scene->settings.height;
    }
    return PHOTIC_OK;
}

photic_status scene_file_read(const char *text, size_t size, const char *path,
                              const photic_load_options *options, photic_scene *scene,
                              photic_error *error) {
    node root = {.key = path, .error = error};
    TRY(json_parse(text, size, JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, path, &root.value,
                   error));
    scene_reader reader = {.path = path,
                           .options = options,
                           .scene = scene,
                           .material_indices = json_object(),
                           .model_indices = json_object()};
    photic_status status = reader.material_indices && reader.model_indices
                               ? read_root(&reader, &root)
                               : FAIL_MEMORY(error);
    for (size_t i = 0; i < reader.models.count; i++)
        photic_scene_destroy(reader.models.items[i].rest);
    free(reader.models.items);
    json_decref(reader.material_indices);
    json_decref(reader.model_indices);
    json_decref(root.value);
    return status;
}
