/* Each allocation and each OpenCL call failed in turn, from loading a file to saving a picture. */
#include "base/file.h"
#include "base/memory.h"
#include "checkpoint/fingerprint.h"
#include "device/device.h"
#include "faults/faults.h"
#include "support/jobs.h"

#include <glob.h>
#include <unistd.h>

#define FUZZ PHOTIC_SOURCE_DIR "/tests/fuzz/"

enum {
    WIDTH = 12,
    HEIGHT = 8,
    RAYS = 5
};

static photic_scene *scene;
static photic_camera cameras[2];
static photic_settings settings;
static photic_picture finished;

static photic_status digest_file(const char *path, uint64_t *digest, photic_error *error) {
    file_data file;
    TRY(file_read(path, &file, error));
    *digest = hash_bytes(*digest, file.bytes, file.size);
    free(file.bytes);
    return PHOTIC_OK;
}

/* Frees the picture. */
static photic_status digest_picture(void *digest, uint32_t view, photic_picture *picture,
                                    photic_error *error) {
    (void)view, (void)error;
    uint64_t *hash = digest;
    size_t channel = sizeof(float) * picture->width * picture->height;
    *hash = hash_bytes(*hash, picture->color, 4 * channel);
    for (int pass = 0; pass < PHOTIC_PASS_COUNT; pass++)
        if (picture->passes[pass])
            *hash = hash_bytes(*hash, picture->passes[pass], channel);
    photic_picture_free(picture);
    return PHOTIC_OK;
}

static photic_status load(const void *path, uint64_t *digest, photic_error *error) {
    photic_scene *loaded;
    TRY(photic_scene_load(path, NULL, &loaded, error));
    photic_status status = fingerprint_scene(loaded, digest, error);
    photic_scene_destroy(loaded);
    return status;
}

static void copy_to_scratch(const char *pattern) {
    glob_t files;
    assert_int_equal(glob(pattern, 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        file_data file;
        assert_ok(file_read(files.gl_pathv[i], &file, &test_error));
        scratch_write(strrchr(files.gl_pathv[i], '/') + 1, file.bytes, file.size);
        free(file.bytes);
    }
    globfree(&files);
}

/* The fuzzers' samples reach into every corner of the readers. Some are broken on purpose. */
TEST(loading_each_format) {
    copy_to_scratch(FUZZ "companions/*");
    copy_to_scratch(FUZZ "seeds/*/*");
    static const char *const patterns[] = {"*.json", "*.obj", "*.ply", "*.stl", "*.gltf", "*.glb",
                                           "*.xyz",  "*.pdb", "*.cif", "*.gz",  "*.off",  "*.3mf"};
    for (size_t format = 0; format < COUNT_OF(patterns); format++) {
        glob_t files;
        assert_int_equal(glob(patterns[format], 0, NULL, &files), 0);
        int sound_files = 0;
        for (size_t i = 0; i < files.gl_pathc; i++) {
            if (load(files.gl_pathv[i], &(uint64_t){0}, NULL) != PHOTIC_OK)
                continue;
            sound_files++;
            fail_each_call(FAULT_ALLOCATION, load, files.gl_pathv[i]);
        }
        globfree(&files);
        assert_true(sound_files > 0);
    }
#ifdef PHOTIC_ASSIMP_LIBRARY
    scratch_text("triangle.raw", "0 0 0 1 0 0 0 1 0\n");
    fail_each_call(FAULT_ALLOCATION, load, "triangle.raw");
#endif
}

typedef struct task {
    photic_renderer_options options;
    photic_status (*work)(photic_renderer *renderer, uint64_t *digest, photic_error *error);
} task;

static photic_status run_task(const void *argument, uint64_t *digest, photic_error *error) {
    const task *task = argument;
    photic_renderer *renderer;
    TRY(photic_renderer_create(&task->options, &renderer, error));
    photic_status status = photic_renderer_set_scene(renderer, scene, 0, error);
    if (status == PHOTIC_OK)
        status = task->work(renderer, digest, error);
    photic_renderer_destroy(renderer);
    return status;
}

static photic_status render_passes(photic_renderer *renderer, uint64_t *digest,
                                   photic_error *error) {
    photic_picture picture;
    TRY(photic_render(renderer, cameras, &settings, ALL_PASSES, &picture, error));
    return digest_picture(digest, 0, &picture, error);
}

static photic_status render_on_film(photic_renderer *renderer, uint64_t *digest,
                                    photic_error *error) {
    photic_film *film;
    TRY(photic_film_create(renderer, cameras, &settings, 0, &film, error));
    photic_picture picture;
    photic_status status = photic_film_add_samples(film, 1, NULL, error);
    if (status == PHOTIC_OK)
        status = photic_film_picture(film, &picture, error);
    photic_film_destroy(film);
    return status ? status : digest_picture(digest, 0, &picture, error);
}

static photic_status render_and_resume(photic_renderer *renderer, uint64_t *digest,
                                       photic_error *error) {
    photic_job job = {.cameras = cameras,
                      .view_count = COUNT_OF(cameras),
                      .settings = settings,
                      .deliver = digest_picture,
                      .user = digest,
                      .checkpoint = "checkpoint"};
    unlink(job.checkpoint);
    TRY(photic_render_job(renderer, &job, error));
    job.settings.samples++;
    return photic_render_job(renderer, &job, error);
}

static photic_status trace(photic_renderer *renderer, uint64_t *digest, photic_error *error) {
    photic_ray64 rays[RAYS];
    for (int i = 0; i < RAYS; i++)
        rays[i] = (photic_ray64){{0.3 * i, 9, 0.1}, {0, -1, 0}, 0, INFINITY};
    photic_hit hits[RAYS];
    uint8_t blocked[RAYS];
    TRY(photic_trace64(renderer, rays, RAYS, hits, error));
    TRY(photic_trace_any64(renderer, rays, RAYS, blocked, error));
    *digest = hash_bytes(hash_bytes(0, hits, sizeof hits), blocked, sizeof blocked);
    return PHOTIC_OK;
}

static photic_status verify(photic_renderer *renderer, uint64_t *digest, photic_error *error) {
    photic_verdict verdict;
    TRY(photic_verify(renderer, scene, cameras, &settings, NULL, &verdict, error));
    *digest = verdict.passed;
    return PHOTIC_OK;
}

static void fail_task(task task) {
    fail_each_call(FAULT_ALLOCATION, run_task, &task);
    if (strcmp(task.options.device, "reference") != 0)
        fail_each_call(FAULT_OPENCL, run_task, &task);
}

TEST(rendering_with_passes) {
    fail_task((task){{.device = "0", .layout = PHOTIC_LAYOUT_CPU}, render_passes});
    settings.integrator = PHOTIC_PATH;
    fail_task((task){{.device = "reference"}, render_passes});
    fail_task((task){{.device = "0"}, render_on_film});
    settings.integrator = PHOTIC_PHONG;
}

TEST(saving_and_resuming_a_checkpoint) {
    fail_task((task){{.device = "0"}, render_and_resume});
}

TEST(tracing) {
    fail_task((task){{.device = "0", .layout = PHOTIC_LAYOUT_GPU}, trace});
}

/* Only one call fails, so a second try must work, and end as if the first had never been made. */
#define TRY_TWICE(call) TRY((call) == PHOTIC_OK ? PHOTIC_OK : (call))

static photic_status edit(photic_renderer *renderer, photic_scene *own, uint64_t *digest,
                          photic_error *error) {
    static const double corners[2][9] = {{-1, -1, 0, 1, -1, 0, 0, 1, 0},
                                         {-2, -1, 0, 1, -1, 1, 0, 2, 0}};
    static const double poses[2][16] = {{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0, 0, 1},
                                        {2, 0, 0, 1, 0, 2, 0, 0, 0, 0, 2, 1, 0, 0, 0, 1}};
    static const photic_camera views[2] = {{.eye = {0, 0, 5}, .up = {0, 1, 0}, .fov = 40},
                                           {.eye = {1, 0, 5}, .up = {0, 1, 0}, .fov = 40}};
    photic_mesh mesh = {3, 1, corners[0], (uint32_t[]){0, 1, 2}, .normals = (float[9]){0}};
    uint32_t shape, object, model;
    photic_job job = {
        views,          2, settings, digest_picture, digest, ALL_PASSES, .posed_objects = &model,
        .poses = *poses};
    TRY_TWICE(photic_scene_add_mesh(own, &mesh, &shape, error));
    TRY_TWICE(photic_scene_add_instance(own, shape, 0, NULL, &object, error));
    TRY(photic_renderer_set_scene(renderer, own, 0, error));
    TRY_TWICE(photic_scene_add_model(own, "piece.obj", NULL, NULL, true, &model, error));
    TRY_TWICE(photic_renderer_update(renderer, error));
    for (int i = 0; i < 2; i++) {
        photic_geometry moved = {.vertex_count = 3, .positions = {.data = corners[i]}};
        TRY_TWICE(photic_scene_set_vertices(own, shape, &moved, error));
        TRY_TWICE(photic_scene_set_pose(own, model, poses[i], error));
        TRY_TWICE(photic_renderer_update(renderer, error));
    }
    TRY_TWICE(photic_scene_copy_object(own, model, NULL, NULL, error));
    TRY_TWICE(photic_scene_remove_object(own, object, error));
    job.posed_count = 1;
    TRY(photic_render_job(renderer, &job, error));
    photic_scene_info info;
    TRY(photic_scene_describe(own, &info, error));
    *digest = hash_bytes(*digest, &info, offsetof(photic_scene_info, views));
    return PHOTIC_OK;
}

static photic_status edit_own_scene(const void *device, uint64_t *digest, photic_error *error) {
    photic_scene *own;
    photic_renderer *renderer;
    TRY(photic_scene_create(&own, error));
    photic_status status =
        photic_renderer_create(&(photic_renderer_options){.device = device}, &renderer, error);
    if (status == PHOTIC_OK)
        status = edit(renderer, own, digest, error);
    photic_renderer_destroy(renderer);
    photic_scene_destroy(own);
    return status;
}

TEST(editing) {
    scratch_text("piece.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\ng a\nf 1 2 3\ng b\nf 1 2 4\n");
    fail_each_call(FAULT_ALLOCATION, edit_own_scene, "reference");
    fail_each_call(FAULT_ALLOCATION, edit_own_scene, "0");
    fail_each_call(FAULT_OPENCL, edit_own_scene, "0");
}

TEST(verifying) {
    fail_each_call(FAULT_ALLOCATION, run_task, &(task){{.device = "0"}, verify});
}

/* Leaves the cache empty for the next run. */
static photic_status compile(const void *argument, uint64_t *digest, photic_error *error) {
    (void)digest;
    static const char text[] = "kernel void empty(void) {}";
    static const embedded_file files[] = {{"empty.cl", text, sizeof text - 1}, {0}};
    setenv("PHOTIC_CACHE_DIR", "cold", 1);
    device_program *program;
    photic_status status =
        device_program_create((device *)argument, files, "empty.cl", "", "test", &program, error);
    device_program_destroy(program);
    unsetenv("PHOTIC_CACHE_DIR");
    glob_t entries;
    if (glob("cold/*.kernels", 0, NULL, &entries) == 0)
        unlink(entries.gl_pathv[0]);
    globfree(&entries);
    return status;
}

TEST(compiling_with_a_cold_cache) {
    device *device;
    assert_ok(device_open(0, NULL, &device, &test_error));
    fail_each_call(FAULT_ALLOCATION, compile, device);
    fail_each_call(FAULT_OPENCL, compile, device);
    device_close(device);
}

static photic_status save_and_load(const void *path, uint64_t *digest, photic_error *error) {
    TRY(photic_pass_save(&finished, PHOTIC_PASS_NORMAL, path, error));
    TRY(digest_file(path, digest, error));
    TRY(photic_picture_save(&finished, &settings, path, error));
    TRY(digest_file(path, digest, error));
    photic_picture loaded;
    TRY(photic_picture_load(path, &loaded, error));
    digest_picture(digest, 0, &loaded, error);
    TRY(photic_compare(path, path, &settings, 0, "map.png", &(photic_difference){0}, error));
    return digest_file("map.png", digest, error);
}

TEST(saving_and_loading_each_picture_format) {
    photic_renderer *renderer;
    assert_ok(photic_renderer_create(&(photic_renderer_options){.device = "reference"}, &renderer,
                                     &test_error));
    assert_ok(photic_renderer_set_scene(renderer, scene, 0, &test_error));
    assert_ok(photic_render(renderer, cameras, &settings, ALL_PASSES, &finished, &test_error));
    photic_renderer_destroy(renderer);
    static const char *const names[] = {"a.png", "a.jpg", "a.bmp", "a.tga",
                                        "a.pfm", "a.npy", "a.exr"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        fail_each_call(FAULT_ALLOCATION, save_and_load, names[i]);
    photic_picture_free(&finished);
}

/* A scene with spheres, instances and textures, in a folder of the test's own. */
static int set_up(void **state) {
    (void)state;
    assert_int_equal(chdir(scratch_path(".")), 0);
    size_t index = 0;
    while (!strstr(photic_verify_scene_name(index), "textures"))
        index++;
    assert_ok(photic_verify_scene_load(index, &scene, &test_error));
    settings = photic_scene_settings(scene);
    settings.width = WIDTH;
    settings.height = HEIGHT;
    settings.samples = 2;
    assert_ok(photic_scene_camera(scene, &settings, 0, &cameras[0], &test_error));
    cameras[1] = cameras[0];
    cameras[1].eye[0]++;
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    photic_scene_destroy(scene);
    return 0;
}

int main(int argc, char **argv) {
    photic_prepare_drivers();
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    const struct CMUnitTest tests[] = {cmocka_unit_test(loading_each_format),
                                       cmocka_unit_test(rendering_with_passes),
                                       cmocka_unit_test(saving_and_resuming_a_checkpoint),
                                       cmocka_unit_test(tracing),
                                       cmocka_unit_test(editing),
                                       cmocka_unit_test(verifying),
                                       cmocka_unit_test(compiling_with_a_cold_cache),
                                       cmocka_unit_test(saving_and_loading_each_picture_format)};
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
