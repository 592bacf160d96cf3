/* What a child of fork() can do with the library, and with what it inherits. */
#include "base/error.h"
#include "base/threads.h"
#include "scene/scene.h"
#include "support/testing.h"

#include <semaphore.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PATIENCE_SECONDS = 60
};

static const photic_renderer_options REFERENCE = {.device = "reference"};

static photic_scene *scene;
static photic_renderer *inherited;
static photic_film *inherited_film;

static photic_settings small_settings(void) {
    photic_settings settings = photic_settings_defaults();
    settings.width = settings.height = 32;
    settings.samples = 1;
    return settings;
}

static photic_camera camera(void) {
    photic_camera camera = photic_camera_defaults();
    camera.eye[2] = 5;
    camera.eye[0] = camera.eye[1] = camera.target[0] = camera.target[1] = camera.target[2] = 0;
    return camera;
}

static photic_status render(photic_renderer *renderer) {
    photic_settings settings = small_settings();
    photic_camera view = camera();
    photic_picture picture;
    TRY(photic_renderer_set_scene(renderer, scene, 0, &test_error));
    TRY(photic_render(renderer, &view, &settings, 0, &picture, &test_error));
    photic_picture_free(&picture);
    return PHOTIC_OK;
}

static photic_status render_anew(const photic_renderer_options *options) {
    photic_renderer *renderer;
    TRY(photic_renderer_create(options, &renderer, &test_error));
    photic_status status = render(renderer);
    photic_renderer_destroy(renderer);
    return status;
}

static bool says_what_to_do(photic_status status) {
    return status == PHOTIC_ERROR_DEVICE && strstr(test_error.message, "fork()") &&
           strstr(test_error.message, "spawn");
}

static void assert_in_child(bool (*holds)(void)) {
    pid_t child = fork();
    if (child == 0) {
        alarm(PATIENCE_SECONDS);
        _exit(holds() ? 0 : 1);
    }
    int ending;
    assert_int_equal(waitpid(child, &ending, 0), child);
    assert_int_equal(ending, 0);
}

static bool loading_and_the_reference_work(void) {
    photic_scene *other;
    return photic_scene_load(PHOTIC_SOURCE_DIR "/tests/data/cases/obj-16bit-bump/in.obj", NULL,
                             &other, &test_error) == PHOTIC_OK &&
           render_anew(&REFERENCE) == PHOTIC_OK;
}

static bool the_inherited_renderer_works(void) {
    photic_status status = render(inherited);
    photic_renderer_destroy(inherited);
    return status == PHOTIC_OK;
}

static bool a_device_works(void) {
    return render_anew(&(photic_renderer_options){.device = "0"}) == PHOTIC_OK;
}

static bool devices_are_refused(void) {
    return says_what_to_do(render_anew(NULL)) &&
           says_what_to_do(photic_devices(NULL, 0, &(size_t){0}, &test_error));
}

static bool the_inherited_renderer_is_refused(void) {
    bool refused = says_what_to_do(render(inherited)) &&
                   (!inherited_film ||
                    says_what_to_do(photic_film_add_samples(inherited_film, 1, NULL, &test_error)));
    photic_film_destroy(inherited_film);
    photic_renderer_destroy(inherited);
    return refused;
}

TEST(a_child_can_do_anything_while_the_parent_has_started_no_driver) {
    assert_ok(render_anew(&REFERENCE));
    assert_in_child(loading_and_the_reference_work);
    assert_in_child(a_device_works);
    assert_ok(photic_renderer_create(&REFERENCE, &inherited, &test_error));
    assert_in_child(the_inherited_renderer_works);
    assert_ok(render(inherited));
    assert_in_child(the_inherited_renderer_works);
    photic_renderer_destroy(inherited);
}

static void *hold_the_scenes_lock(void *held) {
    threads_lock(&scene->memo->lock);
    sem_post(held);
    usleep(50000); /* only makes it likely that the fork comes meanwhile */
    threads_unlock(&scene->memo->lock);
    return NULL;
}

TEST(a_child_inherits_no_lock_that_another_thread_holds) {
    sem_t held;
    pthread_t holder;
    sem_init(&held, 0, 0);
    assert_int_equal(pthread_create(&holder, NULL, hold_the_scenes_lock, &held), 0);
    sem_wait(&held);
    assert_in_child(loading_and_the_reference_work);
    pthread_join(holder, NULL);
}

TEST(after_that_a_child_is_refused_devices_at_once) {
    assert_ok(photic_devices(NULL, 0, &(size_t){0}, &test_error));
    assert_in_child(devices_are_refused);
    assert_in_child(loading_and_the_reference_work);
    assert_ok(photic_renderer_create(NULL, &inherited, &test_error));
    assert_in_child(the_inherited_renderer_is_refused);
    assert_ok(render(inherited));
    photic_settings settings = small_settings();
    photic_camera view = camera();
    assert_ok(photic_film_create(inherited, &view, &settings, 0, &inherited_film, &test_error));
    assert_in_child(the_inherited_renderer_is_refused);
    assert_ok(photic_film_add_samples(inherited_film, 1, NULL, &test_error));
    photic_film_destroy(inherited_film);
    photic_renderer_destroy(inherited);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_child_can_do_anything_while_the_parent_has_started_no_driver),
        cmocka_unit_test(a_child_inherits_no_lock_that_another_thread_holds),
        cmocka_unit_test(after_that_a_child_is_refused_devices_at_once)};
    photic_prepare_drivers();
    if (photic_scene_load(PHOTIC_SOURCE_DIR "/scenes/sphere.json", NULL, &scene, NULL))
        return 1;
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    photic_scene_destroy(scene);
    return failures;
}
