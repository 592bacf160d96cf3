/* Pictures under `path` whose values are known, on the reference and in both layouts. Tolerances
 * are some four standard errors of the reference, which is the noisier. */
#include "support/pictures.h"

#include <stdio.h>

#define EXACT 1e-4
#define PATH(samples, keys)                                                                        \
    "'render': {'size': [8,8], 'integrator': 'path', 'samples': " #samples keys "},"
#define ABOVE LOOK_FROM("0,1,0")
#define SLANTED LOOK_FROM("-1,1,0")
#define DARK "'lights': [], 'background': 0,"
#define WHITE_SKY "'lights': [], 'background': 1,"

/* The object fills most of the picture. Rough ones are noisier, and get more samples. */
static void assert_vanishes(const char *object, const char *material, double roughness) {
    use_text("'render': {'size': [8,8], 'integrator': 'path', 'max_depth': 1000, 'samples': "
             "%d}," WHITE_SKY "'camera': {'eye': [1,2,5], 'target': [0,0,0], 'height': 1.6},"
             "'materials': {'m': {'type': 'pbr', 'base_color': 1, 'roughness': %g, %s}},"
             "'objects': [%s]",
             (int)(32 + 512 * roughness * roughness), roughness, material, object);
    assert_grey(picture_block(render_view(NULL, 0), 1, 0, 0), 0.02, 1);
}

static void assert_ball_vanishes(const char *material) {
    static const double roughnesses[] = {0, 0.1, 0.3, 0.6, 1};
    for (size_t i = 0; i < COUNT_OF(roughnesses); i++)
        assert_vanishes(BALL("0,0,0", "1", "m"), material, roughnesses[i]);
}

TEST(white_paint_vanishes_under_a_white_sky) {
    assert_vanishes(BALL("0,0,0", "1", "m"), "'specular': 0", 0.5);
    assert_ball_vanishes("'specular': 1");
}

TEST(white_metal_vanishes_under_a_white_sky) {
    assert_ball_vanishes("'metallic': 1");
}

TEST(white_glass_vanishes_under_a_white_sky) {
    assert_ball_vanishes("'transmission': 1");
    assert_ball_vanishes("'transmission': 1, 'thin_walled': true");
}

TEST(smooth_normals_make_nothing_dark) {
    const char *object = "{" SMOOTH_OCTAHEDRON ", 'material': 'm'}";
    assert_vanishes(object, "'specular': 0", 0.5);
    assert_vanishes(object, "'metallic': 1", 0);
    assert_vanishes(object, "'metallic': 0.5, 'transmission': 0.5", 0.4);
}

static vec3 inside_emitter(const char *object, int depth, double clamp) {
    return color_of(PATH(256, ", 'max_depth': %d, 'clamp': %g") LOOK_FROM("0.1,0.2,0.3") DARK
                    "'materials': {'m': {'diffuse': [0.2,0.5,0.75], 'emission': 1}},"
                    "'objects': [%s]",
                    depth, clamp, object);
}

TEST(a_closed_emitter_sums_its_bounces) {
    const char *objects[] = {BALL("0,0,0", "2", "m"), "{" OCTAHEDRON ", 'material': 'm'}"};
    for (size_t i = 0; i < COUNT_OF(objects); i++) {
        assert_color(inside_emitter(objects[i], 100, 0), 0.02, 1 / 0.8, 1 / 0.5, 1 / 0.25);
        assert_color(inside_emitter(objects[i], 2, 0), 0.01, 1.2, 1.5, 1.75);
        assert_grey(inside_emitter(objects[i], 1, 0), EXACT, 1);
    }
}

/* Inside a ball, roulette makes all the noise. With a number for each surface it would be 0.1. */
TEST(roulette_ends_an_even_share_of_a_pixels_paths) {
    use_text(PATH(64, ", 'max_depth': 100") LOOK_FROM("0.1,0.2,0.3") DARK
             "'materials': {'m': {'diffuse': 0.75, 'emission': 1}},"
             "'objects': [" BALL("0,0,0", "2", "m") "]");
    const photic_picture *picture = render_view(NULL, 0);
    double squares = 0;
    for (uint32_t i = 0; i < 64; i++)
        squares += pow(picture_block(picture, 8, i % 8, i / 8).x - 4, 2);
    assert_true(sqrt(squares / 64) < 0.05);
}

TEST(the_clamp_spares_direct_light) {
    assert_color(inside_emitter(BALL("0,0,0", "2", "m"), 100, 1e-6), 0.01, 1.2, 1.5, 1.75);
}

/* A lamp of radiance 8, over a plane of albedo 0.5. */
static vec3 under_lamp(const char *lamp) {
    return color_of(PATH(1024, "") LOOK_FROM("-3,1,0") DARK
                    "'materials': {'m': {'diffuse': 0.5}, 'lamp': {'diffuse': 0, 'emission': 8}},"
                    "'objects': [" FACING_UP("0", "m") ", %s]",
                    lamp);
}

TEST(a_sphere_lights_a_plane) {
    assert_grey(under_lamp(BALL("0,4,0", "2", "lamp")), 0.02, 4 * 0.25);
    assert_grey(under_lamp(BALL("3,4,0", "0.05", "lamp")), 0.02, 4 * 1e-4 * 0.8);
}

TEST(a_square_lights_a_plane) {
    /* The form factor of a unit square, one unit from a corner. */
    assert_grey(under_lamp("{'type': 'mesh', 'material': 'lamp', 'faces': [[0,1,2,3]],"
                           "'vertices': [[0,1,0], [1,1,0], [1,1,1], [0,1,1]]}"),
                0.01, 4 * M_SQRT1_2 * atan(M_SQRT1_2) / M_PI);
}

static vec3 lit_by(const char *integrator, const char *light) {
    return color_of(SLANTED "'render': {'size': [1,1], 'integrator': '%s'}, 'background': 0,"
                            "'lights': [{'color': [3,2,1], %s}],"
                            "'materials': {'m': {'diffuse': [0.2,0.5,0.9]}},"
                            "'objects': [" FACING_UP("0", "m") "]",
                    integrator, light);
}

TEST(direct_light_equals_phongs) {
    const char *lights[] = {
        "'type': 'point', 'position': [1,2,2]", "'type': 'directional', 'direction': [1,-2,2]",
        "'type': 'spot', 'position': [1,2,2], 'direction': [0,-1,-1], 'inner': 5, 'outer': 40"};
    for (size_t i = 0; i < COUNT_OF(lights); i++) {
        vec3 phong = lit_by("phong", lights[i]);
        assert_true(phong.x > 0.01);
        assert_color(lit_by("path", lights[i]), EXACT, phong.x, phong.y, phong.z);
    }
}

/* Looks straight through a slab 2 thick, at a glowing plane. */
static vec3 through_slab(const char *keys) {
    return color_of(
        PATH(256, "") ABOVE DARK
        "'materials': {'lamp': {'diffuse': 0, 'emission': 1},"
        "'m': {'type': 'pbr', 'transmission': 1, 'roughness': 0, %s}}, 'objects': [" FACING_UP(
            "0", "m") "," FACING_DOWN("-2", "m") "," FACING_UP("-3", "lamp") "]",
        keys);
}

TEST(glass_reflects_and_absorbs) {
    assert_grey(through_slab("'ior': 2"), 0.015, (1 - 1.0 / 9) / (1 + 1.0 / 9));
    assert_color(through_slab("'ior': 1, 'absorption': [0, 0.1, 0.5]"), 0.01, 1, exp(-0.2),
                 exp(-1));
}

TEST(a_small_sun_in_the_sky_picture_lights_a_plane) {
    enum {
        WIDTH = 128,
        HEIGHT = 64,
        SUN_ROW = 16,
        SUN = 2000
    };
    static float sky[HEIGHT][WIDTH][4];
    for (int c = 0; c < 4; c++)
        sky[SUN_ROW][40][c] = SUN;
    photic_picture picture = {.width = WIDTH, .height = HEIGHT, .color = &sky[0][0][0]};
    assert_ok(photic_picture_save(&picture, NULL, scratch_path("sun.pfm"), &test_error));
    double angle = M_PI * (SUN_ROW + 0.5) / HEIGHT;
    double irradiance = SUN * cos(angle) * sin(angle) * 2 * M_PI * M_PI / (WIDTH * HEIGHT);
    assert_grey(color_of(PATH(512, "") ABOVE "'background': {'file': 'sun.pfm', 'rotation': 30},"
                                             "'materials': {'m': {'diffuse': 0.5}},"
                                             "'objects': [" FACING_UP("0", "m") "]"),
                0.015, 0.5 * irradiance / M_PI);
}

TEST(the_floor_shows_the_hidden_sky) {
    assert_grey(color_of(PATH(512, ", 'floor': true") SLANTED WHITE_SKY
                         "'materials': {'m': {}}, 'objects': [" BALL("4,3,0", "3", "m") "]"),
                0.012, 1 - 0.6 * 0.6 * 0.6);
}

static vec3 ball_by_a_lamp(double s, double shift) {
    return color_of(PATH(256, "") DARK
                    "'camera': {'eye': [%.17g,0,%g], 'target': [%.17g,0,0], 'fov': 10},"
                    "'materials': {'m': {'diffuse': 0.5}, 'lamp': {'diffuse': 0, 'emission': 1}},"
                    "'objects': [{" OCTAHEDRON ", 'material': 'm',"
                    "'transform': {'scale': %g, 'translate': [%.17g,0,0]}},"
                    "{'type': 'sphere', 'center': [%.17g,0,0], 'radius': %g, 'material': 'lamp'}]",
                    shift, 3 * s, shift, s, shift, shift, 4 * s);
}

TEST(scale_and_place_do_not_change_the_light) {
    assert_grey(ball_by_a_lamp(1e-5, 0), 0.015, 0.5);
    assert_grey(ball_by_a_lamp(1e5, 0), 0.015, 0.5);
    assert_grey(ball_by_a_lamp(1, 5412345.7), 0.015, 0.5);
}

/* Nothing here absorbs, so a sample that was lost to a NaN would leave a dark pixel. */
TEST(degenerate_things_leave_every_pixel_sound) {
    use_text("'render': {'size': [33,33], 'integrator': 'path', 'samples': 8, 'max_depth': 100},"
             "'background': 1, 'camera': {'eye': [0,0,5], 'target': [0,0,0], 'height': 4.125},"
             "'lights': [{'type': 'point', 'position': [0,0,1], 'color': 1}],"
             "'materials': {'white': {'diffuse': 1}, 'lamp': {'emission': 1e29},"
             "'air': {'type': 'pbr', 'transmission': 1, 'ior': 1, 'roughness': 1},"
             "'mirror': {'type': 'pbr', 'metallic': 1, 'roughness': 0}}, 'objects': ["
             "{" OCTAHEDRON ", 'material': 'mirror',"
             "'normals': [[0,0,1], [0,0,-1], [0,0,0], [1,0,0], [0,1,0], [0,0,0]]},"
             "{'type': 'mesh', 'material': 'lamp', 'vertices': [[0,0,2], [1,1,2], [2,2,2]],"
             "'faces': [[0,1,2], [0,0,0]]}," BALL("1,1,0", "0.5", "air") "," BALL(
                 "-1,1,0", "0.5", "white") "," BALL("-1,-1,0", "1e-12", "mirror") "]");
    const photic_picture *picture = render_view(NULL, 0);
    for (size_t i = 0; i < (size_t)4 * picture->width * picture->height; i++)
        assert_true(isfinite(picture->color[i]) && picture->color[i] > 0.9F);
}

TEST(the_seed_alone_decides_the_noise) {
    photic_scene *scene;
    assert_ok(photic_scene_load_builtin("verify/path", NULL, &scene, &test_error));
    use_scene(scene);
    photic_settings settings = photic_scene_settings(scene);
    settings.samples = 2;
    uint64_t hashes[3];
    for (uint32_t run = 0; run < COUNT_OF(hashes); run++) {
        settings.seed = run % 2;
        hashes[run] = hash_bytes(0, render_view(&settings, 0)->color,
                                 sizeof(float[4]) * settings.width * settings.height);
    }
    assert_true(hashes[0] == hashes[2] && hashes[0] != hashes[1]);
}

TEST(cornell_box_agrees_with_tungsten) {
    const char *data = getenv("PHOTIC_DATA");
    if (!data || !*data)
        skip();
    char path[1024];
    photic_scene *scene;
    snprintf(path, sizeof path, "%s/cornell-tungsten/scene.json", data);
    assert_ok(photic_scene_load(path, NULL, &scene, &test_error));
    use_scene(scene);
    photic_settings settings = photic_scene_settings(scene);
    settings.width = settings.height = 64;
    settings.samples = 1024;
    const photic_picture *picture = render_view(&settings, 0);
    photic_picture tungsten;
    snprintf(path, sizeof path, "%s/cornell-tungsten/reference-64x64.pfm", data);
    assert_ok(photic_picture_load(path, &tungsten, &test_error));
    check_color_near(picture_block(picture, 1, 0, 0), picture_block(&tungsten, 1, 0, 0), 0.01,
                     __FILE__, __LINE__);
    for (uint32_t i = 0; i < 64; i++)
        check_color_near(picture_block(picture, 8, i % 8, i / 8),
                         picture_block(&tungsten, 8, i % 8, i / 8), 0.02, __FILE__, __LINE__);
    photic_picture_free(&tungsten);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(white_paint_vanishes_under_a_white_sky),
        cmocka_unit_test(white_metal_vanishes_under_a_white_sky),
        cmocka_unit_test(white_glass_vanishes_under_a_white_sky),
        cmocka_unit_test(smooth_normals_make_nothing_dark),
        cmocka_unit_test(a_closed_emitter_sums_its_bounces),
        cmocka_unit_test(the_clamp_spares_direct_light),
        cmocka_unit_test(a_sphere_lights_a_plane),
        cmocka_unit_test(a_square_lights_a_plane),
        cmocka_unit_test(direct_light_equals_phongs),
        cmocka_unit_test(glass_reflects_and_absorbs),
        cmocka_unit_test(a_small_sun_in_the_sky_picture_lights_a_plane),
        cmocka_unit_test(the_floor_shows_the_hidden_sky),
        cmocka_unit_test(scale_and_place_do_not_change_the_light),
        cmocka_unit_test(degenerate_things_leave_every_pixel_sound),
        cmocka_unit_test(the_seed_alone_decides_the_noise),
    };
    const struct CMUnitTest kernel_tests[] = {
        cmocka_unit_test(roulette_ends_an_even_share_of_a_pixels_paths)};
    const struct CMUnitTest long_tests[] = {cmocka_unit_test(cornell_box_agrees_with_tungsten)};
    return cmocka_run_group_tests_name("reference", tests, on_reference, close_renderer) +
           cmocka_run_group_tests_name("cpu layout", tests, on_cpu_layout, close_renderer) +
           cmocka_run_group_tests_name("gpu layout", tests, on_gpu_layout, close_renderer) +
           cmocka_run_group_tests_name("cpu noise", kernel_tests, on_cpu_layout, close_renderer) +
           cmocka_run_group_tests_name("gpu noise", kernel_tests, on_gpu_layout, close_renderer) +
           cmocka_run_group_tests_name("public data", long_tests, on_cpu_layout, close_renderer);
}
