/* Jobs of many small views, pictures as bytes, and callers' buffers. Each must give the bits of a
 * view that is rendered by itself and tone-mapped on the host. */
#include "base/error.h"
#include "support/jobs.h"

#include <string.h>

enum {
    /* Tiles hang over the right and the lower edge. */
    WIDTH = 21,
    HEIGHT = 14,
    PIXELS = WIDTH * HEIGHT
};

static test_job test;

static int open_job(photic_layout layout) {
    test_job_open(&test, (photic_renderer_options){.device = "0", .layout = layout});
    test.job.view_count = JOB_VIEWS;
    test.job.settings.width = WIDTH, test.job.settings.height = HEIGHT;
    return 0;
}

static int with_cpu_layout(void **state) {
    (void)state;
    return open_job(PHOTIC_LAYOUT_CPU);
}

static int with_gpu_layout(void **state) {
    (void)state;
    return open_job(PHOTIC_LAYOUT_GPU);
}

static int close_job(void **state) {
    (void)state;
    test_job_close(&test);
    return 0;
}

static void assert_bytes_match(uint32_t view, const uint8_t *rgba8) {
    photic_picture alone;
    uint8_t expected[4 * PIXELS];
    assert_ok(photic_render(test.renderer, &test.cameras[view], &test.job.settings, 0, &alone,
                            &test_error));
    assert_ok(photic_picture_tonemap(&alone, &test.job.settings, expected, &test_error));
    assert_memory_equal(rgba8, expected, sizeof expected);
    photic_picture_free(&alone);
}

TEST(views_in_one_launch_have_their_own_bits) {
    photic_settings *settings = &test.job.settings;
    test.job.passes = ALL_PASSES;
    settings->samples = 7;
    settings->floor = true;
    test.cameras[1].aperture = 0.1;
    for (settings->integrator = 0; settings->integrator <= PHOTIC_PATH; settings->integrator++) {
        assert_ok(test_job_run(&test));
        assert_job_matches(&test, test.renderer);
    }
}

TEST(a_view_keeps_its_bits_beside_a_fisheye) {
    test.job.settings.integrator = PHOTIC_PHONG;
    test.cameras[2].lens = PHOTIC_FISHEYE;
    assert_ok(test_job_run(&test));
    assert_job_matches(&test, test.renderer);
}

TEST(bytes_are_those_of_the_hosts_tone_map) {
    photic_settings *settings = &test.job.settings;
    test.job.color_form = PHOTIC_COLOR_BYTES;
    settings->samples = 7;
    for (uint32_t i = 0; i < 12; i++) {
        settings->tonemap = i % 3;
        settings->transparent = i / 3 % 2;
        settings->exposure = 0.37 * i - 1;
        test.job.view_count = i < 6 ? JOB_VIEWS : 1;
        assert_ok(test_job_run(&test));
        for (uint32_t view = 0; view < test.job.view_count; view++) {
            assert_null(test.pictures[view].color);
            assert_bytes_match(view, test.pictures[view].rgba8);
        }
    }
    assert_ok(photic_picture_save(test.pictures, settings, scratch_path("a.png"), &test_error));
    assert_fails(photic_picture_save(test.pictures, settings, scratch_path("a.npy"), &test_error),
                 PHOTIC_ERROR_INPUT, "only bytes");
}

TEST(a_caller_gives_its_own_buffers) {
    static float color[JOB_VIEWS][4 * PIXELS];
    static uint8_t rgba8[JOB_VIEWS][4 * PIXELS];
    static double positions[JOB_VIEWS][3 * PIXELS];
    test.job.color_form = PHOTIC_COLOR_BOTH;
    test.job.passes = PHOTIC_PASS_BIT(PHOTIC_PASS_POSITION) | PHOTIC_PASS_BIT(PHOTIC_PASS_DEPTH);
    test.job.buffers = (photic_buffers){color[0], rgba8[0], {[PHOTIC_PASS_POSITION] = positions}};
    /* With a time limit, each view has a film of its own. */
    for (int limit = 0; limit <= 1000; limit += 1000) {
        memset(color, 0xFF, sizeof color), memset(rgba8, 0x55, sizeof rgba8);
        test.job.time_limit = limit;
        assert_ok(test_job_run(&test));
        assert_job_matches(&test, test.renderer);
        for (uint32_t view = 0; view < JOB_VIEWS; view++) {
            assert_ptr_equal(test.pictures[view].color, color[view]);
            assert_ptr_equal(test.pictures[view].passes[PHOTIC_PASS_POSITION], positions[view]);
            assert_bytes_match(view, rgba8[view]);
        }
    }
    test.job.deliver = NULL;
    assert_fails(test_job_run(&test), PHOTIC_ERROR_INPUT, "a buffer for all");
    test.job.passes = 0;
    test.job.time_limit = 0;
    memset(rgba8, 0x55, sizeof rgba8);
    assert_ok(test_job_run(&test));
    assert_bytes_match(JOB_VIEWS - 1, rgba8[JOB_VIEWS - 1]);
}

typedef struct long_job {
    uint32_t delivered, refused;
    bool cancels;
} long_job;

static photic_status take_picture(void *user, uint32_t view, photic_picture *picture,
                                  photic_error *error) {
    long_job *run = user;
    assert_int_equal(view, run->delivered++);
    assert_same_picture(picture, &test.pictures[view % JOB_VIEWS]);
    photic_picture_free(picture);
    return view == run->refused ? FAIL_INPUT(error, "no room") : PHOTIC_OK;
}

static bool go_on(void *user, double done) {
    return !((long_job *)user)->cancels || done == 0;
}

TEST(batch_follows_batch_until_the_job_ends) {
    enum {
        VIEWS = 6000
    };
    static photic_camera cameras[VIEWS];
    test.job.settings.integrator = PHOTIC_PHONG;
    test.job.settings.samples = 1;
    assert_ok(test_job_run(&test));
    for (int i = 0; i < VIEWS; i++)
        cameras[i] = test.cameras[i % JOB_VIEWS];
    long_job run = {.refused = VIEWS};
    photic_job job = {cameras,      VIEWS, test.job.settings,
                      take_picture, &run,  .progress = {go_on, &run}};
    assert_ok(photic_render_job(test.renderer, &job, &test_error));
    assert_int_equal(run.delivered, VIEWS);
    run = (long_job){.refused = 3};
    assert_fails(photic_render_job(test.renderer, &job, &test_error), PHOTIC_ERROR_INPUT,
                 "no room");
    assert_int_equal(run.delivered, 4);
    run = (long_job){.refused = VIEWS, .cancels = true};
    assert_fails(photic_render_job(test.renderer, &job, &test_error), PHOTIC_CANCELLED,
                 "cancelled");
    assert_in_range(run.delivered, 2, VIEWS - 1);
}

int main(void) {
#define ON(layout, name) cmocka_unit_test_setup_teardown(name, with_##layout##_layout, close_job)
    const struct CMUnitTest tests[] = {ON(cpu, views_in_one_launch_have_their_own_bits),
                                       ON(gpu, views_in_one_launch_have_their_own_bits),
                                       ON(cpu, a_view_keeps_its_bits_beside_a_fisheye),
                                       ON(gpu, bytes_are_those_of_the_hosts_tone_map),
                                       ON(cpu, a_caller_gives_its_own_buffers),
                                       ON(cpu, batch_follows_batch_until_the_job_ends)};
    photic_prepare_drivers();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
