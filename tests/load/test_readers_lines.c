/* OBJ's lines and PLY's edges, as capsules. */
#include "support/models.h"

#include <stdio.h>

#define CORNERS "0 0 0\n3 0 0\n3 4 0\n"
#define VERTICES "v 0 0 0\nv 3 0 0\nv 3 4 0\n"
#define XYZ                                                                                        \
    "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float " \
    "z\n"
#define PAIRS "element edge 2\nproperty int vertex1\nproperty int vertex2\n"
#define LISTS "element edge 2\nproperty list uchar int vertex_indices\n"
#define PLY XYZ PAIRS
#define RADIUS "property float radius\n"
#define RGB "property uchar red\nproperty uchar green\nproperty uchar blue\n"

TEST(lines_become_capsules_that_suit_the_model) {
    static const char *const files[][2] = {
        {"a.obj", VERTICES "l 1 2 3\n"},
        {"a.obj", VERTICES "vt 0 0\nl -3/1 -2/1\nL 2 3 # two"},
        {"a.ply", PLY "end_header\n" CORNERS "0 1\n1 2\n"},
        {"a.ply", XYZ LISTS "end_header\n" CORNERS "2 0 1\n2 1 2\n"},
        {"a.ply", XYZ LISTS "end_header\n" CORNERS "0\n3 0 1 2\n"}};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        assert_ok(load_model(files[i][0], files[i][1]));
        assert_int_equal(test_model->shapes.count, 1);
        assert_int_equal(test_model->placed[SHAPE_CAPSULES], 2);
        assert_vec3(shape_position(test_shape(0), 2), 3, 0, 0, 0);
        assert_vec3(shape_position(test_shape(0), 3), 3, 4, 0, 0);
        assert_near(test_shape(0)->radii[1], 0.01, 1e-12);
        assert_string_equal(test_notices, "");
        assert_ok(load_model_file(scratch_path(files[i][0]), 0.5));
        assert_near(test_shape(0)->radii[1], 0.5, 0);
    }
}

TEST(lines_keep_their_objects_and_colours) {
    scratch_text("a.mtl", "newmtl red\nKd 1 0 0\n");
    assert_ok(load_model("a.obj", "mtllib a.mtl\n" VERTICES
                                  "o wire\nusemtl red\nl 1 2\no sheet\nf 1 2 3\n"));
    assert_string_equal(test_model->object_names.items[test_model->instances.items[0].object],
                        "wire");
    assert_string_equal(test_model->object_names.items[0], "sheet");
    assert_floats(test_material(0)->color, 1, 0, 0);
    assert_int_equal(shape_face(test_shape(0), 0), 1);
    assert_int_equal(test_model->placed[SHAPE_TRIANGLES], 1);
    assert_ok(load_model("a.obj", "v 0 0 0 1 0 0\nv 1 0 0 0 0 1\nl 2 1\n"));
    assert_vec3(vertex_srgb(test_shape(0), 0), 0, 0, 255, 0.05);
    assert_ok(load_model("a.ply", PLY RGB "end_header\n" CORNERS "0 1 9 9 9\n1 2 255 51 0\n"));
    assert_vec3(vertex_srgb(test_shape(0), 2), 255, 51, 0, 0.05);
    assert_floats(test_material(0)->color, 1, 1, 1);
    assert_ok(load_model("a.ply",
                         XYZ LISTS RGB "end_header\n" CORNERS "3 0 1 2 9 9 9\n2 2 0 255 51 0\n"));
    assert_vec3(vertex_srgb(test_shape(0), 3), 9, 9, 9, 0.05);
    assert_vec3(vertex_srgb(test_shape(0), 4), 255, 51, 0, 0.05);
    assert_int_equal(shape_face(test_shape(0), 2), 1);
}

TEST(edges_take_their_own_radius_or_their_ends) {
    assert_ok(load_model("a.ply", PLY RADIUS "end_header\n" CORNERS "0 1 0.25\n1 2 0\n"));
    assert_near(test_shape(0)->radii[0], 0.25, 0);
    assert_near(test_shape(0)->radii[1], 0.01, 1e-12);
    assert_ok(
        load_model("a.ply", XYZ RADIUS PAIRS "end_header\n0 0 0 1\n3 0 0 2\n3 4 0 4\n0 1\n1 2\n"));
    assert_near(test_shape(0)->radii[1], 3, 0);
    assert_ok(load_model_file(scratch_path("a.ply"), 0.5));
    assert_near(test_shape(0)->radii[1], 0.5, 0);
}

TEST(copies_of_a_line_do_not_thin_it) {
    char text[8192] = "v 0 0 0\nv 3 4 0\nl 1 2\n";
    assert_ok(load_model("a.obj", text));
    double alone = test_shape(0)->radii[0];
    for (int copy = 0; copy < 1000; copy++)
        snprintf(text + strlen(text), 8, "l %d %d\n", 1 + copy % 2, 2 - copy % 2);
    assert_ok(load_model("a.obj", text));
    assert_near(test_shape(0)->radii[0], alone, 0);
}

TEST(edges_without_ends_get_a_notice) {
    assert_ok(
        load_model("a.ply", XYZ "element edge 1\nproperty int a\nend_header\n" CORNERS "0\n"));
    assert_one_notice("a.ply:7: the edges are left out");
}

TEST(only_what_is_drawn_sets_the_range_of_colours) {
    static const char *const files[] = {
        XYZ "property float t\nend_header\n0 0 0 1\nnan 0 0 99\n3 4 0 2\n",
        XYZ "property float t\n" RADIUS "end_header\n0 0 0 1 1\n3 0 0 99 0\n3 4 0 2 1\n",
        XYZ "property float t\n" PAIRS "end_header\n0 0 0 1\n3 0 0 99\n3 4 0 2\n0 2\n0 2\n"};
    test_depiction.color_by = "t";
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        assert_ok(load_model("a.ply", files[i]));
        assert_non_null(strstr(test_notices, "from 1 (violet) to 2 (yellow)"));
        assert_vec3(vertex_srgb(test_shape(0), 1), 0xfd, 0xe7, 0x25, 0.1);
    }
    test_depiction.color_by = NULL;
}

TEST(an_end_out_of_range_is_named) {
    assert_fails(load_model("a.obj", VERTICES "l 1 4\n"), PHOTIC_ERROR_INPUT,
                 "a.obj:4: expected the number of a vertex");
    assert_fails(
        load_model("a.ply", PLY "end_header\n" CORNERS "0 1\n1 3\n"), PHOTIC_ERROR_INPUT,
        "a.ply:15: expected the index of a vertex that the file has in edge 2 of 2, found '3'");
    assert_fails(load_model("a.ply", XYZ LISTS "end_header\n" CORNERS "2 0 1\n2 1 7\n"),
                 PHOTIC_ERROR_INPUT, "in edge 2 of 2, found '7'");
    assert_fails(load_model("a.ply", PLY "end_header\n" CORNERS "0 1\n1 1.5\n"), PHOTIC_ERROR_INPUT,
                 "found '1.5'");
    assert_fails(load_model("a.ply", PLY "end_header\n0 0 0\n3 inf 0\n3 4 0\n0 1\n1 2\n"),
                 PHOTIC_ERROR_INPUT, "in vertex 2 of 3, found 'inf'");
    assert_fails(
        load_model("a.ply", XYZ
                   "element tristrips 1\nproperty list int int vertex_indices\nend_header\n" CORNERS
                   "4 0 1 8 2\n"),
        PHOTIC_ERROR_INPUT, "found '8'");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_become_capsules_that_suit_the_model),
        cmocka_unit_test(lines_keep_their_objects_and_colours),
        cmocka_unit_test(edges_take_their_own_radius_or_their_ends),
        cmocka_unit_test(copies_of_a_line_do_not_thin_it),
        cmocka_unit_test(edges_without_ends_get_a_notice),
        cmocka_unit_test(only_what_is_drawn_sets_the_range_of_colours),
        cmocka_unit_test(an_end_out_of_range_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, release_test_model);
}
