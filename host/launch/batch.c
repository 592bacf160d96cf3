/* Many whole views in the same launches. They are developed on the device, and come back through
 * pinned memory, plane after plane. */
#include "base/threads.h"
#include "launch/kept.h"
#include "launch/learn/pilot.h"
#include "launch/planes.h"

enum {
    /* Pinning a megabyte takes as long as copying it twenty times, so batches stay small. A CPU's
     * stay in its caches. */
    GPU_BATCH_BYTES = 8 * MIB,
    CPU_BATCH_PIXELS = 1 << 17,
    LARGEST_VIEW_BYTES = 64 * MIB,
    BYTES_WORTH_THREADS = MIB
};

uint32_t launcher_batch_capacity(const launcher *launcher, const photic_settings *settings,
                                 uint32_t planes) {
    if (pilot_is_needed(launcher, settings))
        return 0;
    size_t pixels = (size_t)settings->width * settings->height;
    size_t fitting =
        launcher->transfer_limit / (pixels * device_planes_bytes(planes | PLANES_COLOR));
    if (device_describe(launcher->device)->is_cpu)
        return (uint32_t)MIN(fitting, CPU_BATCH_PIXELS / pixels);
    size_t bytes = pixels * device_planes_bytes(planes);
    return bytes > LARGEST_VIEW_BYTES ? 0 : (uint32_t)MIN(fitting, MAX(GPU_BATCH_BYTES / bytes, 1));
}

photic_status launcher_start_batch(launcher *launcher, int queue, const view_batch *batch,
                                   photic_error *error) {
    device *device = launcher->device;
    queue_state *own = &launcher->queues[queue];
    const photic_settings *settings = &batch->stages->settings;
    work_unit unit = {.band = {.width = settings->width, .row_count = settings->height},
                      .sample_count = settings->samples,
                      .brief_work = batch->brief_work};
    size_t pixels = band_pixels(&unit.band) * batch->count;
    target views = {queue, batch->stages, .view_count = batch->count};
    for (int plane = 0; plane < PLANE_COUNT; plane++)
        if ((batch->planes | PLANES_COLOR) >> plane & 1) {
            TRY(scratch_reserve(device, &own->planes[plane], pixels * device_pixel_bytes(plane),
                                error));
            views.planes[plane] = own->planes[plane].buffer;
        }
    TRY(scratch_reserve_pinned(device, &own->staging, pixels * device_planes_bytes(batch->planes),
                               error));
    TRY(upload_tone(launcher, queue, settings, error));
    TRY(launch_unit(launcher, &views, &unit, error));
    device_buffer *sums = views.planes[PLANE_COLOR];
    development what = {sums,
                        0,
                        (uint32_t)pixels,
                        settings->samples,
                        batch->planes & PLANES_COLOR || batch->kept.colors ? sums : NULL,
                        views.planes[PLANE_BYTES]};
    TRY(launch_develop(launcher, queue, &what, error));
    if (batch->kept.colors)
        TRY(kept_store(launcher, queue, batch->kept, 0, sums, pixels, error));
    char *staged = own->staging.pinned;
    for (int plane = 0; plane < PLANE_COUNT; plane++)
        if (batch->planes >> plane & 1) {
            size_t size = pixels * device_pixel_bytes(plane);
            TRY(device_read(device, queue, views.planes[plane], 0, staged, size, error));
            staged += size;
        }
    return PHOTIC_OK;
}

photic_status launcher_finish_batch(launcher *launcher, int queue, const band *pictures,
                                    uint32_t count, photic_error *error) {
    TRY(device_finish(launcher->device, queue, error));
    uint32_t planes = band_planes(pictures);
    size_t pixels = band_pixels(pictures);
    /* A CPU's threads are at work on the next batch. */
    bool wants_threads = !device_describe(launcher->device)->is_cpu &&
                         count * pixels * device_planes_bytes(planes) > BYTES_WORTH_THREADS;
#pragma omp parallel for schedule(guided) num_threads(threads_for_copying(wants_threads))
    for (uint32_t view = 0; view < count; view++) {
        const char *staged = launcher->queues[queue].staging.pinned;
        for (int plane = 0; plane < PLANE_COUNT; plane++)
            if (planes >> plane & 1) {
                size_t size = pixels * device_pixel_bytes(plane);
                pixels_from_device(launcher->scene.flat->space, plane, staged + view * size,
                                   pictures[view].planes[plane], pixels);
                staged += count * size;
            }
    }
    return PHOTIC_OK;
}
