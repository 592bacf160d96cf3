/* Renderers, films and jobs. Some cases reach into the renderer, to force what is rare. */
#include "film/picture.h"
#include "schedule/renderer.h"
#include "schedule/sweep.h"
#include "support/jobs.h"

#include <float.h>
#include <limits.h>
#include <malloc.h>
#include <omp.h>
#include <pthread.h>
#include <sys/stat.h>

#define assert_refused(call, text) assert_fails(call, PHOTIC_ERROR_INPUT, text)

static const photic_renderer_options on_device = {.device = "0"};
static const photic_renderer_options on_reference = {.device = "reference"};

TEST(a_film_ends_with_the_bits_of_one_shot) {
    test_job test;
    test_job_open(&test, on_device);
    photic_settings *settings = &test.job.settings;
    settings->width = 37, settings->height = 29, settings->samples = 11;
    test.job.passes = ALL_PASSES;
    assert_ok(test_job_run(&test));

    photic_film *film;
    photic_picture picture = {0};
    assert_ok(
        photic_film_create(test.renderer, test.cameras, settings, ALL_PASSES, &film, &test_error));
    const uint32_t steps[][2] = {{0, 0}, {1, 1}, {3, 4}, {UINT32_MAX, 11}, {1, 11}};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        photic_picture_free(&picture);
        assert_ok(photic_film_add_samples(film, steps[i][0], NULL, &test_error));
        assert_ok(photic_film_picture(film, &picture, &test_error));
        assert_int_equal(picture.samples, steps[i][1]);
        assert_near(picture.color[3], i > 0, 0);
    }
    assert_same_picture(&picture, &test.pictures[0]);
    photic_picture_free(&picture);
    photic_film_destroy(film);
    test_job_close(&test);
}

TEST(views_arrive_in_order) {
    test_job test;
    test_job_open(&test, on_device);
    test.job.view_count = JOB_VIEWS;
    assert_ok(test_job_run(&test));
    assert_int_equal(photic_renderer_stats(test.renderer).rays.camera, JOB_VIEWS * 16 * 12 * 8);
    assert_job_matches(&test, test.renderer);
    assert_memory_not_equal(test.pictures[0].color, test.pictures[1].color, 16 * 12 * 16);
    test_job_close(&test);
}

static void assert_whole_but_unfinished(const photic_picture *picture, uint32_t wanted) {
    assert_in_range(picture->samples, 1, wanted - 1);
    for (size_t i = 0; i < (size_t)picture->width * picture->height; i++)
        assert_near(picture->color[4 * i + 3], 1, 0);
}

TEST(a_cancelled_job_delivers_a_whole_picture) {
    test_job test;
    test_job_open(&test, on_device);
    test.job.view_count = 2;
    test.job.settings.samples = 1000000;
    test.cancel_at = 1e-9;
    assert_fails(test_job_run(&test), PHOTIC_CANCELLED, "cancelled");
    assert_int_equal(test.delivered, 1);
    assert_whole_but_unfinished(&test.pictures[0], 1000000);
    test_job_close(&test);
}

TEST(a_time_limit_leaves_every_view_whole) {
    test_job test;
    test_job_open(&test, on_device);
    test.job.view_count = 3;
    test.job.settings.samples = 1000000;
    test.job.settings.width = test.job.settings.height = 64;
    test.job.time_limit = 1e-6;
    assert_ok(test_job_run(&test));
    assert_int_equal(test.delivered, 3);
    for (int view = 0; view < 3; view++)
        assert_whole_but_unfinished(&test.pictures[view], 1000000);
    test_job_close(&test);
}

static void init_film(film *film, uint32_t width, uint32_t height, uint32_t samples) {
    view view = {.stage.settings = {.width = width, .height = height, .samples = samples}};
    assert_ok(film_init(film, &view, PLANES_COLOR, NULL, &test_error));
}

TEST(a_gpu_looks_and_then_leaps_in_brief_units) {
    film film;
    init_film(&film, 1024, 768, 64);
    film.view.stage.settings.integrator = PHOTIC_PATH;
    double pixels = 1024 * 768, work = 0;
    budget budget = {
        .own = 10 * pixels, .total = 10 * pixels, .longest_leap = INFINITY, .device.is_gpu = true};
    for (work_unit unit; sweep_claim(&film, &budget, &unit);) {
        sweep_settle(&film, &unit, UNIT_DONE);
        assert_true(film_take_survey(&film).fewest > 0);
        unit.sample_count += unit.retaken;
        assert_true(unit_work(&unit) <= 2 * budget.own);
        work += unit_work(&unit);
    }
    assert_near(work / pixels, 64 + 2, 0);
    film_release(&film);
}

TEST(a_cpu_leaps_as_far_as_its_goal_and_its_time_allow) {
    /* At this size its early courses begin at samples 10, 30 and 90. */
    const struct {
        uint32_t goal, first_depth;
        double time_in_samples;
    } cases[] = {{200, 91, INFINITY}, {90, 31, INFINITY}, {200, 31, 60}, {200, 1, 5}, {200, 1, -1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        film film;
        init_film(&film, 100, 100, cases[i].goal);
        film.view.stage.settings.integrator = PHOTIC_PATH;
        budget budget = {.own = 1e4,
                         .total = 1e4,
                         .longest_leap = cases[i].time_in_samples * 1e4,
                         .device.is_cpu = true};
        work_unit unit;
        assert_true(sweep_claim(&film, &budget, &unit));
        assert_int_equal(unit.band.row_count, 100);
        assert_int_equal(unit.sample_count, cases[i].first_depth);
        film_release(&film);
    }
}

TEST(units_fit_their_budget_and_samples_advance_evenly) {
    film film;
    init_film(&film, 100, 203, 500);
    uint64_t random = 1;
    double work = 0;
    work_unit unit;
    for (;;) {
        double size = 800 * pow(100, test_random(&random));
        if (!sweep_claim(&film, &(budget){.own = size, .total = size}, &unit))
            break;
        assert_int_equal(unit.band.first_row % BAND_ALIGNMENT, 0);
        assert_true(unit_work(&unit) > 0 && unit_work(&unit) <= 2 * size);
        work += unit_work(&unit);
        sweep_settle(&film, &unit, UNIT_DONE);
        film_survey survey = film_take_survey(&film);
        assert_true(survey.most - survey.fewest <= 5 + survey.fewest / 5);
    }
    assert_near(work, 100 * 203 * 500, 0);
    assert_true(film_take_survey(&film).complete);
    film_release(&film);
}

TEST(a_slow_worker_leaves_no_band_behind) {
    film film;
    init_film(&film, 100, 80, 100000);
    const budget fast = {.own = 8e5, .total = 8e5};
    const budget slow = {.own = 800, .total = 8e5, .is_slow = true};
    for (int turn = 0; turn < 50; turn++) {
        work_unit small, large;
        assert_true(sweep_claim(&film, &slow, &small));
        assert_true(sweep_claim(&film, &fast, &large));
        sweep_settle(&film, &large, UNIT_DONE);
        sweep_settle(&film, &small, UNIT_DONE);
    }
    film_survey survey = film_take_survey(&film);
    assert_true(survey.fewest > survey.most / 2);
    film_release(&film);
}

TEST(a_quick_picture_is_one_unit) {
    film film;
    init_film(&film, 100, 203, 4);
    work_unit unit;
    assert_true(sweep_claim(&film, &(budget){.own = 1e6, .total = 1e6}, &unit));
    assert_near(unit_work(&unit), 100 * 203 * 4, 0);
    film_release(&film);
}

TEST(no_nan_or_infinity_reaches_a_picture) {
    film film;
    init_film(&film, 1, 1, 2);
    memcpy(film.pixels.planes[PLANE_COLOR], (float[]){NAN, INFINITY, 3, 2}, 4 * sizeof(float));
    film.progress[0].samples = 2;
    film_develop(&film, &film.pixels);
    photic_picture picture = picture_from_band(&film.pixels, PLANES_COLOR, 2);
    assert_memory_equal(picture.color, ((float[]){0, FLT_MAX, 1.5F, 1}), 4 * sizeof(float));
    photic_picture_free(&picture);
    film_release(&film);
}

typedef struct lone_render {
    const test_job *test;
    photic_picture picture;
    photic_status status;
} lone_render;

static void *render_alone(void *argument) {
    lone_render *render = argument;
    const test_job *test = render->test;
    photic_renderer *renderer;
    render->status = photic_renderer_create(&on_device, &renderer, NULL);
    if (render->status == PHOTIC_OK)
        render->status = photic_renderer_set_scene(renderer, test->scene, 0, NULL);
    if (render->status == PHOTIC_OK)
        render->status =
            photic_render(renderer, test->cameras, &test->job.settings, 0, &render->picture, NULL);
    photic_renderer_destroy(renderer);
    return NULL;
}

TEST(separate_renderers_work_from_separate_threads) {
    test_job test;
    test_job_open(&test, on_device);
    test.job.settings.samples = 200;
    assert_ok(test_job_run(&test));
    pthread_t threads[4];
    lone_render renders[COUNT_OF(threads)];
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        renders[i] = (lone_render){.test = &test};
        assert_int_equal(pthread_create(&threads[i], NULL, render_alone, &renders[i]), 0);
    }
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        pthread_join(threads[i], NULL);
        assert_int_equal(renders[i].status, PHOTIC_OK);
        assert_same_picture(&renders[i].picture, &test.pictures[0]);
        photic_picture_free(&renders[i].picture);
    }
    test_job_close(&test);
}

static size_t heap_after_cycles(photic_renderer_options options, int count) {
    for (int cycle = 0; cycle < count; cycle++) {
        test_job test;
        test_job_open(&test, options);
        test.job.settings.integrator = PHOTIC_PHONG;
        test.job.settings.width = test.job.settings.height = 2;
        assert_ok(test_job_run(&test));
        test_job_close(&test);
    }
    return mallinfo2().uordblks;
}

/* A driver's caches grow for hundreds of cycles, so only AddressSanitizer's check at exit judges
 * those on a device. */
TEST(a_thousand_cycles_leak_nothing) {
    const size_t smallest_block = 32;
    omp_set_num_threads(1); /* spinning threads would take most of the time on a busy machine */
    heap_after_cycles(on_device, 20);
    size_t before = heap_after_cycles(on_reference, 100);
    assert_true(heap_after_cycles(on_reference, 1000) < before + 1000 * smallest_block / 2);
}

/* In place of the helper program, a script that says that it is ready and then fails. */
TEST(a_failed_denoiser_costs_no_picture) {
    char real_helper[PATH_MAX];
    snprintf(real_helper, sizeof real_helper, "%s", getenv("PHOTIC_HELPER"));
    const char *script = scratch_text("helper", "#!/bin/sh\nhead -c 16 /dev/zero >&0\nexit 1\n");
    assert_int_equal(chmod(script, S_IRWXU), 0);
    setenv("PHOTIC_HELPER", script, 1);
    test_job test;
    test_job_open(&test, on_reference);
    test.job.settings.denoise = true;
    assert_fails(test_job_run(&test), PHOTIC_ERROR_SYSTEM, "the picture is kept");
    assert_int_equal(test.delivered, 1);
    photic_picture picture;
    assert_fails(
        photic_render(test.renderer, test.cameras, &test.job.settings, 0, &picture, &test_error),
        PHOTIC_ERROR_SYSTEM, "not denoised");
    assert_null(picture.color);
    setenv("PHOTIC_HELPER", real_helper, 1);
    test.job.settings.denoise = false;
    assert_job_matches(&test, test.renderer);
    test_job_close(&test);
}

TEST(a_renderer_takes_another_scene) {
    test_job test;
    test_job_open(&test, on_device);
    photic_scene *other;
    assert_ok(
        photic_scene_load(PHOTIC_SOURCE_DIR "/scenes/sphere.json", NULL, &other, &test_error));
    assert_ok(test_job_run(&test));
    assert_ok(photic_renderer_set_scene(test.renderer, other, 0, &test_error));
    photic_ray ray = {{-3, 1, 0}, {0, -1, 0}, 0, 2};
    uint8_t blocked;
    assert_ok(photic_trace_any(test.renderer, &ray, 1, &blocked, &test_error));
    assert_int_equal(blocked, 0);
    assert_ok(photic_renderer_set_scene(test.renderer, test.scene, 0, &test_error));
    assert_ok(photic_trace_any(test.renderer, &ray, 1, &blocked, &test_error));
    assert_int_equal(blocked, 1);
    assert_job_matches(&test, test.renderer);
    test_job_close(&test);
    photic_scene_destroy(other);
}

TEST(a_film_keeps_its_picture_when_the_scene_is_swapped) {
    test_job test;
    test_job_open(&test, on_device);
    test.job.passes = PHOTIC_PASS_BIT(PHOTIC_PASS_POSITION);
    assert_ok(test_job_run(&test));
    photic_film *film;
    assert_ok(photic_film_create(test.renderer, test.cameras, &test.job.settings, test.job.passes,
                                 &film, &test_error));
    assert_ok(photic_film_add_samples(film, UINT32_MAX, NULL, &test_error));
    photic_scene *other;
    assert_ok(
        photic_scene_load(PHOTIC_SOURCE_DIR "/scenes/sphere.json", NULL, &other, &test_error));
    assert_ok(photic_renderer_set_scene(test.renderer, other, 0, &test_error));
    assert_refused(photic_film_add_samples(film, 1, NULL, &test_error), "changed its scene");
    photic_picture picture;
    assert_ok(photic_film_picture(film, &picture, &test_error));
    assert_same_picture(&picture, &test.pictures[0]);
    photic_picture_free(&picture);
    photic_film_destroy(film);
    test_job_close(&test);
    photic_scene_destroy(other);
}

TEST(edges_lose_none_of_a_pictures_rays) {
    test_job test;
    test_job_open(&test, on_device);
    assert_ok(test_job_run(&test));
    photic_ray_counts plain = photic_renderer_stats(test.renderer).rays;
    test.job.settings.edges = true;
    assert_ok(test_job_run(&test));
    photic_ray_counts both = photic_renderer_stats(test.renderer).rays;
    assert_true(both.camera > 2 * plain.camera && plain.secondary > 0);
    assert_int_equal(both.secondary, 2 * plain.secondary);
    test_job_close(&test);
}

static void check_odd_rays(photic_renderer_options options) {
    test_job test;
    test_job_open(&test, options);
    const photic_ray rays[] = {{{0, 1, 5}, {0, 0, -2}, 0, INFINITY},
                               {{NAN, 1, 5}, {0, 0, -1}, 0, INFINITY},
                               {{0, 1, INFINITY}, {0, 0, -1}, 0, INFINITY},
                               {{0, 1, 5}, {0, 0, -INFINITY}, 0, INFINITY},
                               {{0, 1, 5}, {0, NAN, -1}, 0, INFINITY},
                               {{0, 1, 0}, {0, 0, 0}, 0, INFINITY},
                               {{0, 1, 5}, {0, 0, -1}, NAN, INFINITY},
                               {{0, 1, 5}, {0, 0, -1}, 0, NAN},
                               {{0, 1, 5}, {0, 0, -1}, 9, 1}};
    photic_hit hits[COUNT_OF(rays)];
    uint8_t blocked[COUNT_OF(rays)];
    assert_ok(photic_trace(test.renderer, rays, COUNT_OF(rays), hits, &test_error));
    assert_ok(photic_trace_any(test.renderer, rays, COUNT_OF(rays), blocked, &test_error));
    assert_near(hits[0].t, 2, 1e-6);
    for (size_t i = 0; i < COUNT_OF(rays); i++) {
        assert_int_equal(hits[i].object, i == 0 ? 0 : -1);
        assert_int_equal(blocked[i], i == 0);
        assert_int_equal(isinf(hits[i].t) != 0, i > 0);
    }
    test_job_close(&test);
}

TEST(rays_that_are_not_finite_miss) {
    check_odd_rays(on_device);
    check_odd_rays(on_reference);
}

TEST(bad_options_are_refused) {
    photic_error *e = &test_error;
    photic_renderer *renderer;
    assert_refused(photic_renderer_create(NULL, NULL, e), "renderer");
    const char *devices[] = {"", "GPU", "0,", ",0", "-1", "0 1", "99999999999999999999"};
    for (size_t i = 0; i < COUNT_OF(devices); i++)
        assert_refused(
            photic_renderer_create(&(photic_renderer_options){.device = devices[i]}, &renderer, e),
            "auto, gpu, cpu");
    assert_refused(photic_renderer_create(&(photic_renderer_options){.layout = 7}, &renderer, e),
                   "layout");
    assert_refused(
        photic_renderer_create(&(photic_renderer_options){.link_count = 1}, &renderer, e), "link");

    photic_scene *scene;
    photic_hit hit;
    assert_ok(photic_scene_load(JOB_SCENE, NULL, &scene, e));
    assert_ok(photic_renderer_create(&(photic_renderer_options){.device = "999"}, &renderer, e));
    assert_refused(photic_renderer_set_scene(renderer, NULL, 0, e), "scene");
    assert_refused(photic_renderer_set_scene(renderer, scene, NAN, e), "rays");
    for (int attempt = 0; attempt < 2; attempt++)
        assert_fails(photic_renderer_set_scene(renderer, scene, 0, e), PHOTIC_ERROR_DEVICE, "999");
    assert_refused(photic_trace(renderer, &(photic_ray){0}, 1, &hit, e), "has no scene");
    assert_refused(photic_scene_memory(scene, PHOTIC_LAYOUT_AUTO, NULL, e), "result");
    photic_renderer_destroy(renderer);
    photic_scene_destroy(scene);
}

TEST(bad_arguments_are_refused) {
    test_job test;
    test_job_open(&test, on_reference);
    photic_error *e = &test_error;
    photic_renderer *r = test.renderer;
    photic_camera *camera = test.cameras;
    photic_settings settings = test.job.settings;
    photic_picture picture;
    photic_film *film;
    assert_refused(photic_render(NULL, camera, &settings, 0, &picture, e), "renderer");
    assert_refused(photic_render(r, NULL, &settings, 0, &picture, e), "camera");
    assert_refused(photic_render(r, camera, NULL, 0, &picture, e), "settings");
    assert_refused(photic_render(r, camera, &settings, 0, NULL, e), "picture");
    assert_refused(photic_render(r, camera, &settings, ALL_PASSES + 1, &picture, e), "passes");
    assert_refused(photic_film_create(r, camera, NULL, 0, &film, e), "settings");
    assert_refused(photic_film_create(r, camera, &settings, 0, NULL, e), "film");
    assert_refused(photic_film_add_samples(NULL, 1, NULL, e), "film");
    assert_refused(photic_film_picture(NULL, &picture, e), "film");
    assert_refused(photic_trace64(r, NULL, 1, &(photic_hit){0}, e), "rays");
    assert_refused(photic_trace_any64(r, &(photic_ray64){0}, 1, NULL, e), "results");
    assert_ok(photic_trace(r, NULL, 0, NULL, e));
    assert_refused(photic_renderer_serve(r, NULL, e), "link");
    assert_refused(photic_render_job(r, NULL, e), "job");
    assert_int_equal(photic_render_job(NULL, &test.job, NULL), PHOTIC_ERROR_INPUT);
    const uint32_t widths[] = {0, UINT32_MAX};
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        settings.width = widths[i];
        assert_refused(photic_render(r, camera, &settings, 0, &picture, e), "size");
    }
    test.job.time_limit = NAN;
    assert_refused(test_job_run(&test), "time limit");
    test.job.time_limit = 0;
    test.job.view_count = 3;
    test.cameras[2].eye[1] = NAN;
    assert_refused(test_job_run(&test), "view 2");
    assert_int_equal(test.delivered, 0);
    photic_picture_free(NULL);
    photic_film_destroy(NULL);
    photic_renderer_destroy(NULL);
    test_job_close(&test);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_film_ends_with_the_bits_of_one_shot),
        cmocka_unit_test(views_arrive_in_order),
        cmocka_unit_test(a_cancelled_job_delivers_a_whole_picture),
        cmocka_unit_test(a_time_limit_leaves_every_view_whole),
        cmocka_unit_test(a_gpu_looks_and_then_leaps_in_brief_units),
        cmocka_unit_test(a_cpu_leaps_as_far_as_its_goal_and_its_time_allow),
        cmocka_unit_test(units_fit_their_budget_and_samples_advance_evenly),
        cmocka_unit_test(a_slow_worker_leaves_no_band_behind),
        cmocka_unit_test(a_quick_picture_is_one_unit),
        cmocka_unit_test(no_nan_or_infinity_reaches_a_picture),
        cmocka_unit_test(separate_renderers_work_from_separate_threads),
        cmocka_unit_test(a_thousand_cycles_leak_nothing),
        cmocka_unit_test(a_failed_denoiser_costs_no_picture),
        cmocka_unit_test(a_renderer_takes_another_scene),
        cmocka_unit_test(a_film_keeps_its_picture_when_the_scene_is_swapped),
        cmocka_unit_test(edges_lose_none_of_a_pictures_rays),
        cmocka_unit_test(rays_that_are_not_finite_miss),
        cmocka_unit_test(bad_options_are_refused),
        cmocka_unit_test(bad_arguments_are_refused)};
    photic_prepare_drivers();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
