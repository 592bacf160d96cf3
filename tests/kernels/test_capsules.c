/* Capsules against closed forms, on the reference and in every layout. */
#include "support/pictures.h"

enum {
    RAYS = 64
};

static photic_hit hit_along(photic_renderer *renderer, vec3 origin, vec3 direction) {
    photic_ray ray = {.t_max = INFINITY};
    vec3_store_floats(origin, ray.origin);
    vec3_store_floats(direction, ray.direction);
    photic_hit hit;
    assert_ok(photic_trace(renderer, &ray, 1, &hit, &test_error));
    return hit;
}

static void assert_hit(photic_hit hit, double t, double slack, vec3 normal) {
    assert_near(hit.t, t, slack);
    assert_near(vec3_length(vec3_sub(vec3_from_floats(hit.normal), normal)), 0, 1e-4);
}

static photic_renderer *use_capsule(vec3 start, vec3 end, double radius) {
    return use_text("'objects': [{'type': 'capsule', 'start': [%.17g,%.17g,%.17g], 'end': "
                    "[%.17g,%.17g,%.17g], 'radius': %g}]",
                    start.x, start.y, start.z, end.x, end.y, end.z, radius);
}

TEST(sides_and_caps_lie_where_they_should_at_any_scale) {
    const double scales[] = {1e-12, 1, 1e12};
    for (size_t i = 0; i < COUNT_OF(scales); i++) {
        double s = scales[i], slack = 1e-5 * s;
        photic_renderer *renderer = use_capsule((vec3){0, 0, 0}, (vec3){0, 4 * s, 0}, s);
        const vec3 back = {0, 0, -1}, up = {0, 1, 0};
        assert_hit(hit_along(renderer, (vec3){0.6 * s, s, 3 * s}, back), 2.2 * s, slack,
                   (vec3){0.6, 0, 0.8});
        assert_hit(hit_along(renderer, (vec3){0, 4.6 * s, 3 * s}, back), 2.2 * s, slack,
                   (vec3){0, 0.6, 0.8});
        assert_hit(hit_along(renderer, (vec3){0.6 * s, -3 * s, 0}, up), 2.2 * s, slack,
                   (vec3){0.6, -0.8, 0});
        /* From inside, and then past the corner that a cylinder would have. */
        assert_hit(hit_along(renderer, (vec3){0, s, 0}, up), 4 * s, slack, up);
        assert_hit(hit_along(renderer, (vec3){0, s, 0}, back), s, slack, back);
        assert_int_equal(hit_along(renderer, (vec3){0.8 * s, 4.8 * s, 3 * s}, back).object, -1);
    }
}

TEST(a_capsule_keeps_its_outline_from_a_million_radii) {
    photic_renderer *renderer = use_capsule((vec3){-3, -3, 1e6 - 2}, (vec3){3, 3, 1e6 + 2}, 1);
    for (int i = 0; i < RAYS; i++) {
        double along = 5.0 * i / RAYS - 2.5,
               aside = (i % 2 ? 0.999 : 1.001) * (i % 4 < 2 ? M_SQRT1_2 : -M_SQRT1_2);
        vec3 target = {along + aside, along - aside, 1e6};
        assert_int_equal(hit_along(renderer, (vec3){0, 0, 0}, target).object, i % 2 ? 0 : -1);
    }
}

TEST(a_hair_a_hundred_thousand_radii_long_is_round) {
    photic_renderer *renderer = use_capsule((vec3){-5e4, 0, 0}, (vec3){5e4, 0, 0}, 1);
    for (int i = 0; i < RAYS; i++) {
        photic_hit hit = hit_along(renderer, (vec3){1500.0 * i - 48000, 0.6, 3}, (vec3){0, 0, -1});
        assert_near(hit.t, 2.2, 1e-4);
        assert_near(hit.normal[1], 0.6, 1e-4);
    }
}

#define LIT_VIEW                                                                                   \
    "'camera': {'eye': [1,2,6], 'target': [0,0,0], 'height': 3}, 'render': {'size': [48,32], "     \
    "'samples': 1}, 'lights': [{'type': 'directional', 'direction': [1,-1,-2]}], 'ambient': 0.1, " \
    "'background': 0,"

static void assert_same_picture(const char *objects, const char *twin) {
    static vec3 expected[48 * 32];
    use_text(LIT_VIEW "'objects': [%s]", twin);
    const photic_picture *picture = render_view(NULL, 0);
    for (uint32_t i = 0; i < COUNT_OF(expected); i++)
        expected[i] = picture_pixel(picture, i % 48, i / 48);
    assert_true(picture_pixel(picture, 24, 16).x > 0.2);
    use_text(LIT_VIEW "'objects': [%s]", objects);
    picture = render_view(NULL, 0);
    for (uint32_t i = 0; i < COUNT_OF(expected); i++)
        assert_near(picture_pixel(picture, i % 48, i / 48).x, expected[i].x, 3e-3);
}

#define CAPSULE(start, end, radius)                                                                \
    "{'type': 'capsule', 'start': [" start "], 'end': [" end "], 'radius': " radius "}"

TEST(no_length_is_a_sphere_and_a_chain_has_no_seams) {
    assert_same_picture(CAPSULE("0,0,0", "0,0,0", "1"), "{'type': 'sphere'}");
    assert_same_picture(CAPSULE("-1.5,-0.6,0", "-0.5,-0.2,0", "0.7") "," CAPSULE(
                            "0,0,0", "-0.5,-0.2,0", "0.7") "," CAPSULE("0,0,0", "1.5,0.6,0", "0.7"),
                        CAPSULE("-1.5,-0.6,0", "1.5,0.6,0", "0.7"));
}

TEST(a_far_joint_is_not_shaded_by_its_own_chain) {
    use_text(
        "'camera': {'eye': [0,0,1000], 'target': [0,0,0], 'height': 0.0125}, 'render': {'size': "
        "[64,4], 'samples': 1}, 'lights': [{'type': 'directional', 'direction': [0,0,-1]}], "
        "'ambient': 0, 'background': 0, 'objects': [%s]",
        CAPSULE("-3,0,0", "0,0,0", "1") "," CAPSULE("0,0,0", "3,0,0", "1"));
    const photic_picture *picture = render_view(NULL, 0);
    double lit = picture_pixel(picture, 0, 2).x;
    assert_true(lit > 0.2);
    for (uint32_t x = 0; x < 64; x++)
        assert_true(picture_pixel(picture, x, 2).x > lit / 2);
}

TEST(each_half_has_the_colour_of_its_end) {
    const double positions[] = {0, 0, 9, 0, 0, 10, -2, 0, 0, 2, 0, 0}, radii[] = {0.1, 1};
    const uint8_t colors[] = {0, 0, 0, 0, 0, 0, 255, 0, 0, 0, 0, 255};
    photic_geometry bonds = {PHOTIC_CAPSULES, 2, .positions = {positions}, .radii = {radii},
                             .colors = {colors, PHOTIC_UINT8}};
    photic_scene *scene;
    uint32_t shape;
    assert_ok(photic_scene_create(&scene, &test_error));
    assert_ok(photic_scene_add_shape(scene, &bonds, &shape, &test_error));
    assert_ok(photic_scene_add_instance(scene, shape, 0, NULL, NULL, &test_error));
    photic_settings settings = photic_scene_settings(scene);
    settings.width = 12, settings.height = 1;
    photic_camera camera = photic_camera_defaults();
    vec3_store((vec3){0, 0, 5}, camera.eye);
    vec3_store((vec3){0, 0, 0}, camera.target);
    camera.projection = PHOTIC_ORTHOGRAPHIC;
    camera.height = 0.5;
    photic_picture picture;
    assert_ok(photic_render(use_scene(scene), &camera, &settings, 1U << PHOTIC_PASS_ALBEDO,
                            &picture, &test_error));
    for (size_t x = 0; x < settings.width; x++) {
        const float *albedo = (const float *)picture.passes[PHOTIC_PASS_ALBEDO] + 3 * x;
        assert_int_equal(albedo[0] > 0, x < 6);
        assert_int_equal(albedo[2] > 0, x >= 6);
    }
    photic_picture_free(&picture);
}

#define GLOWING                                                                                    \
    "'render': {'size': [8,8], 'integrator': 'path', 'samples': 1024, 'max_depth': 100}, "         \
    "'lights': [], 'background': 0, 'materials': {'m': {'diffuse': 0.5}, 'lamp': {'diffuse': %g, " \
    "'emission': 1}},"

/* A long tube at a height of twice its radius fills half of a plane's view, by cosine. */
TEST(a_glowing_tube_lights_a_floor_and_its_own_inside) {
    assert_grey(color_of(GLOWING LOOK_FROM("-3,1,0") "'objects': [" FACING_UP(
                             "0", "m") ", {'type': 'capsule', 'start': [0,2,-15], 'end': [0,2,15], "
                                       "'material': 'lamp'}]",
                         0.0),
                0.02, 0.25);
    assert_grey(
        color_of(GLOWING LOOK_FROM("0.1,0.2,0.3") "'objects': [{'type': 'capsule', 'start': "
                                                  "[0,0,-1], 'end': [0,1,1], 'material': 'lamp'}]",
                 0.5),
        0.02, 2);
}

/* Light sampling finds nearly all of a small lamp's light, so its caps must have their share. */
TEST(a_small_lamp_gives_light_by_its_outline) {
    vec3 lit = color_of(GLOWING LOOK_FROM("-3,1,0") "'objects': [" FACING_UP(
                            "0", "m") ", {'type': 'capsule', 'start': [0,10,-0.1], 'end': "
                                      "[0,10,0.1], 'radius': 0.1, 'material': 'lamp'}]",
                        0.0);
    assert_grey(lit, 0.02, 0.5 / M_PI * (0.2 * 0.2 + M_PI * 0.01) / 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sides_and_caps_lie_where_they_should_at_any_scale),
        cmocka_unit_test(a_capsule_keeps_its_outline_from_a_million_radii),
        cmocka_unit_test(a_hair_a_hundred_thousand_radii_long_is_round),
        cmocka_unit_test(no_length_is_a_sphere_and_a_chain_has_no_seams),
        cmocka_unit_test(a_far_joint_is_not_shaded_by_its_own_chain),
        cmocka_unit_test(each_half_has_the_colour_of_its_end),
        cmocka_unit_test(a_glowing_tube_lights_a_floor_and_its_own_inside),
        cmocka_unit_test(a_small_lamp_gives_light_by_its_outline),
    };
    return cmocka_run_group_tests_name("reference", tests, on_reference, close_renderer) +
           cmocka_run_group_tests_name("cpu layout", tests, on_cpu_layout, close_renderer) +
           cmocka_run_group_tests_name("gpu4 layout", tests, on_gpu4_layout, close_renderer);
}
