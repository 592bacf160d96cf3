/* The JSON scene file reader. */
#include "base/file.h"
#include "studio/stage.h"
#include "support/testing.h"

#include <locale.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* The texts here use ' for ", to spare the backslashes. */
static const char *write_json(const char *name, const char *text) {
    char json[4096];
    snprintf(json, sizeof json, "%s", text);
    for (char *quote = strchr(json, '\''); quote; quote = strchr(quote, '\''))
        *quote = '"';
    return scratch_text(name, json);
}

static photic_scene *load(const char *text) {
    photic_scene *scene;
    assert_ok(photic_scene_load(write_json("s.json", text), NULL, &scene, &test_error));
    return scene;
}

static void assert_vector(vec3 actual, double x, double y, double z) {
    assert_near(vec3_length(vec3_sub(actual, (vec3){x, y, z})), 0, 1e-6);
}

static void write_picture(const char *name) {
    static const uint8_t one_pixel_tga[21] = {[2] = 2, [12] = 1, [14] = 1, [16] = 24, [20] = 255};
    scratch_write(name, one_pixel_tga, sizeof one_pixel_tga);
}

TEST(settings_cameras_and_lights_are_read) {
    photic_scene *scene = load(
        "\xEF\xBB\xBF{'objects': [], 'ambient': 0.25,\r\n"
        "'cameras': [{'eye': [1, 2, 3], 'target': [0, 0, 0], 'up': [0.1, 0.2, 0.9], 'fov_x': 30,"
        "  'aperture': 0.5, 'focus': 7}, {'eye': [0, 0, 1], 'intrinsics': [5, 6, 7, 8]},"
        "  {'height': 4}],"
        "'render': {'size': [30, 2e1], 'integrator': 'ao', 'samples': 3, 'max_depth': 2,"
        "  'seed': 4294967295, 'exposure': -1, 'ao_distance': 6, 'clamp': 9, 'tonemap': 'neutral',"
        "  'shadows': false, 'floor': true, 'transparent': true, 'denoise': true},"
        "'lights': [{'position': [1, 2, 3], 'falloff': {'scale': 5, 'offset': 6, 'max': 7},"
        "  'beam': {'direction': [1, 0, 0], 'bias': 0.5}, 'ambient': 2},"
        "  {'type': 'spot', 'direction': [0, 0, 2], 'inner': 10, 'outer': 20, 'falloff': 'none'},"
        "  {'type': 'directional', 'color': [4, 5, 6]}]}");
    photic_settings s = photic_scene_settings(scene);
    assert_true(s.width == 30 && s.height == 20 && s.integrator == PHOTIC_AO && s.samples == 3);
    assert_true(s.max_depth == 2 && s.seed == UINT32_MAX && s.exposure == -1 && s.ao_distance == 6);
    assert_true(s.clamp == 9 && s.tonemap == PHOTIC_TONEMAP_NEUTRAL);
    assert_true(!s.shadows && s.floor && s.transparent && s.denoise && scene->ambient[2] == 0.25);
    assert_vector(vec3_from(s.up), 0, 0, 1);
    photic_camera c[3];
    for (uint32_t view = 0; view < 3; view++)
        assert_ok(photic_scene_camera(scene, &s, view, &c[view], &test_error));
    assert_true(c[0].projection == PHOTIC_FOV_X && c[0].fov == 30 && c[0].eye[2] == 3);
    assert_true(c[0].aperture == 0.5 && c[0].focus == 7);
    assert_true(c[1].projection == PHOTIC_INTRINSICS && c[1].intrinsics[3] == 8);
    assert_true(c[1].intrinsics_size[0] == 30 && c[1].target[0] == 0);
    assert_true(c[2].projection == PHOTIC_ORTHOGRAPHIC && c[2].height == 4 && c[2].eye[0] > 0);
    const photic_light *l = scene->lights.items;
    assert_true(l[0].falloff == PHOTIC_FALLOFF_CUSTOM && l[0].falloff_scale == 5);
    assert_true(l[0].falloff_offset == 6 && l[0].falloff_max == 7 && l[0].ambient == 2);
    assert_true(l[0].has_beam && l[0].beam_bias == 0.5 && l[0].beam_direction[0] == 1);
    assert_true(l[1].type == PHOTIC_LIGHT_SPOT && l[1].falloff == PHOTIC_FALLOFF_NONE);
    assert_true(l[1].inner == 10 && l[1].outer == 20 && !l[1].has_beam && l[2].color[2] == 6);
    photic_scene_destroy(scene);
}

TEST(an_empty_list_of_lights_means_darkness) {
    photic_scene *scene = load("{'lights': [], 'objects': [{'type': 'sphere'}]}");
    photic_camera camera = photic_camera_defaults();
    for (int path = 0; path < 2; path++) {
        stage stage;
        scene->settings.integrator = path ? PHOTIC_PATH : PHOTIC_PHONG;
        assert_ok(stage_prepare(scene, &camera, &scene->settings, &stage, &test_error));
        assert_true(!stage.rig_count && !stage.sky && !stage.has_backdrop);
        assert_vector(vec3_add(stage.sky_color, stage.ambient), 0, 0, 0);
    }
    photic_scene_destroy(scene);
}

TEST(materials_textures_and_the_sky_are_read) {
    write_picture("wood.tga");
    photic_scene *scene = load(
        "{'objects': [], 'background': {'file': 'wood.tga', 'strength': 2, 'rotation': 90},"
        "'materials': {'a': {'diffuse': [0.1, 0.2, 0.3], 'diffuse_texture': 'wood.tga',"
        "  'alpha': 0.5, 'specular_texture': 'missing.png'},"
        "'b': {'type': 'pbr', 'specular': 0.5, 'transmission': 0.25,"
        "  'metallic_roughness_texture': 'WOOD.TGA', 'normal_texture': {'file': 'wood.tga',"
        "  'wrap': ['clamp', 'mirror'], 'scale': [2, 3], 'rotation': 90, 'offset': [4, 5]}}}}");
    assert_int_equal(scene->images.count, 1);
    const photic_material *a = &scene->materials.items[1];
    const photic_material *b = &scene->materials.items[2];
    assert_vector(vec3_from_floats(a->ambient), 0.1, 0.2, 0.3);
    assert_true(a->maps[PHOTIC_MAP_COLOR].image == 0 && a->alpha_mode == PHOTIC_BLEND);
    assert_int_equal(a->maps[PHOTIC_MAP_SPECULAR_COLOR].image, -1);
    assert_true(b->specular_weight == 0.5 && b->transmission_weight == 0.25 && b->metallic == 1);
    assert_true(b->maps[PHOTIC_MAP_METALLIC].image == 0 &&
                b->maps[PHOTIC_MAP_ROUGHNESS].image == 0);
    const photic_texture *normal = &b->maps[PHOTIC_MAP_NORMAL];
    assert_true(normal->wrap[0] == PHOTIC_CLAMP && normal->wrap[1] == PHOTIC_MIRROR);
    assert_vector(vec3_from_floats(normal->transform), 0, -3, 4);
    assert_vector(vec3_from_floats(normal->transform + 3), 2, 0, 5);
    photic_camera camera = photic_camera_defaults();
    stage stage;
    assert_ok(stage_prepare(scene, &camera, &scene->settings, &stage, &test_error));
    assert_true(stage.sky == &scene->sky && stage.sky_color.y == 2);
    assert_vector(stage.sky_axes[0], 0, 0, -1);
    photic_scene_destroy(scene);
}

TEST(objects_are_scaled_then_turned_then_moved) {
    photic_scene *scene = load(
        "{'objects': [{'type': 'sphere', 'name': '%s%n', 'transform': {'translate': [10, 0, 0],"
        "  'rotate': [90, 90, 0], 'scale': [1, 2, 3]}},"
        "{'type': 'mesh', 'vertices': [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]],"
        "  'faces': [[0, 1, 2, 3], [2, 1, 0]], 'uvs': [[0, 0], [1, 0], [1, 0.5], [0, 1]],"
        "  'normals': [[0, 0, 2], [0, 0, 2], [0, 0, 2], [0, 0, 2]],"
        "  'transform': {'matrix': [1, 2, 0, 4, 0, 1, 0, 5, 0, 0, 1, 6, 0, 0, 0, 1]}}]}");
    const instance *placed = scene->instances.items;
    assert_vector(transform_point(&placed[0].to_world, (vec3){1, 1, 1}), 12, -3, -1);
    assert_vector(transform_point(&placed[1].to_world, (vec3){0, 1, 0}), 6, 6, 6);
    assert_string_equal(photic_scene_name(scene, PHOTIC_NAME_OBJECT, 0), "%s%n");
    const shape *mesh = &scene->shapes.items[1];
    assert_true(mesh->count == 3 && shape_face(mesh, 1) == 0 && shape_face(mesh, 2) == 1);
    assert_true(mesh->indices[6] == 2 && mesh->uvs[0][5] == 0.5 && mesh->normals[2] == 1);
    photic_scene_destroy(scene);
}

TEST(a_model_named_many_times_is_stored_once) {
    write_picture("wood.tga");
    write_picture("paint.tga");
    scratch_text("m.mtl", "newmtl red\nKd 1 0 0\nmap_Kd paint.tga\n");
    scratch_text("m.obj", "mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n"
                          "o a\nf 1 2 3\no b\nusemtl red\nf 1 2 4\n");
    photic_scene *scene =
        load("{'materials': {'wood': {'diffuse_texture': 'wood.tga'}}, 'objects': ["
             "{'type': 'sphere'}, {'type': 'model', 'file': 'm.obj'},"
             "{'type': 'model', 'file': './m.obj', 'material': 'wood'},"
             "{'type': 'model', 'file': 'm.obj', 'transform': {'translate': [5, 0, 0]}}]}");
    photic_scene_info info;
    assert_ok(photic_scene_describe(scene, &info, &test_error));
    assert_true(info.triangles == 6 && info.stored_triangles == 2 && info.bounds[1][0] == 6);
    assert_true(info.objects == 4 && info.instances == 4);
    const instance *placed = scene->instances.items;
    assert_true(placed[3].object == 3 && placed[3].first_shape == 1 && placed[3].shape_count == 2);
    assert_true(placed[1].material == -1 && placed[2].material == 1);
    assert_int_equal(scene->shapes.items[1].material, 0);
    const photic_material *red = &scene->materials.items[scene->shapes.items[2].material];
    assert_true(red->color[1] == 0 && red->maps[PHOTIC_MAP_COLOR].image == 1);
    assert_int_equal(scene->input_files.count, 5);
    photic_scene_destroy(scene);
}

TEST(a_models_camera_and_lights_serve_when_the_file_has_none) {
    write_json("lit.gltf",
               "{'asset': {'version': '2.0'}, 'scenes': [{'nodes': [0, 1]}],"
               "'nodes': [{'mesh': 0}, {'camera': 0, 'translation': [0, 0, 3],"
               "  'extensions': {'KHR_lights_punctual': {'light': 0}}}],"
               "'cameras': [{'type': 'perspective', 'perspective': {'yfov': 1, 'znear': 0.1}}],"
               "'extensions': {'KHR_lights_punctual': {'lights': [{'type': 'point'}]}},"
               "'meshes': [{'primitives': [{'attributes': {'POSITION': 0}}]}],"
               "'accessors': [{'bufferView': 0, 'componentType': 5126, 'count': 3,"
               "  'type': 'VEC3'}], 'bufferViews': [{'buffer': 0, 'byteLength': 36}],"
               "'buffers': [{'uri': 'lit.bin', 'byteLength': 36}]}");
    scratch_write("lit.bin", (float[]){0, 0, 0, 1, 0, 0, 0, 1, 0}, 36);
    photic_scene *scene =
        load("{'objects': [{'type': 'model', 'file': 'lit.gltf'},"
             "{'type': 'model', 'file': 'lit.gltf', 'transform': {'scale': 2}}]}");
    assert_true(scene->cameras.count == 1 && scene->lights.count == 2 && !scene->lights_given);
    assert_vector(vec3_from(scene->cameras.items[0].eye), 0, 0, 3);
    assert_vector(vec3_from(scene->lights.items[1].position), 0, 0, 6);
    assert_near(scene->lights.items[1].color[0] / scene->lights.items[0].color[0], 4, 1e-9);
    photic_scene_destroy(scene);
    scene = load("{'lights': [], 'camera': {'eye': [0, 0, 9]},"
                 "'objects': [{'type': 'model', 'file': 'lit.gltf'}]}");
    assert_true(scene->cameras.count == 1 && scene->cameras.items[0].eye[2] == 9);
    assert_int_equal(scene->lights.count, 0);
    photic_scene_destroy(scene);
}

/* Few machines have such a locale installed, so this compiles one. */
static bool enter_comma_locale(void) {
    const char *source = scratch_text("comma.txt", "LC_NUMERIC\ndecimal_point \",\"\n"
                                                   "thousands_sep \".\"\ngrouping 3\n"
                                                   "END LC_NUMERIC\n");
    const char *command[] = {"localedef",           "--quiet", "-c", "-i", source,
                             scratch_path("comma"), NULL};
    pid_t child;
    if (posix_spawnp(&child, command[0], NULL, NULL, (char *const *)command, environ) != 0)
        return false;
    waitpid(child, NULL, 0);
    setenv("LOCPATH", scratch_path(""), 1);
    bool entered = setlocale(LC_NUMERIC, "comma") != NULL;
    unsetenv("LOCPATH");
    return entered;
}

TEST(a_comma_decimal_locale_changes_nothing) {
    scratch_text("half.obj", "v 0 0 0\nv 2.5 0 0\nv 0 0.123456789012345678901234 0\nf 1 2 3\n");
    if (!enter_comma_locale())
        skip();
    assert_string_equal(localeconv()->decimal_point, ",");
    photic_scene *scene = load("{'objects': [{'type': 'model', 'file': 'half.obj',"
                               "'transform': {'translate': [0.25, 0, 1.5e-1]}}]}");
    setlocale(LC_NUMERIC, "C");
    assert_vector(scene->bounds.high, 2.75, 0.1234568, 0.15);
    photic_scene_destroy(scene);
}

#define WITH(keys) "{'objects': [], " keys "}"
#define OBJECT(keys) "{'materials': {'gold': {}}, 'objects': [{" keys "}]}"
#define MESH(keys) OBJECT("'type': 'mesh', 'vertices': [[0, 0, 0], [1, 0, 0], [0, 1, 0]], " keys)

static const char *const BAD_FILES[][2] = {
    {"", "s.json:1:0: not valid JSON: the file ends early"},
    {"{ // note", "comments are not allowed"},
    {"{'C:\\models': 1}", "backslash in text must be doubled"},
    {"{'objects': [\n  {'type': 'sphere',}]}", "s.json:2:21: not valid JSON: expected a key"},
    {WITH("'objects': []"), "duplicate"},
    {WITH("'ambient': 1e999"), "s.json:1:"},
    {WITH("'materials': {'a': {}, 'b': {}, 'c': {}, 'd': {}, 'e': {}, 'f': {}, 'g': {}, 'h': {},"
          "'i': {}, 'j': {}, 'k': {}, 'l': {}, 'm': {}, 'n': {}, 'o': {}, 'p': {}, 'c': {}}"),
     "duplicate key \"c\""},
    {WITH("'a\\u0000b': 1"), "\\u0000 after \"a\""},
    {"{'objects': []} 1", "s.json:1:17: not valid JSON"},
    {"{'\xC3\xA9': \xC3\xA9}", "s.json:1:7: not valid JSON"},
    {WITH("'ambient': NaN"), "NaN and .5 are no numbers"},
    {"[]", "s.json: expected an object"},
    {"{}", "s.json: \"objects\" is missing"},
    {"{'objects': {}}", "s.json: objects: expected a list"},
    {"{'objects': [3]}", "objects[0]: expected an object"},
    {WITH("'version': 2, 'new': 1"), "version: this photic reads version 1, not 2"},
    {WITH("'camrea': {}"), "s.json: unknown key \"camrea\"; did you mean \"camera\"?"},
    {WITH("'camera': {}, 'cameras': []"), "not both"},
    {WITH("'cameras': []"), "cameras: the list is empty"},
    {WITH("'camera': {'eye': [1, 1, 1], 'target': [1, 1, 1]}"), "camera: eye and target are"},
    {WITH("'camera': {'eye': [0, 1, 0], 'target': [0, 0, 0]}"), "camera: up lies along"},
    {WITH("'camera': {'up': [0, 0, 0]}"), "camera: up must not be 0,0,0"},
    {WITH("'cameras': [{}, {'fov': 180}]"), "cameras[1]: fov must be above 0 and below 180"},
    {WITH("'camera': {'fov': 9, 'height': 2}"), "give \"fov\" or \"height\", not both"},
    {WITH("'camera': {'intrinsics': [0, 1, 1, 1]}"), "fx must be above 0"},
    {WITH("'camera': {'eye': [1, 2]}"), "camera.eye: expected a list of 3 numbers"},
    {WITH("'camera': {'eye': [1, '2', 3]}"), "camera.eye[1]: expected a number, found text"},
    {WITH("'render': {'size': [0, 5]}"), "render.size[0]: expected a whole number, 1 or more"},
    {WITH("'render': {'size': [5, 65537]}"), "the height must be from 1 to 65536"},
    {WITH("'render': {'samples': 1.5}"), "render.samples: expected a whole number"},
    {WITH("'render': {'samples': 2e6}"), "samples must be from 1 to 1048576"},
    {WITH("'render': {'max_depth': 1025}"), "max_depth must be from 1 to 1024"},
    {WITH("'render': {'seed': 1e10}"), "render.seed: 10000000000 is too large"},
    {WITH("'render': {'depth': 1}"), "did you mean \"max_depth\"?"},
    {WITH("'render': {'shadows': 1}"), "render.shadows: expected true or false"},
    {WITH("'render': {'integrator': 'pth'}"), "phong, ao, path; did you mean \"path\"?"},
    {WITH("'background': [0, -1, 0]"), "background must be 0 or more"},
    {WITH("'background': {'file': 'no.hdr'}"), "background.file: cannot find the file \"no.hdr\""},
    {WITH("'materials': {'m': {'Diffuse': 1}}"), "materials.m: unknown key \"Diffuse\"; did you "
                                                 "mean \"diffuse\"?"},
    {WITH("'materials': {'m': {'metallic': 1}}"), "\"type\": \"pbr\""},
    {WITH("'materials': {'m': {'type': 'pbr', 'roughness': 2}}"), "materials.m: roughness must"},
    {WITH("'materials': {'m': {'ior': 0}}"), "materials.m: ior must"},
    {WITH("'materials': {'m': {'emission': 1e39}}"), "materials.m.emission: "},
    {WITH("'materials': {'m': {'diffuse_texture': {}}}"), "\"file\" is missing"},
    {WITH("'lights': [{'outer': 5}]"), "lights[0]: unknown key \"outer\""},
    {WITH("'lights': [{'type': 'spot', 'inner': 9, 'outer': 5}]"), "lights[0]: inner must"},
    {WITH("'lights': [{'type': 'directional', 'direction': [0, 0, 0]}]"), "direction must not"},
    {OBJECT(""), "objects[0]: \"type\" is missing"},
    {OBJECT("'type': 'sphere', 'centre': 1"), "did you mean \"center\"?"},
    {OBJECT("'type': 'sphere', 'radius': 0"), "objects[0].radius: the value must be above 0"},
    {OBJECT("'type': 'sphere', 'material': 'glod'"), "unknown material \"glod\"; did you mean"},
    {OBJECT("'type': 'sphere', 'transform': {'scale': [1, 0, 1]}"), "no inverse"},
    {OBJECT("'type': 'sphere', 'radius': 1e20, 'transform': {'scale': 1e20}"), "transformed"},
    {OBJECT("'type': 'sphere', 'transform': {'matrix': [1,0,0,0, 0,1,0,0, 0,0,1,0, 5,0,0,1]}"),
     "transform.matrix: a matrix is given by rows"},
    {OBJECT("'type': 'model', 'file': 'no.obj'"), "objects[0].file: cannot find the file"},
    {OBJECT("'type': 'model', 'file': 's.json'"), "is a scene file"},
    {MESH("'faces': [[0, 1, 3]]"), "objects[0].faces[0][2]: vertex 3 is out of range"},
    {MESH("'faces': [[0, 1, -1]]"), "faces[0][2]: expected a whole number"},
    {MESH("'faces': [[0, 1]]"), "faces[0]: a face needs at least 3 corners"},
    {MESH("'faces': []"), "at least one face"},
    {MESH("'faces': [[0, 1, 2]], 'uvs': [[0, 0]]"), "uvs: there are 1 entries for 3 vertices"},
};

TEST(bad_files_are_refused_with_their_place) {
    for (size_t i = 0; i < COUNT_OF(BAD_FILES); i++) {
        photic_scene *scene;
        const char *path = write_json("s.json", BAD_FILES[i][0]);
        assert_fails(photic_scene_load(path, NULL, &scene, &test_error), PHOTIC_ERROR_INPUT,
                     BAD_FILES[i][1]);
        assert_null(scene);
        assert_non_null(strstr(test_error.message, path));
        assert_int_equal(photic_scene_load(path, NULL, &scene, NULL), PHOTIC_ERROR_INPUT);
    }
}

TEST(every_built_in_scene_is_the_file_of_its_name) {
    photic_scene *scenes[2];
    for (size_t i = 0; photic_builtin_name(i); i++) {
        char path[4096];
        snprintf(path, sizeof path, PHOTIC_SOURCE_DIR "/scenes/%s.json", photic_builtin_name(i));
        assert_ok(photic_scene_load(path, NULL, &scenes[0], &test_error));
        assert_ok(photic_scene_load_builtin(photic_builtin_name(i), NULL, &scenes[1], &test_error));
        assert_memory_equal(&scenes[0]->bounds, &scenes[1]->bounds, sizeof(box3));
        assert_int_equal(scenes[0]->settings.integrator, scenes[1]->settings.integrator);
        photic_scene_destroy(scenes[0]);
        photic_scene_destroy(scenes[1]);
    }
    assert_string_equal(photic_builtin_name(0), "cornell");
    assert_fails(photic_scene_load_builtin("teapot", NULL, &scenes[0], &test_error),
                 PHOTIC_ERROR_INPUT, "teapot");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(settings_cameras_and_lights_are_read),
        cmocka_unit_test(an_empty_list_of_lights_means_darkness),
        cmocka_unit_test(materials_textures_and_the_sky_are_read),
        cmocka_unit_test(objects_are_scaled_then_turned_then_moved),
        cmocka_unit_test(a_model_named_many_times_is_stored_once),
        cmocka_unit_test(a_models_camera_and_lights_serve_when_the_file_has_none),
        cmocka_unit_test(a_comma_decimal_locale_changes_nothing),
        cmocka_unit_test(bad_files_are_refused_with_their_place),
        cmocka_unit_test(every_built_in_scene_is_the_file_of_its_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
