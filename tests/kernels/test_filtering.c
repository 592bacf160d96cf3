/* Maps under `phong` are filtered by their footprint, on the reference and in both layouts. */
#include "scene/mipmaps.h"
#include "support/pictures.h"

enum {
    SIDE = 255 /* odd, so that no level halves evenly */
};

typedef uint32_t painter(uint32_t x, uint32_t y); /* gives a texel, with red lowest */

static void add_image(photic_scene *scene, uint32_t width, uint32_t height, painter *paint) {
    static uint32_t texels[(SIDE + 1) * (SIDE + 1)];
    for (uint32_t i = 0; i < width * height; i++)
        texels[i] = paint(i % width, i / width);
    assert_ok(photic_scene_add_image(scene, width, height, (uint8_t *)texels, NULL, &test_error));
}

static void add_square(photic_scene *scene, double y, const photic_material *material) {
    uint32_t index, shape;
    photic_mesh mesh = {.vertex_count = 4,
                        .triangle_count = 2,
                        .positions = (double[]){-1, y, 1, 1, y, 1, 1, y, -1, -1, y, -1},
                        .indices = (uint32_t[]){0, 1, 2, 0, 2, 3},
                        .uvs = (float[]){0, 0, 1, 0, 1, 1, 0, 1}};
    assert_ok(photic_scene_add_material(scene, material, &index, &test_error));
    assert_ok(photic_scene_add_mesh(scene, &mesh, &shape, &test_error));
    assert_ok(photic_scene_add_instance(scene, shape, index, NULL, NULL, &test_error));
}

/* An unlit square from -1 to 1 at height y, as a cut-out over white. */
static photic_scene *cut_out(double y, painter *paint, painter *paint_alpha) {
    photic_scene *scene;
    assert_ok(photic_scene_create(&scene, &test_error));
    photic_material material = photic_material_defaults(PHOTIC_MATERIAL_UNLIT);
    material.alpha_mode = PHOTIC_MASK;
    if (paint) {
        add_image(scene, SIDE + 1, SIDE + 1, paint);
        material.maps[PHOTIC_MAP_COLOR].image = 0;
    }
    if (paint_alpha) {
        add_image(scene, SIDE + 1, SIDE + 1, paint_alpha);
        material.maps[PHOTIC_MAP_ALPHA].image = paint != NULL;
    }
    add_square(scene, y, &material);
    assert_ok(photic_scene_set_background(scene, (float[]){1, 1, 1}, &test_error));
    return scene;
}

/* Through 32 by 32 pixels. */
static const photic_picture *seen_from(double eye, double height, photic_scene *scene) {
    photic_camera camera = {
        .eye = {0, eye, 3}, .up = {0, 1, 0}, .projection = PHOTIC_ORTHOGRAPHIC, .height = height};
    assert_ok(scene_add_camera(scene, &camera, &test_error));
    use_scene(scene);
    photic_settings settings = photic_settings_defaults();
    settings.width = settings.height = 32;
    return render_view(&settings, 0);
}

static const photic_picture *floor_seen(double eye, double height, painter *paint,
                                        painter *paint_alpha) {
    return seen_from(eye, height, cut_out(0, paint, paint_alpha));
}

static uint32_t checks(uint32_t x, uint32_t y) {
    return (x + y) % 2 ? 0xFFFFFFFF : 0xFF000000;
}

TEST(fine_checks_are_an_even_grey_in_linear_light) {
    const photic_picture *picture = floor_seen(30, 1.9, checks, NULL);
    for (uint32_t i = 0; i < 32 * 32; i++)
        assert_near(picture_pixel(picture, i % 32, i / 32).x, 0.5, 0.01);
}

static uint32_t coarse_checks(uint32_t x, uint32_t y) {
    return checks(x / 4, y / 4);
}

TEST(rough_glass_shows_coarse_checks_as_an_even_grey) {
    photic_scene *scene = cut_out(-0.5, coarse_checks, NULL);
    photic_material glass = photic_material_defaults(PHOTIC_MATERIAL_PBR);
    glass.transmission_weight = 1, glass.specular_weight = 0, glass.thin_walled = true;
    glass.roughness = 0.35F;
    add_square(scene, 0, &glass);
    const photic_picture *picture = seen_from(30, 0.5, scene);
    for (uint32_t i = 0; i < 32 * 32; i++)
        assert_near(picture_pixel(picture, i % 32, i / 32).x, 0.5, 0.01);
}

/* Red stripes run away from the eye, and finer green ones across. */
static uint32_t stripes(uint32_t x, uint32_t y) {
    return 0xFF000000 | (x / 2 % 2 ? 0xFF : 0) | (y % 2 ? 0xFF00 : 0);
}

TEST(a_floor_at_a_low_angle_is_blurred_only_along_the_view) {
    const photic_picture *picture = floor_seen(0.4, 0.2, stripes, NULL);
    double least = 1, most = 0;
    for (uint32_t i = 0; i < 32 * 32; i++) {
        vec3 seen = picture_pixel(picture, i % 32, i / 32);
        least = fmin(least, seen.x), most = fmax(most, seen.x);
        assert_near(seen.y, 0.5, 0.1);
    }
    assert_true(least < 0.1 && most > 0.9);
}

static uint32_t white_spots(uint32_t x, uint32_t y) {
    return (x / 5 + y / 7) % 2 ? 0xFFFFFFFF : 0;
}

static uint32_t opaque_spots(uint32_t x, uint32_t y) {
    return white_spots(x, y) | 0xFF000000;
}

TEST(black_under_clear_texels_leaves_no_rim) {
    for (int i = 0; i < 4; i++) {
        const photic_picture *picture =
            floor_seen(30, i % 2 ? 0.05 : 1.9, i / 2 ? opaque_spots : white_spots,
                       i / 2 ? opaque_spots : NULL);
        for (uint32_t k = 0; k < 32 * 32; k++)
            assert_near(picture_pixel(picture, k % 32, k / 32).x, 1, 0.005);
    }
}

/* Black wires that keep time with the samples, so that those alone would see all or none. */
static uint32_t wires(uint32_t x, uint32_t y) {
    (void)y;
    return x % 2 ? 0xFF000000 : 0;
}

static uint32_t white_wires(uint32_t x, uint32_t y) {
    return wires(x, y) ? 0xFFFFFFFF : 0xFF000000;
}

static uint32_t black(uint32_t x, uint32_t y) {
    return 0xFF000000 + 0 * (x + y);
}

static void assert_wires(const photic_picture *picture, bool is_near) {
    double least = 1, most = 0;
    for (uint32_t k = 0; k < 32 * 32; k++) {
        double seen = picture_pixel(picture, k % 32, k / 32).x;
        least = fmin(least, seen), most = fmax(most, seen);
    }
    assert_near(least, is_near ? 0 : 0.5, is_near ? 1e-3 : 0.01);
    assert_near(most, is_near ? 1 : 0.5, is_near ? 1e-3 : 0.01);
}

TEST(a_fence_is_an_even_grey_from_afar_and_sharp_from_near) {
    for (int i = 0; i < 4; i++)
        assert_wires(
            floor_seen(30, i % 2 ? 0.05 : 1.9, i / 2 ? black : wires, i / 2 ? white_wires : NULL),
            i % 2);
}

/* Just above and just below the cutoff. */
static uint32_t faint_wires(uint32_t x, uint32_t y) {
    return wires(x, y) ? 0xFF909090 : 0xFF707070;
}

/* The fence is above the camera. */
TEST(so_is_its_shadow) {
    for (int i = 0; i < 4; i++) {
        photic_scene *scene = cut_out(40, i / 2 ? NULL : wires, i / 2 ? faint_wires : NULL);
        photic_material white = photic_material_defaults(PHOTIC_MATERIAL_PHONG);
        white.color[0] = 1;
        add_square(scene, 0, &white);
        photic_light sun = photic_light_defaults(PHOTIC_LIGHT_DIRECTIONAL);
        vec3_store((vec3){0, -1, 0}, sun.direction);
        assert_ok(photic_scene_set_lights(scene, &sun, 1, &test_error));
        assert_ok(photic_scene_set_ambient(scene, (float[]){0, 0, 0}, &test_error));
        assert_wires(seen_from(30, i % 2 ? 0.05 : 1.9, scene), i % 2);
    }
}

static uint32_t bright_corner(uint32_t x, uint32_t y) {
    return x >= SIDE - 85 && y >= 30 ? 0xFFFFFFFF : 0xFF000000;
}

TEST(mipmaps_of_an_odd_size_keep_the_mean_in_a_third_of_the_room) {
    photic_scene *scene;
    assert_ok(photic_scene_create(&scene, &test_error));
    add_image(scene, SIDE, 45, bright_corner);
    static uint32_t words[SIDE * 45 / 3];
    assert_true(mipmap_words(scene->images.items) <= COUNT_OF(words));
    mipmap_build(scene, (mipmap_source){.is_srgb = true, .alpha_image = -1}, words);
    assert_near(srgb_to_linear((words[words[MIPMAP_LEVELS - 1]] & 0xFF) / 255.0), 1.0 / 9, 0.003);
    photic_scene_destroy(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fine_checks_are_an_even_grey_in_linear_light),
        cmocka_unit_test(rough_glass_shows_coarse_checks_as_an_even_grey),
        cmocka_unit_test(a_floor_at_a_low_angle_is_blurred_only_along_the_view),
        cmocka_unit_test(black_under_clear_texels_leaves_no_rim),
        cmocka_unit_test(a_fence_is_an_even_grey_from_afar_and_sharp_from_near),
        cmocka_unit_test(so_is_its_shadow),
    };
    const struct CMUnitTest of_the_host[] = {
        cmocka_unit_test(mipmaps_of_an_odd_size_keep_the_mean_in_a_third_of_the_room)};
    return cmocka_run_group_tests_name("mipmaps", of_the_host, NULL, NULL) +
           cmocka_run_group_tests_name("reference", tests, on_reference, close_renderer) +
           cmocka_run_group_tests_name("cpu layout", tests, on_cpu_layout, close_renderer) +
           cmocka_run_group_tests_name("gpu layout", tests, on_gpu_layout, close_renderer);
}
