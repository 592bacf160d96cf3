/* What `photic verify` does not reach: the denoiser's guides, and photic_verify's own edges. */
#include "launch/launch.h"
#include "reference/reference.h"
#include "support/pictures.h"

enum {
    SIDE = 16,
    SAMPLES = 256,
    GUIDES = 6 * SIDE * SIDE
};

static void render_guides(const stage *stage, float on_device[GUIDES], float truth[GUIDES]) {
    static float color[4 * SIDE * SIDE];
    work_unit unit = {{SIDE, 0, SIDE, .planes = {color, truth}}, 0, SAMPLES, INFINITY, 0};
    photic_ray_counts rays = {0};
    reference *reference;
    assert_ok(reference_create(stage->scene, &reference, &test_error));
    assert_ok(reference_render(reference, stage, &unit, &rays, &test_error));
    reference_destroy(reference);

    device *device;
    flat_scene *flat;
    launcher *renderer;
    assert_ok(device_open(0, &(photic_notices){0}, &device, &test_error));
    assert_ok(flat_scene_create(stage->scene, PHOTIC_LAYOUT_CPU, 0, &flat, &test_error));
    assert_ok(launcher_create(device, &renderer, &test_error));
    assert_ok(launcher_set_scene(renderer, flat, &test_error));
    unit.band.planes[PLANE_GUIDES] = on_device;
    assert_ok(launcher_render(renderer, stage, &unit, NULL, &test_error));
    launcher_destroy(renderer);
    flat_scene_destroy(flat);
    device_close(device);
}

TEST(guides_agree_with_the_reference) {
    photic_scene *scene;
    assert_ok(photic_scene_load_builtin("verify/path", NULL, &scene, &test_error));
    photic_settings settings = photic_scene_settings(scene);
    settings.width = settings.height = SIDE;
    settings.samples = SAMPLES;
    settings.max_depth = 2;
    photic_camera camera;
    assert_ok(photic_scene_camera(scene, &settings, 0, &camera, &test_error));
    for (settings.integrator = 0; settings.integrator <= PHOTIC_PATH; settings.integrator++) {
        stage stage;
        assert_ok(stage_prepare(scene, &camera, &settings, &stage, &test_error));
        static float on_device[GUIDES], truth[GUIDES];
        render_guides(&stage, on_device, truth);
        /* The lower left corner sees only the ground. */
        const float *corner = truth + (size_t)6 * SIDE * (SIDE - 1);
        assert_color(vec3_from_floats(corner), 1e-4, 0.6 * SAMPLES, 0.55 * SAMPLES, 0.5 * SAMPLES);
        assert_color(vec3_from_floats(corner + 3), 1e-4, 0, SAMPLES, 0);
        /* The two cover an edge with other points. */
        for (size_t i = 0; i < GUIDES; i++)
            assert_near(on_device[i] / SAMPLES, truth[i] / SAMPLES, 0.05);
    }
    photic_scene_destroy(scene);
}

TEST(the_albedo_guide_has_the_colour_of_mirrors_and_glass) {
    static const char *const materials[] = {
        "'diffuse': 0, 'reflection': [0.2,0.5,0.8]",
        "'diffuse': [0.1,0,0], 'transmission': [0.1,0.5,0.8]",
        "'type': 'pbr', 'base_color': [0.2,0.5,0.8], 'metallic': 1, 'roughness': 0",
        "'type': 'pbr', 'base_color': [0.2,0.5,0.8], 'transmission': 1, 'roughness': 0",
        "'type': 'pbr', 'base_color': 0, 'ior': 19, 'specular_color': [0.2469,0.6173,0.9877]"};
    for (size_t i = 0; i < COUNT_OF(materials); i++) {
        photic_scene *scene =
            scene_of_text(LOOK_FROM("0,1,0") "'materials': {'m': {%s}}, 'objects': [" BALL(
                              "0,-1,0", "1", "m") "]",
                          materials[i]);
        photic_settings settings = photic_scene_settings(scene);
        settings.width = settings.height = SIDE;
        photic_camera camera;
        assert_ok(photic_scene_camera(scene, &settings, 0, &camera, &test_error));
        for (settings.integrator = 0; settings.integrator <= PHOTIC_PATH;
             settings.integrator += 2) {
            stage stage;
            assert_ok(stage_prepare(scene, &camera, &settings, &stage, &test_error));
            static float guides[2][GUIDES];
            render_guides(&stage, guides[0], guides[1]);
            for (int k = 0; k < 2; k++)
                assert_color(vec3_scale(vec3_from_floats(guides[k]), 1.0 / SAMPLES), 1e-3, 0.2, 0.5,
                             0.8);
        }
        photic_scene_destroy(scene);
    }
}

static bool stop_halfway(void *user, double done) {
    double *last = user;
    assert_true(done >= *last && done <= 1);
    *last = done;
    return done < 0.5;
}

TEST(verification_reports_progress_and_can_be_cancelled) {
    photic_scene *scene;
    assert_ok(photic_scene_load_builtin("sphere", NULL, &scene, &test_error));
    photic_renderer *renderer = use_scene(scene);
    photic_settings settings = photic_scene_settings(scene);
    settings.width = settings.height = 200;
    photic_camera camera;
    assert_ok(photic_scene_camera(scene, &settings, 0, &camera, &test_error));
    double last = 0;
    photic_progress progress = {stop_halfway, &last};
    photic_verdict verdict;
    assert_fails(
        photic_verify(renderer, scene, &camera, &settings, &progress, &verdict, &test_error),
        PHOTIC_CANCELLED, "interrupted");
    assert_false(verdict.passed);
    assert_fails(photic_verify(renderer, NULL, &camera, &settings, NULL, &verdict, &test_error),
                 PHOTIC_ERROR_INPUT, "NULL");
    assert_fails(photic_verify_scene_load(1000, &scene, &test_error), PHOTIC_ERROR_INPUT, "1000");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(guides_agree_with_the_reference),
        cmocka_unit_test(the_albedo_guide_has_the_colour_of_mirrors_and_glass),
        cmocka_unit_test(verification_reports_progress_and_can_be_cancelled),
    };
    return cmocka_run_group_tests(tests, on_reference, close_renderer);
}
