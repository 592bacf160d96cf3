/* OBJ's lines and PLY's edges, as capsules. */
#include "support/models.h"

#define CORNERS "0 0 0\n3 0 0\n3 4 0\n"
#define VERTICES "v 0 0 0\nv 3 0 0\nv 3 4 0\n"
#define PLY                                                                                        \
    "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\n"                \
    "property float z\nelement edge 2\nproperty int vertex1\nproperty int vertex2\n"
#define RGB "property uchar red\nproperty uchar green\nproperty uchar blue\n"

TEST(lines_become_capsules_that_suit_the_model) {
    static const char *const files[][2] = {{"a.obj", VERTICES "l 1 2 3\n"},
                                           {"a.obj", VERTICES "vt 0 0\nl -3/1 -2/1\nL 2 3 # two"},
                                           {"a.ply", PLY "end_header\n" CORNERS "0 1\n1 2\n"}};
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
}

TEST(an_end_out_of_range_is_named) {
    assert_fails(load_model("a.obj", VERTICES "l 1 4\n"), PHOTIC_ERROR_INPUT,
                 "a.obj:4: expected the number of a vertex");
    assert_fails(load_model("a.ply", PLY "end_header\n" CORNERS "0 1\n1 3\n"), PHOTIC_ERROR_INPUT,
                 "a.ply:15: expected the index of a vertex that the file has in edge 2");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_become_capsules_that_suit_the_model),
        cmocka_unit_test(lines_keep_their_objects_and_colours),
        cmocka_unit_test(an_end_out_of_range_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, release_test_model);
}
