#include "support/jobs.h"

#include "film/unit.h"

static void keep_notice(void *user, const char *message) {
    test_job *test = user;
    if (!strstr(message, "compiling"))
        strncat(test->notices, message, sizeof test->notices - strlen(test->notices) - 1);
}

static photic_status keep_picture(void *user, uint32_t view, photic_picture *picture,
                                  photic_error *error) {
    (void)error;
    test_job *test = user;
    assert_int_equal(view, test->delivered++);
    test->pictures[view] = *picture;
    return PHOTIC_OK;
}

static bool go_on(void *user, double done) {
    const test_job *test = user;
    assert_true(done >= 0 && done <= 1);
    return test->cancel_at == 0 || done < test->cancel_at;
}

void test_job_open(test_job *test, photic_renderer_options options) {
    *test = (test_job){0};
    options.notices = (photic_notices){keep_notice, test};
    assert_ok(photic_renderer_create(&options, &test->renderer, &test_error));
    assert_ok(photic_scene_load(JOB_SCENE, NULL, &test->scene, &test_error));
    assert_ok(photic_renderer_set_scene(test->renderer, test->scene, 0, &test_error));
    test->job = (photic_job){.cameras = test->cameras,
                             .view_count = 1,
                             .settings = photic_scene_settings(test->scene),
                             .deliver = keep_picture,
                             .user = test,
                             .progress = {go_on, test}};
    for (int view = 0; view < JOB_VIEWS; view++) {
        assert_ok(photic_scene_camera(test->scene, &test->job.settings, 0, &test->cameras[view],
                                      &test_error));
        test->cameras[view].eye[0] += view;
    }
}

static void drop_pictures(test_job *test) {
    for (int view = 0; view < JOB_VIEWS; view++)
        photic_picture_free(&test->pictures[view]);
    test->delivered = 0;
}

void test_job_close(test_job *test) {
    drop_pictures(test);
    photic_renderer_destroy(test->renderer);
    photic_scene_destroy(test->scene);
}

photic_status test_job_run(test_job *test) {
    drop_pictures(test);
    return photic_render_job(test->renderer, &test->job, &test_error);
}

void assert_same_picture(const photic_picture *a, const photic_picture *b) {
    assert_int_equal(a->width, b->width);
    assert_int_equal(a->height, b->height);
    assert_int_equal(a->samples, b->samples);
    size_t pixels = (size_t)a->width * a->height;
    assert_true(memcmp(a->color, b->color, pixels * 4 * sizeof(float)) == 0);
    for (int pass = 0; pass < PHOTIC_PASS_COUNT; pass++) {
        assert_int_equal(!a->passes[pass], !b->passes[pass]);
        size_t bytes = pixels * pass_pixel_bytes((photic_pass)pass);
        if (a->passes[pass] && b->passes[pass])
            assert_true(memcmp(a->passes[pass], b->passes[pass], bytes) == 0);
    }
}

static photic_status take_first_flow(void *user, uint32_t view, photic_picture *picture,
                                     photic_error *error) {
    (void)error;
    photic_picture *alone = user;
    if (view == 0)
        memcpy(alone->passes[PHOTIC_PASS_FLOW], picture->passes[PHOTIC_PASS_FLOW],
               (size_t)alone->width * alone->height * pass_pixel_bytes(PHOTIC_PASS_FLOW));
    photic_picture_free(picture);
    return PHOTIC_OK;
}

void assert_job_matches(const test_job *test, photic_renderer *renderer) {
    assert_int_equal(test->delivered, test->job.view_count);
    for (uint32_t view = 0; view < test->delivered; view++) {
        photic_picture alone;
        assert_ok(photic_render(renderer, &test->cameras[view], &test->job.settings,
                                test->job.passes, &alone, &test_error));
        /* Flow leads to the next view, so it takes a job of two. */
        if (alone.passes[PHOTIC_PASS_FLOW] && view + 1 < test->delivered) {
            photic_job pair = {.cameras = &test->cameras[view],
                               .view_count = 2,
                               .settings = test->job.settings,
                               .passes = PHOTIC_PASS_BIT(PHOTIC_PASS_FLOW),
                               .deliver = take_first_flow,
                               .user = &alone};
            assert_ok(photic_render_job(renderer, &pair, &test_error));
        }
        assert_same_picture(&test->pictures[view], &alone);
        photic_picture_free(&alone);
    }
}
