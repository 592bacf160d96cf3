/* --smooth: normals for the meshes that have none. */
#include "support/models.h"

#include <stdio.h>

static vec3 corner_normal(size_t corner) {
    return vec3_from_floats(test_shape(0)->normals + 3 * (size_t)test_shape(0)->indices[corner]);
}

TEST(edges_flatter_than_the_angle_are_rounded) {
    /* A roof whose ridge turns by 90 degrees. Its slopes share no vertices. */
    static const char roof[] = "v 0 1 0\nv 0 1 1\nv 1 0 0\nv -0 1 1\nv 0 1 0\nv -1 0 0\n"
                               "f 1 2 3\nf 4 5 6\n";
    test_depiction.smooth = 90;
    assert_ok(load_model("a.obj", roof));
    assert_vec3(corner_normal(0), sqrt(0.5), sqrt(0.5), 0, 1e-6);
    test_depiction.smooth = 91;
    assert_ok(load_model("a.obj", roof));
    assert_int_equal(test_shape(0)->vertex_count, 4);
    assert_vec3(corner_normal(0), 0, 1, 0, 1e-6);
    assert_vec3(corner_normal(5), -sqrt(0.5), sqrt(0.5), 0, 1e-6);
    assert_ok(load_model("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nvn 1 0 0\nf 1//1 2//1 3\n"));
    assert_vec3(corner_normal(0), 1, 0, 0, 0);
    assert_vec3(corner_normal(2), 0, 0, 1, 0);
}

TEST(borders_of_materials_and_groups_are_smoothed_too) {
    scratch_text("a.mtl", "newmtl red\nKd 1 0 0\nnewmtl blue\nKd 0 0 1\n");
    test_depiction.smooth = 91;
    for (int grouped = 0; grouped < 2; grouped++) {
        char text[256];
        snprintf(text, sizeof text,
                 "mtllib a.mtl\nv 0 1 0\nv 0 1 1\nv 1 0 0\nv -1 0 0\nusemtl red\nf 1 2 "
                 "3\n%s\nusemtl blue\nf 2 1 4\n",
                 grouped ? "g other" : "");
        assert_ok(load_model("a.obj", text));
        assert_int_equal(test_model->shapes.count, 2);
        assert_vec3(corner_normal(0), 0, 1, 0, 1e-6);
        assert_floats(test_shape(1)->normals + 3 * (size_t)test_shape(1)->indices[0], 0, 1, 0);
    }
}

TEST(any_number_of_faces_may_meet_at_a_point) {
    test_depiction.smooth = 30;
    for (int sides = 8; sides <= 64; sides *= 2) {
        /* A shallow cone, with its faces out of order. */
        char text[8192] = "v 0 0 0.1\n";
        for (int i = 0; i < sides; i++)
            snprintf(text + strlen(text), 64, "v %.9f %.9f 0\n", cos(radians(360.0 * i / sides)),
                     sin(radians(360.0 * i / sides)));
        for (int i = 0; i < sides; i++)
            snprintf(text + strlen(text), 32, "f 1 %d %d\n", 2 + 5 * i % sides,
                     2 + (5 * i + 1) % sides);
        assert_ok(load_model("a.obj", text));
        assert_int_equal(test_shape(0)->vertex_count, sides + 1);
        assert_vec3(corner_normal(0), 0, 0, 1, 1e-6);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(edges_flatter_than_the_angle_are_rounded),
        cmocka_unit_test(borders_of_materials_and_groups_are_smoothed_too),
        cmocka_unit_test(any_number_of_faces_may_meet_at_a_point),
    };
    return cmocka_run_group_tests(tests, NULL, release_test_model);
}
