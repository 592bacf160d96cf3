/* Clearcoat, sheen, iridescence, anisotropy and diffuse transmission, on the reference and in both
 * layouts. */
#include "support/pictures.h"

#include <stdio.h>

/* With every layer in the scene, each test uses the same programs. */
#define EVERY_LAYER                                                                                \
    "'clearcoat': 1, 'clearcoat_roughness': 0.3, 'sheen_color': 1, 'sheen_roughness': 0.4,"        \
    "'iridescence': 1, 'anisotropy': 0.6, 'diffuse_transmission': 0.5, 'metallic': 0.3,"           \
    "'transmission': 0.3, 'dispersion': 1"
#define MATERIALS                                                                                  \
    "'materials': {'all': {'type': 'pbr', " EVERY_LAYER "}, 'm': {'type': 'pbr', %s}},"
#define SPECK BALL("0,-50,0", "1e-3", "all")
#define FLOOR                                                                                      \
    "'objects': [" SPECK ", {'type': 'mesh', 'material': 'm', 'faces': [[0,1,2,3]],"               \
    "'vertices': [[-9,0,8], [8,0,8], [8,0,-9], [-9,0,-9]], 'uvs': [[0,0], [1,0], [1,1], [0,1]]}]"

/* The middle and the rim of a white ball under a white sky: each keeps at least 95%, and gains no
 * more than its noise. */
static void assert_keeps_energy(const char *keys) {
    use_text("'render': {'size': [12,12], 'integrator': 'path', 'max_depth': 1000, 'samples': 256},"
             "'lights': [], 'background': 1,"
             "'camera': {'eye': [1,2,5], 'target': [0,0,0], 'height': 2}," MATERIALS
             "'objects': [" SPECK "," BALL("0,0,0", "1", "m") "]",
             keys);
    const photic_picture *picture = render_view(NULL, 0);
    const vec3 means[] = {picture_block(picture, 3, 1, 1), picture_block(picture, 1, 0, 0)};
    for (size_t i = 0; i < 3 * COUNT_OF(means); i++)
        if (!(vec3_at(means[i / 3], (int)i % 3) > 0.95 &&
              vec3_at(means[i / 3], (int)i % 3) < 1.012))
            fail_msg("%s: %g of the light is left", keys, vec3_at(means[i / 3], (int)i % 3));
}

TEST(no_layer_gains_or_loses_light) {
    const char *materials[] = {
        "'clearcoat': 1",
        "'clearcoat': 1, 'clearcoat_roughness': 0.8, 'metallic': 1",
        "'sheen_color': 1",
        "'sheen_color': 1, 'sheen_roughness': 0.3",
        "'sheen_color': 1, 'sheen_roughness': 1",
        "'iridescence': 1, 'roughness': 0",
        "'iridescence': 1, 'iridescence_ior': 2.2, 'iridescence_thickness': 300",
        "'iridescence': 1, 'metallic': 1",
        "'iridescence': 1, 'iridescence_ior': 1.8, 'transmission': 1, 'roughness': 0.3",
        "'anisotropy': 1, 'metallic': 1, 'roughness': 0",
        "'anisotropy': 0.7, 'metallic': 1, 'roughness': 0.6, 'anisotropy_rotation': 1",
        "'anisotropy': 0.5, 'transmission': 1, 'roughness': 0.3",
        "'transmission': 1, 'roughness': 0, 'dispersion': 3",
        "'diffuse_transmission': 0.6"};
    for (size_t i = 0; i < COUNT_OF(materials); i++)
        assert_keeps_energy(materials[i]);
    assert_keeps_energy(EVERY_LAYER);
}

/* A floor under a white sky, or else lit by the sun alone. */
static vec3 floor_color(const char *integrator, const char *eye, const char *sun,
                        const char *keys) {
    return color_of(
        "'render': {'size': [4,4], 'integrator': '%s', 'samples': 256}," LOOK_FROM(
            "%s") "'ambient': 0, 'background': %d,"
                  "'lights': [{'type': 'directional', 'direction': [%s], 'color': %d}]," MATERIALS
                      FLOOR,
        integrator, eye, !sun, sun ? sun : "0,-1,0", sun != NULL, keys);
}

static const char *const INTEGRATORS[] = {"phong", "path"};

TEST(a_clearcoat_reflects_as_glass_does) {
    const char *keys = "'base_color': 0, 'specular': 0, 'clearcoat': 0.5";
    assert_grey(floor_color("path", "0,1,0", NULL, keys), 1e-3, 0.02);
    assert_grey(floor_color("path", "-1.7320508,1,0", NULL, keys), 1e-3, 0.5 * (0.04 + 0.96 / 32));
    assert_grey(floor_color("phong", "-1,1,0", "-1,-1,0", keys), 1e-3, 0.02 * 20);
    assert_grey(floor_color("path", "0,1,0", "0,1,0",
                            "'specular': 0, 'base_color': 0, 'emission': 1, 'clearcoat': 1"),
                1e-3, 0.96);
}

TEST(sheen_colours_black_cloth_and_most_at_a_slant) {
    const char *keys =
        "'base_color': 0, 'specular': 0, 'sheen_color': [1,0,0], 'sheen_roughness': 0.5";
    /* The lobe's integrals at cosines of 0.8 and 0.2. */
    assert_color(floor_color("path", "0.6,0.8,0", NULL, keys), 0.03, 0.089, 0, 0);
    assert_color(floor_color("path", "0.9798,0.2,0", NULL, keys), 0.03, 0.489, 0, 0);
    assert_color(floor_color("phong", "0.9798,0.2,0", "0,-1,0", keys), 0.05, 0.489, 0, 0);
}

/* Head on, a film of index 2 over glass reflects most at a quarter of a wave and least at half. */
TEST(a_film_reflects_the_colours_that_its_thickness_says) {
    const char *keys[] = {"'iridescence_thickness': 68", "'iridescence_thickness': 136"};
    vec3 seen[2];
    for (int i = 0; i < 2; i++) {
        char text[256];
        snprintf(text, sizeof text,
                 "'base_color': 0, 'roughness': 0, 'iridescence': 1, 'iridescence_ior': 2, %s",
                 keys[i]);
        seen[i] = floor_color("path", "0,1,0", NULL, text);
    }
    assert_near(seen[0].y, pow((4 - 1.5) / (4 + 1.5), 2), 0.01);
    assert_near(seen[1].y, 0.04, 0.01);
    assert_true(seen[1].x > 1.3 * seen[1].y && seen[1].z > 1.3 * seen[1].y);
}

TEST(highlights_stretch_along_the_tangent_until_it_is_turned) {
    const char *plain = "'metallic': 1, 'roughness': 0.2, 'anisotropy': 0.8";
    const char *turned =
        "'metallic': 1, 'roughness': 0.2, 'anisotropy': 0.8, 'anisotropy_rotation': 0.7853982";
    for (size_t i = 0; i < COUNT_OF(INTEGRATORS); i++) {
        double along = floor_color(INTEGRATORS[i], "0,1,0", "0.5,-1,0", plain).x;
        assert_true(along > 1.5 * floor_color(INTEGRATORS[i], "0,1,0", "0,-1,0.5", plain).x);
        /* v grows toward -z. */
        assert_grey(floor_color(INTEGRATORS[i], "0,1,0", "0.353553,-1,-0.353553", turned), 0.01,
                    along);
    }
}

TEST(light_from_behind_shows_through_a_leaf) {
    const char *keys = "'specular': 0, 'base_color': 0.8, 'diffuse_transmission': 0.25, "
                       "'diffuse_transmission_color': [0.4,1,0.2]";
    for (size_t i = 0; i < COUNT_OF(INTEGRATORS); i++) {
        assert_color(floor_color(INTEGRATORS[i], "1,1,0", "3,4,0", keys), 1e-3, 0.08, 0.2, 0.04);
        assert_grey(floor_color(INTEGRATORS[i], "1,1,0", "3,-4,0", keys), 1e-3, 0.8 * 0.75 * 0.8);
    }
}

/* A ray at 45 degrees lands 0.53 along at a depth of 1, or at 0.56 and 0.51 if it is red or blue.
 */
TEST(blue_bends_more_than_red) {
    const char *lamps[] = {"0.548", "0.3"}, *ends[] = {"0.9", "0.522"};
    for (size_t i = 0; i < COUNT_OF(lamps); i++) {
        vec3 seen = color_of(
            "'render': {'size': [4,4], 'integrator': 'path', 'samples': 256}," LOOK_FROM(
                "-1,1,0") "'lights': [], 'background': 0,"
                          "'materials': {'all': {'type': 'pbr', " EVERY_LAYER
                          "}, 'lamp': {'diffuse': 0, 'emission': 1},"
                          "'m': {'type': 'pbr', 'transmission': 1, 'roughness': 0, 'dispersion': "
                          "5}}, 'objects': [" SPECK "," FACING_UP(
                              "0",
                              "m") ", {'type': 'mesh', 'material': 'lamp', 'faces': [[0,1,2,3]], "
                                   "'vertices': [[%s,-1,1], [%s,-1,1], [%s,-1,-2], [%s,-1,-2]]}]",
            lamps[i], ends[i], ends[i], lamps[i]);
        assert_near(i ? seen.z : seen.x, 0.95, 0.06);
        assert_near(i ? seen.x : seen.z, 0, 1e-6);
        assert_near(seen.y, 0, 0.1);
    }
}

TEST(a_coat_as_bright_as_a_metal_looks_like_one_under_phong) {
    vec3 metal =
        floor_color("phong", "1,2,0", "1,-3,1", "'metallic': 1, 'base_color': [0.8,0.6,0.3]");
    assert_color(floor_color("phong", "1,2,0", "1,-3,1",
                             "'base_color': 0, 'ior': 1000, 'specular_color': [0.8,0.6,0.3]"),
                 0.01, metal.x, metal.y, metal.z);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_layer_gains_or_loses_light),
        cmocka_unit_test(a_clearcoat_reflects_as_glass_does),
        cmocka_unit_test(sheen_colours_black_cloth_and_most_at_a_slant),
        cmocka_unit_test(a_film_reflects_the_colours_that_its_thickness_says),
        cmocka_unit_test(highlights_stretch_along_the_tangent_until_it_is_turned),
        cmocka_unit_test(light_from_behind_shows_through_a_leaf),
        cmocka_unit_test(blue_bends_more_than_red),
        cmocka_unit_test(a_coat_as_bright_as_a_metal_looks_like_one_under_phong),
    };
    return cmocka_run_group_tests_name("reference", tests, on_reference, close_renderer) +
           cmocka_run_group_tests_name("cpu layout", tests, on_cpu_layout, close_renderer) +
           cmocka_run_group_tests_name("gpu layout", tests, on_gpu_layout, close_renderer);
}
