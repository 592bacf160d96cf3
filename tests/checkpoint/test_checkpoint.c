/* Checkpoints, on the reference renderer. */
#include "base/file.h"
#include "checkpoint/checkpoint.h"
#include "checkpoint/fingerprint.h"
#include "schedule/renderer.h"
#include "support/jobs.h"
#include "support/models.h"

#include <limits.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#define VERSION_1 PHOTIC_SOURCE_DIR "/tests/data/checkpoint/version1.checkpoint"

static test_job test;
static char path[PATH_MAX];

static int set_up(void **state) {
    (void)state;
    test_job_open(&test, (photic_renderer_options){.device = "reference"});
    snprintf(path, sizeof path, "%s", scratch_path("checkpoint"));
    unlink(path);
    test.job.checkpoint = path;
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    test_job_close(&test);
    return 0;
}

/* The samples a pixel that the run adds, summed over its views. */
static double run_counting(photic_status expected) {
    uint64_t before = test.renderer->work;
    assert_fails(test_job_run(&test), expected, "");
    return (double)(test.renderer->work - before) /
           (test.job.settings.width * test.job.settings.height);
}

static file_data read_whole(const char *name) {
    file_data file;
    assert_ok(file_read(name, &file, &test_error));
    return file;
}

static void assert_refused_untouched(const char *text) {
    file_data before = read_whole(path);
    assert_fails(test_job_run(&test), PHOTIC_ERROR_INPUT, text);
    assert_non_null(strstr(test_error.message, path));
    assert_int_equal(test.delivered, 0);
    file_data after = read_whole(path);
    assert_int_equal(after.size, before.size);
    assert_memory_equal(after.bytes, before.bytes, before.size);
    free(before.bytes);
    free(after.bytes);
}

TEST(more_samples_extend_every_view) {
    test.job.view_count = 3;
    assert_near(run_counting(PHOTIC_OK), 3 * 8, 0);
    test.job.settings.samples = 13;
    assert_near(run_counting(PHOTIC_OK), 3 * 5, 0);
    assert_job_matches(&test, test.renderer);
    test.job.passes = ALL_PASSES;
    assert_near(run_counting(PHOTIC_OK), 0, 0);
    assert_job_matches(&test, test.renderer);
    test.job.settings.samples = 2;
    assert_near(run_counting(PHOTIC_OK), 0, 0);
    assert_int_equal(test.pictures[2].samples, 13);
}

TEST(cancelling_loses_nothing_of_earlier_or_later_views) {
    test.job.view_count = JOB_VIEWS;
    double samples = run_counting(PHOTIC_OK);
    test.job.settings.samples = 20;
    for (int stop = 1; stop <= 3; stop++) {
        test.cancel_at = 0.25 * stop;
        samples += run_counting(PHOTIC_CANCELLED);
    }
    test.cancel_at = 0;
    assert_near(samples + run_counting(PHOTIC_OK), JOB_VIEWS * 20, 0);
    assert_job_matches(&test, test.renderer);
}

static photic_status fail_second_view(void *user, uint32_t view, photic_picture *picture,
                                      photic_error *error) {
    (void)user;
    photic_picture_free(picture);
    return view == 1 ? FAIL(error, PHOTIC_ERROR_SYSTEM, "no room") : PHOTIC_OK;
}

TEST(a_picture_that_cannot_be_delivered_is_kept) {
    photic_job job = test.job;
    job.view_count = test.job.view_count = 3;
    job.deliver = fail_second_view;
    assert_fails(photic_render_job(test.renderer, &job, &test_error), PHOTIC_ERROR_SYSTEM, "room");
    assert_near(run_counting(PHOTIC_OK), 8, 0);
}

TEST(a_version_1_file_opens) {
    file_data file = read_whole(VERSION_1);
    scratch_write("checkpoint", file.bytes, file.size);
    assert_near(run_counting(PHOTIC_OK), 0, 0);
    float first_sum;
    memcpy(&first_sum, file.bytes + 56 + 4, sizeof first_sum);
    assert_near(test.pictures[0].color[0], first_sum / 8, 0);
    test.job.settings.samples = 9;
    assert_near(run_counting(PHOTIC_OK), 1, 0);
    free(file.bytes);
}

TEST(a_damaged_file_is_refused) {
    test.job.view_count = 2;
    assert_ok(test_job_run(&test));
    file_data file = read_whole(path);
    for (size_t at = 0; at < file.size; at += at < 64 || at + 64 > file.size ? 1 : 53) {
        scratch_write("checkpoint", file.bytes, at);
        assert_refused_untouched("checkpoint");
        file.bytes[at] ^= 1;
        scratch_write("checkpoint", file.bytes, file.size);
        assert_refused_untouched(at < 8 ? "not a photic" : at < 12 ? "version" : "damaged");
        file.bytes[at] ^= 1;
    }
    scratch_write("checkpoint", file.bytes, file.size + 1);
    assert_refused_untouched("past its end");
    free(file.bytes);
}

TEST(other_settings_are_refused) {
    assert_ok(test_job_run(&test));
    const photic_settings first = test.job.settings;
    photic_settings others[8];
    for (size_t i = 0; i < COUNT_OF(others); i++)
        others[i] = first;
    others[0].width++;
    others[1].seed++;
    others[2].max_depth++;
    others[3].integrator = PHOTIC_AO;
    others[4].clamp = 1;
    others[5].transparent = true;
    others[6].floor = true;
    others[7].up[0] = 1;
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        test.job.settings = others[i];
        assert_refused_untouched(i == 0 ? "16x12 picture, not 17x12" : "other settings");
    }
    test.job.settings = first;
    test.job.view_count = 2;
    assert_refused_untouched("number of views");
    test.job.view_count = 1;
    test.job.cameras++;
    assert_refused_untouched("another camera");
    test.job.cameras--;
    test.job.settings.exposure = 2;
    test.job.settings.tonemap = PHOTIC_TONEMAP_NEUTRAL;
    assert_near(run_counting(PHOTIC_OK), 0, 0);
}

TEST(shading_that_a_later_release_changed_is_refused_by_name) {
    assert_ok(test_job_run(&test));
    FILE *stream = fopen(path, "r+b");
    checkpoint_header header;
    assert_ok(header_read(stream, &header, &test_error));
    snprintf(header.shading, sizeof header.shading, "the colour of moonlight");
    assert_int_equal(fseek(stream, 0, SEEK_SET), 0);
    header_write(stream, header);
    fclose(stream);
    assert_refused_untouched("a later photic, which has changed the colour of moonlight");
}

TEST(only_changes_after_the_recorded_one_refuse) {
    assert_ok(shading_check(3, shading_latest(2), &test_error));
    assert_ok(shading_check(1, shading_latest(4), &test_error));
    assert_fails(shading_check(7, shading_latest(1), &test_error), PHOTIC_ERROR_INPUT,
                 shading_latest(2));
    assert_non_null(strstr(test_error.message, shading_latest(4)));
    assert_null(strstr(test_error.message, shading_latest(1)));
}

TEST(one_sample_phong_is_not_extended) {
    test.job.settings.integrator = PHOTIC_PHONG;
    test.job.settings.samples = 1;
    assert_ok(test_job_run(&test));
    test.job.settings.samples = 4;
    assert_refused_untouched("other settings");
}

static uint64_t fingerprint_of(const photic_scene *scene) {
    uint64_t fingerprint;
    assert_ok(fingerprint_scene(scene, &fingerprint, &test_error));
    return fingerprint;
}

static void assert_new_fingerprint(void) {
    static uint64_t last;
    uint64_t fingerprint = fingerprint_of(test.scene);
    assert_int_not_equal(fingerprint, last);
    last = fingerprint;
}

TEST(every_part_of_a_scene_counts) {
    assert_ok(test_job_run(&test));
    photic_scene *scene = test.scene;
    photic_material *material =
        &scene->materials.items[instance_material(scene->instances.items, scene->shapes.items)];
    assert_new_fingerprint();
    scene->shapes.items[0].radii[0] += 1e-9;
    assert_new_fingerprint();
    scene->shapes.items[1].positions[11] += 1e-9;
    assert_new_fingerprint();
    scene->shapes.items[1].indices[5] = 1;
    assert_new_fingerprint();
    scene->instances.items[1].to_world.m[2][3] += 1e-9;
    assert_new_fingerprint();
    scene->lights.items[0].color[2]++;
    assert_new_fingerprint();
    scene->background[1] = 0;
    assert_new_fingerprint();
    material->roughness = 1;
    assert_new_fingerprint();
    assert_ok(photic_scene_add_image(scene, 1, 1, (uint8_t[4]){0}, NULL, &test_error));
    material->maps[PHOTIC_MAP_COLOR].image = 0;
    assert_new_fingerprint();
    scene->images.items[0].pixels[3]++;
    assert_new_fingerprint();
    assert_refused_untouched("another scene");
}

TEST(vertex_numbering_and_last_bits_do_not_count) {
    assert_ok(test_job_run(&test));
    shape *floor = &test.scene->shapes.items[1];
    double *unshared = memory_allocate(6, 3 * sizeof(double));
    for (uint32_t corner = 0; corner < 6; corner++) {
        vec3_store(shape_position(floor, floor->indices[corner]), unshared + 3 * (5UL - corner));
        floor->indices[corner] = 5 - corner;
    }
    free(floor->positions);
    floor->positions = unshared;
    floor->vertex_count = 6;
    test.scene->instances.items[1].to_world.m[0][0] = nextafter(1, 0);
    test.cameras[0].eye[0] = -0.0;
    test.cameras[0].eye[2] = nextafter(test.cameras[0].eye[2], INFINITY);
    assert_near(run_counting(PHOTIC_OK), 0, 0);
}

/* A change that fails this makes users' checkpoints of model files useless. */
TEST(a_model_keeps_its_version_1_fingerprint) {
    assert_ok(load_model("ell.obj", "v 0 0 0\nv 2 0 0\nv 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\n"
                                    "f 1 2 3 4 5 6\n"));
    assert_int_equal(fingerprint_of(test_model), 0x194ecd9a7d619fa0U);
    release_test_model(NULL);
}

TEST(a_view_that_fails_to_load_is_saved_as_it_was) {
    test.job.view_count = 2;
    assert_ok(test_job_run(&test));
    view view;
    assert_ok(view_prepare(test.scene, test.cameras, &test.job.settings, &view, &test_error));
    film film;
    assert_ok(film_init(&film, &view, PLANES_COLOR, NULL, &test_error));
    checkpoint file;
    assert_ok(checkpoint_open(&file, &test.job, &view.stage, &test_error));
    /* The wrong view's checksum stands in for a passing fault of the disk. */
    assert_fails(checkpoint_load(&file, 1, &film, &test_error), PHOTIC_ERROR_INPUT, "checksum");
    assert_ok(checkpoint_save(&file, 0, NULL, 0, &test_error));
    checkpoint_close(&file);
    film_release(&film);
    assert_near(run_counting(PHOTIC_OK), 0, 0);
}

TEST(an_unwritable_path_is_refused_before_rendering) {
    test.job.checkpoint = scratch_path("no folder/checkpoint");
    assert_near(run_counting(PHOTIC_ERROR_INPUT), 0, 0);
}

/* Files then grow no further, as on a full disk. */
static void limit_files(rlim_t bytes) {
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    limit.rlim_cur = MIN(bytes, limit.rlim_max);
    setrlimit(RLIMIT_FSIZE, &limit);
}

static bool free_disk_halfway(void *user, double done) {
    (void)user;
    if (done > 0.5)
        limit_files(RLIM_INFINITY);
    return true;
}

TEST(a_full_disk_costs_neither_the_pictures_nor_the_last_save) {
    signal(SIGXFSZ, SIG_IGN);
    test.job.view_count = 4;
    test.job.checkpoint_interval = 1e-9;
    assert_ok(test_job_run(&test));
    test.job.settings.samples = 10;
    limit_files(1000);
    photic_status status = test_job_run(&test);
    limit_files(RLIM_INFINITY);
    assert_fails(status, PHOTIC_ERROR_SYSTEM, "the checkpoint was not saved");
    assert_non_null(strstr(test.notices, "rendering goes on"));
    assert_job_matches(&test, test.renderer);
    assert_near(run_counting(PHOTIC_OK), 4 * 2, 0);

    test.job.settings.samples = 12;
    test.job.progress.function = free_disk_halfway;
    limit_files(1000);
    assert_ok(test_job_run(&test));
    assert_ok(test_job_run(&test));
    assert_job_matches(&test, test.renderer);
}

#define WITH_JOB(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_JOB(more_samples_extend_every_view),
        WITH_JOB(cancelling_loses_nothing_of_earlier_or_later_views),
        WITH_JOB(a_picture_that_cannot_be_delivered_is_kept),
        WITH_JOB(a_version_1_file_opens),
        WITH_JOB(a_damaged_file_is_refused),
        WITH_JOB(other_settings_are_refused),
        WITH_JOB(shading_that_a_later_release_changed_is_refused_by_name),
        cmocka_unit_test(only_changes_after_the_recorded_one_refuse),
        WITH_JOB(one_sample_phong_is_not_extended),
        WITH_JOB(every_part_of_a_scene_counts),
        WITH_JOB(vertex_numbering_and_last_bits_do_not_count),
        cmocka_unit_test(a_model_keeps_its_version_1_fingerprint),
        WITH_JOB(a_view_that_fails_to_load_is_saved_as_it_was),
        WITH_JOB(an_unwritable_path_is_refused_before_rendering),
        WITH_JOB(a_full_disk_costs_neither_the_pictures_nor_the_last_save)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
