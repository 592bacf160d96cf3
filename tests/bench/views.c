/* Times a job of small views through the C API, as bytes into the caller's memory. It prints the
 * views a second. The cameras circle the model, or turn on the spot in one of the ray scenes. */
#include "base/memory.h"
#include "ray_scenes.h"
#include "timing.h"

#include <stdio.h>
#include <string.h>

enum {
    SIDE = 128,
    REPEATS = 5
};

static photic_camera camera_at(photic_camera camera, const ray_scene *room,
                               const photic_settings *settings, double degrees) {
    if (!room) {
        check(photic_camera_orbit(&camera, settings, degrees, &failure));
        return camera;
    }
    vec3 ahead = vec3_sub(room->target, room->eye);
    double cosine = cos(radians(degrees)), sine = sin(radians(degrees));
    ahead = (vec3){cosine * ahead.x + sine * ahead.z, ahead.y, cosine * ahead.z - sine * ahead.x};
    vec3 middle = vec3_scale(vec3_add(room->eye, room->target), 0.5);
    vec3_store(middle, camera.eye);
    vec3_store(vec3_add(middle, ahead), camera.target);
    camera.fov = room->fov;
    return camera;
}

int main(int count, char **arguments) {
    if (count != 4 && count != 5) {
        fputs("usage: bench_views DEVICE VIEWS MODEL [RAY_SCENE]\n", stderr);
        return EXIT_FAILURE;
    }
    photic_prepare_drivers();
    photic_renderer *renderer;
    photic_scene *scene;
    check(photic_renderer_create(&(photic_renderer_options){.device = arguments[1]}, &renderer,
                                 &failure));
    check(photic_scene_load(arguments[3], NULL, &scene, &failure));
    check(photic_renderer_set_scene(renderer, scene, 0, &failure));
    uint32_t views = (uint32_t)strtoul(arguments[2], NULL, 10);
    photic_camera *cameras = memory_allocate(views, sizeof *cameras);
    photic_job job = {.cameras = cameras,
                      .view_count = views,
                      .settings = photic_scene_settings(scene),
                      .color_form = PHOTIC_COLOR_BYTES,
                      .buffers.rgba8 = memory_allocate(views, sizeof(uint8_t[SIDE][SIDE][4]))};
    job.settings.width = job.settings.height = SIDE;
    job.settings.samples = 1;
    const ray_scene *room = count == 5 ? ray_scene_find(arguments[4]) : NULL;
    photic_camera first;
    check(photic_scene_camera(scene, &job.settings, 0, &first, &failure));
    for (uint32_t i = 0; i < views; i++)
        cameras[i] = camera_at(first, room, &job.settings, 360.0 * i / views);
    double seconds[1 + REPEATS]; /* the first is the warm-up */
    for (int round = 0; round <= REPEATS; round++) {
        double start = clock_seconds();
        check(photic_render_job(renderer, &job, &failure));
        seconds[round] = clock_seconds() - start;
    }
    printf("%.0f\n", views / median(seconds + 1, REPEATS));
    free(job.buffers.rgba8);
    free(cameras);
    photic_renderer_destroy(renderer);
    photic_scene_destroy(scene);
    return EXIT_SUCCESS;
}
