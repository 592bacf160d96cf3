/* Times photic and Embree in turn on one scene. Each line of output holds, between tabs, a
 * measure, photic's figure, and Embree's if it has one. Rates are millions of rays a second. */
#include "launch/launch.h"
#include "ray_scenes.h"
#include "ray_sets.h"
#include "timing.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_DEVICES = 64,
    SMALL_BATCH_CALLS = 200
};

static const char usage[] =
    "usage: PHOTIC_DATA=FOLDER bench_rays [-d DEVICE_NUMBER] [-l gpu|cpu|gpu4] [-r REPEATS]\n"
    "           sibenik|conference|sponza|heads [kernel] [api] [render] [build]\n";

typedef struct bench {
    size_t device_index;
    photic_layout layout;
    int repeats;
    triangles mesh;
    photic_scene *scene;
    photic_camera camera;
    photic_settings settings;
    lit_view view;
    embree *peer;
    ray_set sets[2];
    photic_hit *hits;
} bench;

static const char *const set_names[] = {"primary", "diffuse"};

static void time_kernel_on_set(const bench *run, launcher *renderer, int set) {
    const ray_set *rays = &run->sets[set];
    query_batch batch = {{.count = rays->count, .hits = run->hits}, .rays = rays->rays};
    timings times;
    for (int round = 0; round <= run->repeats; round++) {
        double start = start_clock();
        embree_trace(run->peer, rays->rays, rays->count, rays->expected);
        times.peer[round] = clock_seconds() - start;
        start_clock();
        check(launcher_time_trace(renderer, &batch, &times.own[round], &failure));
    }
    print_rates("kernel", set_names[set], (double)rays->count, &times, run->repeats);
    printf("differing per million %s\t%.1f\n", set_names[set],
           1e6 * (double)count_disagreements(rays, &run->view, run->hits) / (double)rays->count);
}

static void time_kernel(const bench *run) {
    device *opened;
    flat_scene *flat;
    launcher *renderer;
    check(device_open(run->device_index, NULL, &opened, &failure));
    check(flat_scene_create(run->scene, run->layout, 0, &flat, &failure));
    check(launcher_create(opened, &renderer, &failure));
    check(launcher_set_scene(renderer, flat, &failure));
    printf("bytes a triangle\t%.1f\n",
           (double)flat_scene_measure(flat).geometry / (double)run->mesh.count);
    for (int set = 0; set < 2; set++)
        time_kernel_on_set(run, renderer, set);
    launcher_destroy(renderer);
    flat_scene_destroy(flat);
    device_close(opened);
}

static photic_renderer *start_renderer(const bench *run) {
    char number[24];
    snprintf(number, sizeof number, "%zu", run->device_index);
    photic_renderer_options options = {.device = number, .layout = run->layout};
    photic_renderer *renderer;
    check(photic_renderer_create(&options, &renderer, &failure));
    check(photic_renderer_set_scene(renderer, run->scene, 0, &failure));
    return renderer;
}

static void time_batches(const bench *run, photic_renderer *renderer, int set, size_t size) {
    const ray_set *rays = &run->sets[set];
    size_t calls = MIN(SMALL_BATCH_CALLS, rays->count / size);
    timings times;
    for (int round = 0; round <= run->repeats; round++) {
        double start = start_clock();
        for (size_t first = 0; first < calls * size; first += size)
            check(photic_trace(renderer, rays->rays + first, size, run->hits + first, &failure));
        times.own[round] = clock_seconds() - start;
    }
    printf("api %s", set_names[set]);
    if (size < rays->count)
        printf(" by %zu", size);
    printf("\t%.4g\n", 1e-6 * (double)(calls * size) / median(times.own + 1, (size_t)run->repeats));
}

static void time_api(const bench *run) {
    photic_renderer *renderer = start_renderer(run);
    for (int set = 0; set < 2; set++)
        time_batches(run, renderer, set, run->sets[set].count);
    const size_t small_sizes[] = {10000, 100, 1};
    for (size_t i = 0; i < COUNT_OF(small_sizes); i++)
        time_batches(run, renderer, 1, small_sizes[i]);
    photic_renderer_destroy(renderer);
}

static double share_of_unlike_pixels(const float *a, const float *b, size_t pixels) {
    size_t unlike = 0;
    for (size_t i = 0; i < pixels; i++)
        unlike += fabsf(a[4 * i] - b[4 * i]) > 0.02F;
    return (double)unlike / (double)pixels;
}

static void time_render(const bench *run) {
    photic_renderer *renderer = start_renderer(run);
    size_t pixels = (size_t)run->view.width * run->view.height;
    float *expected = memory_allocate(pixels, 4 * sizeof *expected);
    float *drawn = memory_allocate_aligned(pixels, 4 * sizeof *drawn);
    photic_job job = {.cameras = &run->camera,
                      .view_count = 1,
                      .settings = run->settings,
                      .buffers.color = drawn};
    uint64_t rays = 0;
    timings times;
    for (int round = 0; round <= run->repeats; round++) {
        double start = start_clock();
        rays = embree_render(run->peer, &run->view, expected);
        times.peer[round] = clock_seconds() - start;
        start = start_clock();
        check(photic_render_job(renderer, &job, &failure));
        times.own[round] = clock_seconds() - start;
    }
    print_rates("render", "camera and shadow", (double)rays, &times, run->repeats);
    printf("rays a packet\t%d\n", embree_packet_size(run->peer));
    printf("differing per million pixels\t%.1f\n",
           1e6 * share_of_unlike_pixels(drawn, expected, pixels));
    free(drawn);
    free(expected);
    photic_renderer_destroy(renderer);
}

/* photic's time includes writing the device's arrays, as Embree's includes filling its leaves.
 * Both trees have width 8. */
static void time_build(const bench *run) {
    static const char *const names[] = {"low", "medium", "high"};
    static const double rays_a_triangle[] = {1, 10, 100};
    for (quality level = QUALITY_LOW; level <= QUALITY_HIGH; level++) {
        double expected_rays = rays_a_triangle[level] * (double)run->mesh.count;
        timings times;
        for (int round = 1; round <= run->repeats; round++) {
            start_clock();
            embree_destroy(embree_create(&run->mesh, level, &times.peer[round]));
            flat_scene *flat;
            double start = start_clock();
            check(flat_scene_create(run->scene, PHOTIC_LAYOUT_CPU, expected_rays, &flat, &failure));
            times.own[round] = clock_seconds() - start;
            flat_scene_destroy(flat);
        }
        printf("build seconds %s\t%.4f\t%.4f\n", names[level],
               median(times.own + 1, (size_t)run->repeats),
               median(times.peer + 1, (size_t)run->repeats));
    }
}

static bool choose_device(bench *run, long wanted) {
    static photic_device_info devices[MOST_DEVICES];
    size_t count;
    check(photic_devices(devices, MOST_DEVICES, &count, &failure));
    for (size_t i = 0; i < MIN(count, MOST_DEVICES); i++) {
        if (wanted < 0 ? !devices[i].is_default : (size_t)wanted != i)
            continue;
        run->device_index = i;
        run->layout = layout_for_device(run->layout, &devices[i]);
        run->view.width = devices[i].is_gpu ? 3840 : 1280;
        run->view.height = devices[i].is_gpu ? 2160 : 720;
        printf("# %s beside Embree %s\n", devices[i].name, embree_version());
        return true;
    }
    return false;
}

static void load_scene(bench *run, const ray_scene *chosen, const char *data) {
    check(ray_scene_load(chosen, data, &run->mesh, &failure));
    check(scene_from_triangles(&run->mesh, chosen->light, &run->scene, &failure));
    run->camera = photic_camera_defaults();
    vec3_store(chosen->eye, run->camera.eye);
    vec3_store(chosen->target, run->camera.target);
    run->camera.fov = chosen->fov;
    run->settings = photic_settings_defaults();
    run->settings.width = run->view.width;
    run->settings.height = run->view.height;
    run->settings.samples = 1;
    run->view.light = chosen->light;
    check(lit_view_prepare(run->scene, &run->camera, &run->settings, &run->view, &failure));
}

static void prepare_rays(bench *run) {
    if (run->peer)
        return;
    double seconds;
    run->peer = embree_create(&run->mesh, QUALITY_HIGH, &seconds);
    run->sets[0] = primary_rays(run->peer, &run->view);
    run->sets[1] = diffuse_rays(run->peer, &run->view, &run->sets[0]);
    run->hits = memory_allocate_aligned(2 * run->sets[0].count, sizeof *run->hits);
}

static bool measure(bench *run, const char *name) {
    static const struct {
        const char *name;
        void (*function)(const bench *run);
    } measures[] = {
        {"kernel", time_kernel}, {"api", time_api}, {"render", time_render}, {"build", time_build}};
    for (size_t i = 0; i < COUNT_OF(measures); i++) {
        if (strcmp(measures[i].name, name) != 0)
            continue;
        if (measures[i].function != time_build)
            prepare_rays(run);
        measures[i].function(run);
        return true;
    }
    return false;
}

int main(int count, char **arguments) {
    static bench run = {.repeats = 5};
    long wanted_device = -1;
    bool understood = true;
    for (int option; (option = getopt(count, arguments, "d:l:r:")) != -1;) {
        if (option == 'd')
            wanted_device = strtol(optarg, NULL, 10);
        else if (option == 'l')
            run.layout = layout_named(optarg);
        else if (option == 'r')
            run.repeats = (int)MAX(1, MIN(MOST_REPEATS, strtol(optarg, NULL, 10)));
        else
            understood = false;
    }
    const char *data = getenv("PHOTIC_DATA");
    const ray_scene *chosen = optind + 1 < count ? ray_scene_find(arguments[optind]) : NULL;
    understood = understood && data && chosen;
    if (understood) {
        photic_prepare_drivers();
        if (!choose_device(&run, wanted_device))
            check(FAIL(&failure, PHOTIC_ERROR_DEVICE, "no such OpenCL device"));
        load_scene(&run, chosen, data);
    }
    for (int i = optind + 1; understood && i < count; i++)
        understood = measure(&run, arguments[i]);
    if (!understood)
        fputs(usage, stderr);
    return understood ? EXIT_SUCCESS : EXIT_FAILURE;
}
