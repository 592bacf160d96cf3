/* Who may use a scene or a renderer while a call is running. */
#include "scene/access.h"
#include "support/story.h"

#include <pthread.h>

static photic_renderer *busy, *idle;

static void *break_the_rules(void *user) {
    story *story = user;
    photic_hit hit;
    assert_fails(photic_scene_set_visible(story->scene, 0, false, &test_error), PHOTIC_ERROR_INPUT,
                 "while a render or a query is reading it");
    assert_fails(photic_trace(busy, &(photic_ray){0}, 1, &hit, &test_error), PHOTIC_ERROR_INPUT,
                 "one call at a time");
    assert_fails(photic_renderer_set_scene(busy, story->scene, 0, &test_error), PHOTIC_ERROR_INPUT,
                 "one call at a time");
    assert_ok(photic_trace(idle, &(photic_ray){0}, 1, &hit, &test_error));
    return NULL;
}

static photic_status meddle(void *user, uint32_t view, photic_picture *picture,
                            photic_error *error) {
    (void)view, (void)error;
    photic_picture_free(picture);
    break_the_rules(user);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, break_the_rules, user), 0);
    pthread_join(thread, NULL);
    return PHOTIC_OK;
}

TEST(breaking_the_rules_for_threads_is_an_error) {
    static story story;
    story_begin(&story, 3, 4);
    assert_ok(photic_renderer_create(&(photic_renderer_options){.device = "reference"}, &busy,
                                     &test_error));
    assert_ok(photic_renderer_create(&(photic_renderer_options){.layout = PHOTIC_LAYOUT_CPU}, &idle,
                                     &test_error));
    assert_ok(photic_renderer_set_scene(busy, story.scene, 0, &test_error));
    assert_ok(photic_renderer_set_scene(idle, story.scene, 0, &test_error));
    photic_camera camera = {.eye = {0, 0, 7}, .up = {0, 1, 0}, .fov = 45};
    photic_job job = {&camera, 1, photic_settings_defaults(), meddle, .user = &story};
    job.settings.width = job.settings.height = 8;
    assert_ok(photic_render_job(busy, &job, &test_error));

    assert_ok(scene_begin_edit(story.scene, &test_error));
    assert_fails(photic_render_job(busy, &job, &test_error), PHOTIC_ERROR_INPUT, "is editing");
    scene_end_edit(story.scene, PHOTIC_OK);

    photic_film *film;
    assert_ok(photic_film_create(busy, &camera, &job.settings, 0, &film, &test_error));
    assert_ok(photic_film_add_samples(film, 1, NULL, &test_error));
    story_move(&story, story.things);
    assert_fails(photic_film_add_samples(film, 1, NULL, &test_error), PHOTIC_ERROR_INPUT,
                 "has changed");
    photic_film_destroy(film);
    photic_renderer_destroy(busy);
    photic_renderer_destroy(idle);
    photic_scene_destroy(story.scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(breaking_the_rules_for_threads_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
