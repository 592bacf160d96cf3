#include "support/gltf_builder.h"

#include <ctype.h>
#include <endian.h>
#include <jansson.h>

char gltf_notices[2048];

static json_t *root;
static char buffer[1 << 16], glb[1 << 20];
static size_t buffer_size;
static photic_scene *last_scene;

static json_t *get_step(json_t *parent, const char *step) {
    return json_is_array(parent) ? json_array_get(parent, strtoul(step, NULL, 10))
                                 : json_object_get(parent, step);
}

static void put_step(json_t *parent, const char *step, json_t *value) {
    if (!value)
        assert_int_equal(json_object_del(parent, step), 0);
    else if (json_is_object(parent))
        json_object_set_new(parent, step, value);
    else if (get_step(parent, step))
        json_array_set_new(parent, strtoul(step, NULL, 10), value);
    else
        assert_int_equal(json_array_append_new(parent, value), 0);
}

static void put(const char *path, json_t *value) {
    char steps[256], *rest = steps;
    snprintf(steps, sizeof steps, "%s", path);
    json_t *parent = root;
    const char *step = strsep(&rest, "/");
    for (; rest; step = strsep(&rest, "/")) {
        if (!get_step(parent, step))
            put_step(parent, step, isdigit((unsigned char)*rest) ? json_array() : json_object());
        parent = get_step(parent, step);
    }
    put_step(parent, step, value);
}

void gltf_set(const char *path, const char *json) {
    json_t *value = NULL;
    if (json) {
        char text[4096];
        snprintf(text, sizeof text, "%s", json);
        for (char *quote = text; (quote = strchr(quote, '\''));)
            *quote = '"';
        value = json_loads(text, JSON_DECODE_ANY, NULL);
        assert_non_null(value);
    }
    put(path, value);
}

static json_int_t append(const char *list, json_t *entry) {
    if (!json_object_get(root, list))
        put(list, json_array());
    json_array_append_new(json_object_get(root, list), entry);
    return (json_int_t)json_array_size(json_object_get(root, list)) - 1;
}

static json_int_t add_view(const void *bytes, size_t size) {
    assert_true(buffer_size + size + 3 <= sizeof buffer);
    memcpy(buffer + buffer_size, bytes, size);
    json_t *view =
        json_pack("{sisisi}", "buffer", 0, "byteOffset", (int)buffer_size, "byteLength", (int)size);
    buffer_size += (size + 3) / 4 * 4;
    put("buffers/0/byteLength", json_integer((json_int_t)buffer_size));
    return append("bufferViews", view);
}

void gltf_set_view(const char *path, const void *bytes, size_t size) {
    put(path, json_integer(add_view(bytes, size)));
}

void gltf_set_accessor(const char *path, gltf_component component, const char *type, size_t count,
                       const void *bytes, size_t size) {
    json_t *accessor = json_pack("{sIsisssi}", "bufferView", add_view(bytes, size), "componentType",
                                 component, "type", type, "count", (int)count);
    put(path, json_integer(append("accessors", accessor)));
}

void gltf_begin(void) {
    json_decref(root);
    root = json_object();
    buffer_size = 0;
    gltf_set("asset/version", "'2.0'");
    gltf_set("scenes/0/nodes", "[0]");
    gltf_set("nodes/0/mesh", "0");
    SET_FLOATS(ATTRIBUTE "POSITION", "VEC3", 3, 0, 0, 0, 1, 0, 0, 0, 1, 0);
}

static char *put_word(char *out, size_t value) {
    uint32_t word = htole32((uint32_t)value);
    return mempcpy(out, &word, sizeof word);
}

file_data gltf_as_glb(void) {
    char *text = glb + 20;
    size_t length = json_dumpb(root, text, sizeof glb / 2, JSON_COMPACT);
    assert_in_range(length, 1, sizeof glb / 2);
    while (length % 4)
        text[length++] = ' ';
    char *binary = put_word(put_word(text + length, buffer_size), GLB_BINARY_CHUNK);
    size_t size = (size_t)((char *)mempcpy(binary, buffer, buffer_size) - glb);
    char *chunk = put_word(put_word(put_word(glb, GLB_MAGIC), 2), size);
    put_word(put_word(chunk, length), GLB_JSON_CHUNK);
    return (file_data){glb, size};
}

file_data gltf_buffer(void) {
    return (file_data){buffer, buffer_size};
}

static void record_notice(void *user, const char *message) {
    size_t length = strlen(user);
    snprintf((char *)user + length, sizeof gltf_notices - length, "%s\n", message);
}

photic_status read_model_bytes(model_reader *reader, const char *name, const void *bytes,
                               size_t size, photic_scene **scene) {
    photic_scene_destroy(last_scene);
    assert_ok(photic_scene_create(&last_scene, &test_error));
    *scene = last_scene;
    gltf_notices[0] = 0;
    model_source source = {.path = scratch_path(name),
                           .file = {calloc(size + FILE_PADDING, 1), size},
                           .notices = &(photic_notices){record_notice, gltf_notices}};
    if (!source.file.bytes)
        return PHOTIC_ERROR_SYSTEM;
    memcpy(source.file.bytes, bytes, size);
    photic_status status = reader(&source, last_scene, &test_error);
    free(source.file.bytes);
    return status;
}

photic_status gltf_try(void) {
    file_data file = gltf_as_glb();
    photic_scene *scene;
    return read_model_bytes(gltf_read, "model.glb", file.bytes, file.size, &scene);
}

const photic_scene *gltf_load(void) {
    assert_ok(gltf_try());
    return last_scene;
}

void check_vec3(vec3 actual, vec3 expected, const char *file, int line) {
    for (int axis = 0; axis < 3; axis++)
        check_near(vec3_at(actual, axis), vec3_at(expected, axis), 1e-5, file, line);
}

vec3 world_corner(const photic_scene *scene, size_t instance_index, size_t corner) {
    assert_true(instance_index < scene->instances.count);
    const instance *placed = &scene->instances.items[instance_index];
    const shape *shape = &scene->shapes.items[placed->first_shape];
    return transform_point(&placed->to_world, shape_position(shape, shape->indices[corner]));
}

const photic_material *first_material(const photic_scene *scene) {
    return &scene->materials.items[scene->shapes.items[0].material];
}
