/* glTF's containers and URIs, and files that are broken. */
#include "support/gltf_builder.h"

static photic_status try_bytes(const void *bytes, size_t size) {
    photic_scene *scene;
    return read_model_bytes(gltf_read, "model.gltf", bytes, size, &scene);
}

static photic_status try_text(const char *text) {
    return try_bytes(text, strlen(text));
}

TEST(a_buffer_file_is_found_however_its_name_is_written) {
    static const char *const names[][2] = {{"a b\xC3\xA9.bin", "'a%20b%C3%a9.bin'"},
                                           {"100%25.bin", "'100%25.bin'"},
                                           {"Mixed.BIN", "'C:\\\\models\\\\mixed.bin'"}};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        gltf_begin();
        const char *path = scratch_write(names[i][0], (float[9]){[3] = 7, [7] = 1}, 36);
        gltf_set("buffers/0/uri", names[i][1]);
        const photic_scene *scene = gltf_load();
        assert_vec3(world_corner(scene, 0, 1), 7, 0, 0);
        assert_string_equal(photic_scene_name(scene, PHOTIC_NAME_INPUT_FILE, 0), path);
    }
}

/* The triangle (0,0,0), (2,0,0), (0,1,0) after `padding` zero bytes, on the second line. */
static const char *embedded_file(int padding, const char *last_group, const char *ending) {
    static char text[4096], zeros[1024];
    memset(zeros, 'A', sizeof zeros);
    snprintf(text, sizeof text,
             "\xEF\xBB\xBF{\"asset\": {\"version\": \"2.0\", \"extras\": 99999999999999999999},"
             "\"meshes\": [{\"primitives\": [{\"attributes\": {\"POSITION\": 0}}]}],"
             "\"accessors\": [{\"bufferView\": 0, \"componentType\": 5126, \"count\": 3,"
             "\"type\": \"VEC3\"}], \"bufferViews\": [{\"buffer\": 0, \"byteOffset\": %d,"
             "\"byteLength\": 36}], \"buffers\": [{\"byteLength\": %d, \"uri\":\r\n"
             "\"data:;base64,%.*sAAAAAAAAAAAAAAAAAAAAQAAAAAAAAAAAAAAAAAAAgD8AAAAA%s\"%s",
             padding, padding + 37, padding / 3 * 4, zeros, last_group, ending);
    return text;
}

TEST(data_uris_short_long_and_escaped) {
    static const char *const last_groups[] = {"AA==", "AA", "\\/w==", "\\nAAA="};
    for (int padding = 0; padding <= 600; padding += 600) {
        for (size_t i = 0; i < COUNT_OF(last_groups); i++) {
            const char *text = embedded_file(padding, last_groups[i], "}]}");
            photic_scene *scene;
            assert_ok(read_model_bytes(gltf_read, "model.gltf", text, strlen(text), &scene));
            assert_vec3(world_corner(scene, 0, 1), 2, 0, 0);
            assert_vec3(world_corner(scene, 0, 2), 0, 1, 0);
        }
        assert_fails(try_text(embedded_file(padding, "A*AA", "}]}")), PHOTIC_ERROR_INPUT, "base64");
        assert_fails(try_text(embedded_file(padding, "", "}]}")), PHOTIC_ERROR_INPUT, "promises");
    }
    assert_fails(try_text(embedded_file(600, "AA==", "!")), PHOTIC_ERROR_INPUT, ".gltf:2:868:");
}

TEST(what_is_left_out_takes_one_line) {
    gltf_begin();
    gltf_set("extensionsUsed", "['KHR_materials_fur', 'KHR_materials_ior', 'EXT_other']");
    gltf_set("animations", "[{}]");
    gltf_load();
    assert_string_equal(strstr(gltf_notices, "model.glb"),
                        "model.glb: left out: KHR_materials_fur, EXT_other, animations\n");
}

TEST(a_glb_cut_anywhere_is_refused) {
    gltf_begin();
    file_data file = gltf_as_glb();
    for (size_t size = 0; size < file.size; size++)
        assert_fails(try_bytes(file.bytes, size), PHOTIC_ERROR_INPUT, size < 4 ? ":1:" : "byte");
    file.bytes[14] = 1;
    assert_fails(try_bytes(file.bytes, file.size), PHOTIC_ERROR_INPUT, "byte 12: a chunk of");
    file.bytes[4] = 1;
    assert_fails(try_bytes(file.bytes, file.size), PHOTIC_ERROR_INPUT, "glTF version 1");
    assert_fails(try_text("[]"), PHOTIC_ERROR_INPUT, "not a glTF file");
}

static void begin_with_every_kind_of_entry(void) {
    gltf_begin();
    SET_BYTES(PRIMITIVE "indices", "SCALAR", 3, 0, 1, 2);
    SET_FLOATS(ATTRIBUTE "NORMAL", "VEC3", 3, 0, 0, 1, 0, 0, 1, NAN, 0, 0);
    gltf_set(PRIMITIVE "material", "0");
    gltf_set("materials/0/emissiveTexture/index", "0");
    gltf_set("textures/0", "{'source': 0, 'sampler': 0}");
    gltf_set("samplers/0", "{}");
    gltf_set("images/0/uri", "'data:image/png;base64," ONE_PIXEL_PNG_BASE64 "'");
    gltf_set("cameras/0", "{'type': 'perspective', 'perspective': {'yfov': 1}}");
    gltf_set("extensions/KHR_lights_punctual/lights/0/type", "'directional'");
    gltf_set("nodes/0/children", "[1]");
    gltf_set("nodes/1", "{'camera': 0, 'extensions': {'KHR_lights_punctual': {'light': 0}}}");
}

TEST(each_fault_is_named_with_its_place) {
    static const struct {
        const char *path, *value, *message;
    } faults[] = {
        {"asset/version", "'1.0'", "glTF version 1.0"},
        {"asset/minVersion", "'2.1'", "glTF version 2.1"},
        {"extensionsRequired", "['EXT_mesh_patches']", "requires EXT_mesh_patches"},
        {"extensionsUsed", "[3]", "extensionsUsed[0]: expected text"},
        {"scene", "1", "scenes[1], but there are only 1"},
        {"scenes/0/nodes", "[2]", "scenes[0].nodes[0]: it refers to nodes[2]"},
        {"nodes", "{}", "nodes: expected a list"},
        {"nodes/1", "3", "nodes[1]: expected an object"},
        {"nodes/1/children", "[0]", "its own ancestor"},
        {"nodes/0/children", "[1, 1]", "already a child"},
        {"nodes/0/children", "[null]", "nodes[0].children[0]: expected a whole number"},
        {"nodes/0/mesh", "-1", "nodes[0].mesh: expected a whole number"},
        {"nodes/0/mesh", "0.5", "whole number"},
        {"nodes/0/skin", "0", "skins[0], but there are only 0"},
        {"nodes/0/name", "1", "nodes[0].name: expected text"},
        {"nodes/0/matrix", "[1, 0]", "matrix: expected a list of 16 numbers"},
        {"nodes/0/scale", "[1, 1, 1e300]", "scale[2]: the value must be"},
        {"nodes/0/weights", "['1']", "weights[0]: expected a number"},
        {"nodes/1/camera", "1", "cameras[1]"},
        {"nodes/1/extensions/KHR_lights_punctual/light", "1", "light: it refers to lights[1]"},
        {"extensions/KHR_lights_punctual/lights/0/type", "'area'", "lights[0].type: "},
        {"cameras/0/perspective/yfov", "4", "cameras[0]: \"yfov\""},
        {"meshes/0/primitives", NULL, "meshes[0]: \"primitives\" is missing"},
        {PRIMITIVE "attributes", NULL, "\"attributes\" is missing"},
        {PRIMITIVE "mode", "7", "\"mode\" cannot be 7"},
        {PRIMITIVE "material", "1", "materials[1]"},
        {PRIMITIVE "indices", "0", "\"indices\" cannot be accessors[0]"},
        {ATTRIBUTE "POSITION", "3", "accessors[3], but there are only 3"},
        {ATTRIBUTE "POSITION", "2", "not a finite number"},
        {ATTRIBUTE "TEXCOORD_0", "2", "3 components"},
        {"accessors/0/count", "2", "index 2 is 2, but there are only 2 vertices"},
        {"accessors/0/count", "4", "accessors[0]: its 4 elements end at byte 48 of a view of 36"},
        {"accessors/0/count", "4294967299", "32-bit"},
        {"accessors/0/count", NULL, "\"count\" is missing"},
        {"accessors/0/byteOffset", "9007199254740992", "of a view of 36"},
        {"accessors/0/byteOffset", "1e19", "byteOffset: 1e+19 is too large"},
        {"accessors/0/componentType", "5124", "cannot be 5124"},
        {"accessors/0/type", "'VEC5'", "\"VEC5\" is not one of"},
        {"accessors/0", "{'componentType': 5126, 'type': 'VEC3', 'count': 1e9}", "without data"},
        {"accessors/0/sparse/count", "4", "replaces 4 of its 3"},
        {"accessors/0/sparse", "{'count': 1, 'indices': {'componentType': 5126}}", "unsigned"},
        {"accessors/0/sparse", "{'count': 1, 'indices': {'componentType': 5121}}", "is missing"},
        {"accessors/1/componentType", "5120", "\"indices\" must be unsigned"},
        {"accessors/2/count", "2", "\"NORMAL\" has 2 elements for 3 vertices"},
        {"bufferViews/0/byteStride", "8", "cannot have a stride of 8"},
        {"bufferViews/0/byteStride", "16", "end at byte 44"},
        {"bufferViews/0/byteOffset", "44", "bufferViews[0]: it ends at byte 80 of a buffer of 76"},
        {"bufferViews/0/buffer", NULL, "\"buffer\" is missing"},
        {"buffers/0/byteLength", "1e12", "buffers[0]: its data ends at byte 76"},
        {"buffers/0/uri", "'gone.bin'", "gone.bin: no such file"},
        {"buffers/0/uri", "'.'", "no such file"},
        {"buffers/0/uri", "'http:///a.bin'", "nothing is fetched from a network"},
        {"buffers/0/uri", "'data:abc'", "no comma"},
        {"buffers/0/uri", "'data:;base64,@0'", "not valid base64"},
        {"materials/0/alphaMode", "'CLEAR'", "materials[0].alphaMode: \"CLEAR\" is not"},
        {"materials/0/doubleSided", "1", "true or false"},
        {"materials/0/emissiveTexture/index", NULL, "\"index\" is missing"},
        {"textures/0/source", "1", "textures[0].source: it refers to images[1]"},
        {"samplers/0/wrapS", "1", "samplers[0]: \"wrapS\" cannot be 1"},
        {"images/0/uri", NULL, "images[0]: \"bufferView\" is missing"}};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        begin_with_every_kind_of_entry();
        gltf_set(faults[i].path, faults[i].value);
        assert_fails(gltf_try(), PHOTIC_ERROR_INPUT, faults[i].message);
        assert_non_null(strstr(test_error.message, "model.glb: "));
    }
}

TEST(no_damaged_byte_does_worse_than_an_input_error) {
    begin_with_every_kind_of_entry();
    gltf_load();
    file_data file = gltf_as_glb();
    for (size_t i = 0; i < file.size; i++) {
        char original = file.bytes[i];
        file.bytes[i] = '9';
        assert_in_range(try_bytes(file.bytes, file.size), PHOTIC_OK, PHOTIC_ERROR_INPUT);
        file.bytes[i] = original;
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_buffer_file_is_found_however_its_name_is_written),
        cmocka_unit_test(data_uris_short_long_and_escaped),
        cmocka_unit_test(what_is_left_out_takes_one_line),
        cmocka_unit_test(a_glb_cut_anywhere_is_refused),
        cmocka_unit_test(each_fault_is_named_with_its_place),
        cmocka_unit_test(no_damaged_byte_does_worse_than_an_input_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
