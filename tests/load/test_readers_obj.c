/* OBJ and MTL files. */
#include "support/models.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define SQUARE "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"
#define IMAGES PHOTIC_SOURCE_DIR "/tests/fuzz/companions/"

TEST(every_spelling_gives_the_same_square) {
    static const char *const spellings[] = {
        SQUARE "f 1 2 3 4",
        "v 0 0 0\rv 1 0 0\rv 1 1 0\rv 0 1 0\rf 1 2 3 4\r",
        "v 0 0 0\r\r\nv 1 0 0\r\n\r\nv 1 1 0\nv 0 1 0\rf 1 2 \\ \r\n3\\\r\n 4\r\n\x1a",
        "# C:\\models\\\nv 0 0 0 # origin\n  v 1 0 0#x\n\tv 1 1 0 1.0\nv 0 1 0\nf 1 2 3 4 # face",
        "v -0 .0 0.\nV 10E-1 0 0\nv 1,0 +1.d0 0\nv 0 \\\n 1 0\nF +1 02 3 4\n",
        "f 1 2 3\n" SQUARE "f -4/ -2/ -1/\n",
        SQUARE "vt 0.5\nf 1/0/0 2/1/ 3// 4/1\n",
        SQUARE "vn nan nan nan\ns 0\ng\no\nusemtl (null)\nvp 1\nf 1//1 2//1 3//-1 4//1\n"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        assert_ok(load_model("square.obj", spellings[i]));
        double area, volume;
        measure_test_model(&area, &volume);
        assert_near(area, 1, 0);
        assert_vec3(test_model->bounds.high, 1, 1, 0, 0);
        assert_int_equal(test_shape(0)->material, 0);
        assert_string_equal(test_notices, "");
    }
}

TEST(faults_are_named_with_their_line) {
    static const char *const faults[][2] = {
        {SQUARE "f 1 2 5\n",
         "bad.obj:5: expected the number of a vertex that the file has, found '5'"},
        {SQUARE "f 1 \\\n2 0\n", "bad.obj:6: expected the number of a vertex"},
        {"v 0 0 0\nf -1 -2 -1\n" SQUARE, "bad.obj:2: expected the number of a vertex"},
        {SQUARE "f 1 2 99999999999999999999999\n", ":5: expected the number of a vertex"},
        {SQUARE "vt 0 0\nf 1/1 2/2 3/1\n", ":6: expected the number of a texture coordinate"},
        {SQUARE "f 1//1 2//1 3//1\n", ":5: expected the number of a normal"},
        {SQUARE "f 1 2 3x\n", ":5: expected a corner"},
        {"v 0 0\n" SQUARE "f 1 2 3\n", ":1: expected a finite coordinate, but the line ends"},
        {"\r\nv 0 nan 0\r\n", ":2: expected a finite coordinate, found 'nan'"},
        {"v 0 0 0 v 1 0 0\n", ":1: expected a number or the end of the line"},
        {"v 0 1e999 0\n", "found '1e999'"},
        {"v1 0 0\n" SQUARE "f 1 2 3\n", ":1: expected a keyword"},
        {SQUARE "f 1 2 3\nf 1 3", ":6: expected the rest of a face, but the file ends"},
        {SQUARE "vn 0 0 1\nf 1//1 2//1 3/", ":6: expected the rest of a face"},
        {SQUARE, ":4: the file ends without any faces"},
        {SQUARE "f 1 2\n", "has no faces with three corners"}};
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        assert_fails(load_model("bad.obj", faults[i][0]), PHOTIC_ERROR_INPUT, faults[i][1]);
    assert_fails(load_model_file(scratch_write("bad.obj", "v 0\0\0 0\n", 8), 0), PHOTIC_ERROR_INPUT,
                 "byte 3 is zero");
}

TEST(what_is_left_out_gets_one_notice) {
    static const char *const cases[][2] = {
        {SQUARE "f 1 2\nf 1 2 3\nf 4\n", "fewer than three corners are left out (2 of 3)"},
        {SQUARE "f 1 2 3\ncurv 0 1 1 2\nend\n", ":6: 'curv' is left out"},
        {"mtllib gone.mtl\n" SQUARE "usemtl a\nf 1 2 3\nusemtl b\nf 1 2 3\n",
         "'gone.mtl' is missing"},
        {SQUARE "usemtl a\nf 1 2 3\nusemtl b\nf 1 2 3\n", "material 'a'"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_ok(load_model("partial.obj", cases[i][0]));
        assert_one_notice(cases[i][1]);
    }
}

TEST(vertices_alone_are_points_on_request) {
    assert_ok(load_model_file(scratch_text("points.obj", SQUARE), 0.25));
    assert_int_equal(test_shape(0)->count, 4);
    assert_near(test_shape(0)->radii[3], 0.25, 0);
    assert_ok(load_model("points.obj", SQUARE "p 1 2 3 4\n"));
    assert_int_equal(test_shape(0)->kind, SHAPE_SPHERES);
}

TEST(groups_become_objects_that_keep_their_face_numbers) {
    scratch_text("two paints.mtl", "newmtl Material #25\nKd 1 0 0\nnewmtl unused\n");
    scratch_text("blue.mtl", "\xef\xbb\xbfnewmtl BLUE # the sky's\r\nKd 0 0 1");
    assert_ok(load_model("parts.obj", "mtllib TWO PAINTS.mtl \"blue.mtl\"\n" SQUARE
                                      "o table\ng empty\ng leg\nusemtl Material #25\nf 1 2 3 4\n"
                                      "g top\nf 1 2 3\n"
                                      "g leg\nusemtl blue\nf 1 2 3\nusemtl Material #25\nf 2 3 4\n"
                                      "o chair\ng leg\nf 1 2 3\n"));
    assert_string_equal(test_notices, "");
    assert_int_equal(test_model->instances.count, 3);
    assert_string_equal(test_model->object_names.items[1], "top");
    assert_int_equal(test_model->instances.items[0].shape_count, 2);
    assert_int_equal(test_model->instances.items[2].object, 2);
    assert_int_equal(test_model->materials.count, 3);
    assert_int_equal(test_model->input_files.count, 3);
    assert_floats(test_material(0)->color, 1, 0, 0);
    assert_floats(test_material(1)->color, 0, 0, 1);
    assert_int_equal(shape_face(test_shape(0), 1), 0);
    assert_int_equal(shape_face(test_shape(0), 2), 3);
    assert_int_equal(shape_face(test_shape(3), 0), 4);
}

TEST(corners_keep_their_own_attributes) {
    assert_ok(load_model("seam.obj",
                         "v 0 0 0 1 0.5 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 0.25 0.75\n"
                         "vn 0 0 2\nf 1/1/1 2/1/1 3/1/1\nf 1/1/1 3/2/1 4/2\n"));
    const shape *shape = test_shape(0);
    assert_int_equal(shape->vertex_count, 5);
    assert_near(shape->uvs[0][2 * shape->indices[2] + 1], 0, 0);
    assert_near(shape->uvs[0][2 * shape->indices[4] + 1], 0.75, 0);
    assert_floats(shape->normals + 3 * shape->indices[4], 0, 0, 1);
    assert_floats(shape->normals + 3 * shape->indices[5], 0, 0, 0);
    assert_vec3(vertex_srgb(shape, shape->indices[3]), 255, 127.5, 0, 0.01);
    assert_vec3(vertex_srgb(shape, shape->indices[5]), 255, 255, 255, 0.01);
    assert_floats(test_material(0)->color, 1, 1, 1);
}

TEST(smoothing_groups_share_normals_and_nothing_else_does) {
#define ROOF SQUARE "v 1 0 -5\nv 1 1 -5\n"
    assert_ok(load_model("roof.obj", ROOF "s 1\nf 1 2 3 4\ng other\nf 2 5 6\nf 2 6 3\n"));
    assert_floats(test_shape(0)->normals + 3 * test_shape(0)->indices[1], M_SQRT1_2, 0, M_SQRT1_2);
    assert_floats(test_shape(1)->normals + 3 * test_shape(1)->indices[1], 1, 0, 0);
    assert_ok(load_model("roof.obj", ROOF "s 1\nf 1 2 3 4\ns 2\nf 2 5 6 3\n"));
    assert_floats(test_shape(0)->normals + 3 * test_shape(0)->indices[1], 0, 0, 1);
    assert_ok(load_model("roof.obj", ROOF "f 1 2 3 4\ns 1\ns off\nf 2 5 6 3\n"));
    assert_null(test_shape(0)->normals);
}

static photic_status load_material(const char *keys) {
    char text[1024];
    snprintf(text, sizeof text, "newmtl m\n%s\n", keys);
    scratch_text("keys.mtl", text);
    return load_model("keys.obj", "mtllib keys.mtl\nusemtl m\n" SQUARE "f 1 2 3\n");
}

static const photic_material *material_of(const char *keys) {
    assert_ok(load_material(keys));
    return test_material(0);
}

TEST(exporters_constants_do_not_spoil_the_colour) {
    const photic_material *m =
        material_of("Ns 250\nKa 1 1 1\nKd 0.8 0.1 0\nKs 0.5\nKe 0 0 2\nNi 1.45\nd 1\nillum 2");
    assert_floats(m->ambient, 0.8, 0.1, 0);
    assert_floats(m->specular, 0.5, 0.5, 0.5);
    assert_floats(m->emission, 0, 0, 2);
    assert_near(m->shininess, 250, 0);
    assert_floats(m->reflection, 0, 0, 0);
    assert_floats(material_of("Ka 0 0 0\nKd 0 1 0")->ambient, 0, 1, 0);
    assert_floats(material_of("Ka 0.1 0.2 0\nKd 0 1 0")->ambient, 0.1, 0.2, 0);
    assert_floats(material_of("Ks 0.5 0.5 0.5\nNs 0")->specular, 0, 0, 0);
    assert_floats(material_of("Ks 0.5 0.5 0.5\nillum 1")->specular, 0, 0, 0);
    m = material_of("illum 4\nKd 0 0 0\nKs 0.5 0.5 0.5\nTf 1 1 1\nNi 1");
    assert_floats(m->transmission, 0, 0, 0);
    assert_floats(m->reflection, 0, 0, 0);
    assert_fails(load_material("Kd 0.8 0.1"), PHOTIC_ERROR_INPUT, "keys.mtl:2: expected a colour");
}

TEST(opacity_comes_from_d_before_tr) {
    static const struct {
        const char *keys;
        double alpha;
    } cases[] = {
        {"d 0.25", 0.25}, {"Tr 0.25", 0.75}, {"Tr 1\nd 1", 1}, {"d 0.25\nTr 0.25", 0.25},
        {"Tr 1", 1},      {"d 0\nTr 0", 1},  {"d 0\nTr 1", 1}, {"d 0.5\nTf 1 1 1\nillum 4", 0.5}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const photic_material *m = material_of(cases[i].keys);
        assert_near(m->alpha, cases[i].alpha, 0);
        assert_int_equal(m->alpha_mode, cases[i].alpha < 1 ? PHOTIC_BLEND : PHOTIC_OPAQUE);
    }
    /* d 0 hides a part, but not a whole model. */
    scratch_text("two.mtl", "newmtl clear\nd 0\nnewmtl solid\n");
    assert_ok(load_model("two.obj", SQUARE "usemtl clear\nf 1 2 3\nusemtl solid\nf 1 3 4\n"));
    assert_near(test_material(0)->alpha, 0, 0);
    assert_ok(load_model("two.obj", SQUARE "f 1 2 3\nusemtl clear\nf 1 3 4\n"));
    assert_near(test_material(1)->alpha, 0, 0);
}

TEST(mirrors_glass_and_pbr) {
    const photic_material *m = material_of("Kd 0.8 0.4 0\nKs 0.6 0.6 0.6\nillum 3");
    assert_floats(m->reflection, 0.6, 0.6, 0.6);
    assert_floats(m->color, 0.4, 0.2, 0);
    m = material_of("Kd 0 0 0\nKs 1 1 1\nTf 1 0.5 0.25\nNi 1.5\nillum 7");
    assert_floats(m->reflection, 0.04, 0.04, 0.04);
    assert_floats(m->transmission, 0.96, 0.5, 0.25);
    assert_floats(material_of("Tf 0.1 0.1 0.1\nillum 6")->transmission, 0.9, 0.9, 0.9);
    m = material_of("Kd 1 0.5 0\nPr 0.25\nPm 1\nTf 1 1 1");
    assert_int_equal(m->type, PHOTIC_MATERIAL_PBR);
    assert_vec3(((vec3){m->roughness, m->metallic, m->transmission_weight}), 0.25, 1, 0, 0);
    assert_near(material_of("Pr 0\nanisor 0\nTf 0.5 0.5 0.5")->transmission_weight, 0.5, 0);
}

TEST(maps_keep_their_options) {
    const photic_material *m =
        material_of("Kd 0 0 0\nmap_Kd -blendu on -s 2 3 1 -o 0.5 -clamp on " IMAGES "heights.png\n"
                    "map_Pr " IMAGES "normals.png -imfchan b");
    const photic_texture *color = &m->maps[PHOTIC_MAP_COLOR];
    assert_floats(m->color, 1, 1, 1);
    assert_floats(color->transform, 2, 0, 0.5);
    assert_floats(color->transform + 3, 0, 3, 0);
    assert_int_equal(color->wrap[1], PHOTIC_CLAMP);
    assert_int_equal(m->maps[PHOTIC_MAP_ROUGHNESS].channel, 2);
    assert_near(m->roughness, 1, 0);
    assert_int_equal(m->alpha_mode, PHOTIC_OPAQUE);
    assert_string_equal(test_notices, "");

    m = material_of("Kd 0 0 0\nmap_Kd my gone.png\nmap_Ks my gone.png");
    assert_one_notice("my gone.png: no such file");
    assert_floats(m->color, 0.8, 0.8, 0.8);
}

TEST(a_map_is_found_however_its_line_is_spelled) {
    static const char *const lines[] = {"map_Kd 'wood #a.png'", "map_Kd wood #a.png \r",
                                        "Ks\nmap_Kd \"C:\\My Maps\\WOOD #A.PNG\""};
    assert_int_equal(symlink(IMAGES "heights.png", scratch_path("wood #a.png")), 0);
    assert_int_equal(mkdir(scratch_path("libraries"), 0700), 0);
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        char text[100];
        snprintf(text, sizeof text, "\xef\xbb\xbfnewmtl wood\r\n%s\n", lines[i]);
        scratch_text("libraries/a b.mtl", text);
        assert_ok(load_model("wood.obj",
                             "mtllib 'libraries\\a b.mtl'\nusemtl wood\n" SQUARE "f 1 2 3\n"));
        assert_string_equal(test_notices, "");
        assert_int_equal(test_model->images.count, 1);
    }
}

TEST(the_texels_tell_what_a_map_holds) {
    const photic_material *m = material_of("map_Kd " IMAGES "leaf.png\nmap_d " IMAGES "leaf.png");
    assert_int_equal(m->alpha_mode, PHOTIC_MASK);
    assert_int_equal(m->maps[PHOTIC_MAP_ALPHA].image, -1);
    assert_int_equal(material_of("map_d " IMAGES "leaf.png")->maps[PHOTIC_MAP_ALPHA].channel, 3);
    m = material_of("map_d " IMAGES "heights.png");
    assert_int_equal(m->alpha_mode, PHOTIC_BLEND);
    assert_int_equal(m->maps[PHOTIC_MAP_ALPHA].channel, 0);

    m = material_of("map_Bump -bm 0.5 " IMAGES "normals.png");
    assert_int_equal(m->maps[PHOTIC_MAP_NORMAL].image, 0);
    assert_near(m->normal_scale, 0.5, 0);
    /* The heights rise to the right in the middle, and fall where the image repeats. */
    m = material_of("bump " IMAGES "heights.png");
    const uint8_t *texels = test_model->images.items[m->maps[PHOTIC_MAP_NORMAL].image].pixels;
    assert_true(texels[4] < 128 && texels[5] == 128 && texels[6] == 255);
    assert_true(texels[0] > texels[4]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_gives_the_same_square),
        cmocka_unit_test(faults_are_named_with_their_line),
        cmocka_unit_test(what_is_left_out_gets_one_notice),
        cmocka_unit_test(vertices_alone_are_points_on_request),
        cmocka_unit_test(groups_become_objects_that_keep_their_face_numbers),
        cmocka_unit_test(corners_keep_their_own_attributes),
        cmocka_unit_test(smoothing_groups_share_normals_and_nothing_else_does),
        cmocka_unit_test(exporters_constants_do_not_spoil_the_colour),
        cmocka_unit_test(opacity_comes_from_d_before_tr),
        cmocka_unit_test(mirrors_glass_and_pbr),
        cmocka_unit_test(maps_keep_their_options),
        cmocka_unit_test(a_map_is_found_however_its_line_is_spelled),
        cmocka_unit_test(the_texels_tell_what_a_map_holds),
    };
    return cmocka_run_group_tests(tests, NULL, release_test_model);
}
