/* OFF, and the colours that programs have added to STL and OBJ. */
#include "support/models.h"

#include <stdio.h>

#define SEEDS PHOTIC_SOURCE_DIR "/tests/fuzz/seeds/"
#define TRIANGLE "0 0 0\n1 0 0\n0 1 0\n"

static vec3 corner_srgb(size_t corner) {
    return vertex_srgb(test_shape(0), test_shape(0)->indices[corner]);
}

TEST(off_in_every_spelling) {
    static const struct {
        const char *text;
        bool colored;
    } files[] = {
        {"OFF\n3 1 0\n" TRIANGLE "3 0 1 2", false},
        {"OFF3 1 0\n" TRIANGLE "3 0 1 2\n0 1\n", false},
        {"\xEF\xBB\xBF# no keyword\r\n3 1\r\n\r\n" TRIANGLE "# faces\n3 0 1 2 # one\n", false},
        {"OFF 3 1 3 0 0 0 1 0\n0 0 1 0\n3 0\n1 2\n", false},
        {"NOFF\n3 1 0\n0 0 0 0 0 1\n1 0 0 0 0 1\n0 1 0 0 0 1\n3 0 1 2\n", false},
        {"4nOFF\n2\n3 1 0\n0 0 1\n2 0 2\n0 3 3\n3 0 1 2\n", false},
        {"COFF\n3 1 0\n0 0 0 1 0 0 255\n1 0 0 255 51 0 255\n0 1 0 0 0 0 0\n3 0 1 2\n", true},
        {"COFF\n3 1 0\n0 0 0 1 0 0\n1 0 0 1 0.2 0\n0 1 0 0 0 0\n3 0 1 2\n", true},
        {"OFF\n3 1 0\n0 0 0 1 0 0\n1 0 0 255.0 51.0 0.0\n0 1 0 0 0 0\n3 0 1 2\n", true},
        {"STCNOFF\n3 1 0\n0 0 0 0 0 1 9 9 9 0 0\n1 0 0 0 0 1 255 51 0 1 0\n0 1 0 0 0 1 9 9 9 0 1\n"
         "3 0 1 2\n",
         true},
        {"OFF\n3 1 0\n" TRIANGLE "3 0 1 2 255 51 0\n", true},
        {"COFF\n3 1 0\n0 0 0 9 9 9\n1 0 0 9 9 9\n0 1 0 9 9 9\n3 0 1 2 1 .2 0 1\n", true}};
    for (size_t i = 0; i <= COUNT_OF(files); i++) {
        bool binary = i == COUNT_OF(files);
        assert_ok(binary ? load_model_file(SEEDS "off/binary.off", 0)
                         : load_model("a.off", files[i].text));
        double area, volume;
        measure_test_model(&area, &volume);
        assert_near(area, 0.5, 1e-12);
        assert_int_equal(test_shape(0)->colors != NULL, binary || files[i].colored);
        if (test_shape(0)->colors)
            assert_vec3(corner_srgb(1), 255, 51, 0, 0.05);
        assert_string_equal(test_notices, "");
    }
}

TEST(off_faces_without_a_colour_are_grey_beside_others) {
    assert_ok(load_model("a.off", "OFF\n3 2 0\n" TRIANGLE "3 0 1 2 1 0 0\n3 2 1 0\n"));
    assert_vec3(corner_srgb(0), 255, 0, 0, 0.05);
    assert_vec3(corner_srgb(3), 170, 170, 170, 0.05);
    assert_ok(load_model("a.off", "OFF\n3 0 0\n" TRIANGLE));
    assert_int_equal(test_shape(0)->kind, SHAPE_SPHERES);
}

TEST(off_faults_are_named_with_their_place) {
    static const char *const files[][2] = {
        {"OFF\n3 2 0\n" TRIANGLE "3 0 1 2\n", "a.off:6: expected a face, but the file ends"},
        {"OFF\n3 1 0\n" TRIANGLE "3 0 1 3\n", "a.off:6: expected the number of a vertex"},
        {"OFF\n3 1 0\n" TRIANGLE "3 0 1 2\n3 0 1 2\n", "a.off:7: there is more than"},
        {"OFF\n3 1 0\n0 0 0\n1 nan 0\n0 1 0\n3 0 1 2\n", "a.off:4: expected a finite"},
        {"OFF\n# a lie\n3 900000 0\n", "promises 3 vertices and 900000 faces"},
        {"ply\n", "a.off:1: expected OFF"}};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        assert_fails(load_model("a.off", files[i][0]), PHOTIC_ERROR_INPUT, files[i][1]);
}

/* The first facet has one word and all others the second. */
static void load_stl(const char *title, uint16_t first, uint16_t second, uint32_t count) {
    static const float facet[12] = {[6] = 1, [10] = 1};
    size_t size = 84 + 50 * (size_t)count;
    char *bytes = calloc(size, 1);
    assert_non_null(bytes);
    snprintf(bytes, 80, "%s", title);
    memcpy(bytes + 80, &count, sizeof count);
    for (size_t i = 0; i < count; i++) {
        memcpy(bytes + 84 + 50 * i, facet, sizeof facet);
        memcpy(bytes + 84 + 50 * i + sizeof facet, i ? &second : &first, sizeof first);
    }
    assert_ok(load_model_file(scratch_write("a.stl", bytes, size), 0));
    free(bytes);
}

TEST(stl_colours_of_both_conventions) {
    static const struct {
        const char *title;
        uint16_t words[2];
        vec3 colors[2];
    } files[] = {{"VisCAM", {0xfc00, 0}, {{255, 0, 0}, {190, 190, 190}}},
                 {"one colour", {0x801f, 0x801f}, {{0, 0, 255}, {0, 0, 255}}},
                 {"COLOR=ABC\xff", {0x001f, 0x8000}, {{255, 0, 0}, {65, 66, 67}}},
                 {"by COLOR=ABC\xff", {0, 0}, {{65, 66, 67}, {65, 66, 67}}},
                 {"COLOR=ABCD,MATERIAL=abcd", {0x8000, 0x8000}, {{97, 98, 99}, {97, 98, 99}}},
                 {"COLOR=MeshLab", {0x801f, 0x83e0}, {{255, 0, 0}, {0, 255, 0}}}};
    for (size_t i = 0; i < 2 * COUNT_OF(files); i++) {
        /* The larger files are read in parts. */
        load_stl(files[i / 2].title, files[i / 2].words[0], files[i / 2].words[1],
                 i % 2 ? 50000 : 2);
        for (size_t facet = 0; facet < 2; facet++) {
            vec3 color = files[i / 2].colors[facet];
            assert_vec3(corner_srgb(facet ? 3 * test_shape(0)->count - 1 : 0), color.x, color.y,
                        color.z, 0.05);
        }
    }
    static const uint16_t fillers[] = {0, 0x2020, 0xcccc, 0xffff, 0x1234, 0x8000};
    for (size_t i = 0; i < COUNT_OF(fillers); i++) {
        load_stl("plain", fillers[i], fillers[i], 2);
        assert_null(test_shape(0)->colors);
    }
}

#define VERTICES "v 0 0 0\nv 1 0 0\nv 0 1 0\n"

TEST(polypaint_colours_the_vertices_before_it) {
    assert_ok(load_model_file(SEEDS "obj/polypaint.obj", 0));
    assert_vec3(corner_srgb(1), 0, 255, 0, 0.05);
    assert_vec3(corner_srgb(2), 0, 0, 255, 0.05);
    assert_string_equal(test_notices, "");
    assert_ok(load_model("a.obj", VERTICES "f 1 2 3\n" VERTICES
                                           "#MRGB 00FF3300ff000000ff000000\r\nf 4 5 6\n"));
    assert_vec3(corner_srgb(0), 255, 255, 255, 0.05);
    assert_vec3(corner_srgb(3), 255, 51, 0, 0.05);
    assert_ok(load_model("a.obj", VERTICES "#MRGB ffffffffffffffffffffffff\nf 1 2 3\n"));
    assert_null(test_shape(0)->colors);
}

#define LOAD_BYTES(text) load_model_file(scratch_write("a.obj", text, sizeof(text) - 1), 0)

TEST(a_closing_zero_is_passed_over_but_damage_is_not) {
    assert_ok(LOAD_BYTES(VERTICES "f 1 2 3\r\n\0\r\n\r\n"));
    assert_ok(LOAD_BYTES(VERTICES "f 1 2 3\0\n"));
    assert_ok(LOAD_BYTES(VERTICES "f 1 2 3\n\0# a second file\nf 3 2 1\n\0"));
    assert_int_equal(test_shape(0)->count, 2);
    assert_fails(LOAD_BYTES(VERTICES "f 1 2 3\n\0\0"), PHOTIC_ERROR_INPUT, "byte 32 is zero");
    assert_fails(LOAD_BYTES(VERTICES "\0 1 2 3\nf 1 2 3\n"), PHOTIC_ERROR_INPUT, "is zero");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(off_in_every_spelling),
        cmocka_unit_test(off_faces_without_a_colour_are_grey_beside_others),
        cmocka_unit_test(off_faults_are_named_with_their_place),
        cmocka_unit_test(stl_colours_of_both_conventions),
        cmocka_unit_test(polypaint_colours_the_vertices_before_it),
        cmocka_unit_test(a_closing_zero_is_passed_over_but_damage_is_not),
    };
    return cmocka_run_group_tests(tests, NULL, release_test_model);
}
