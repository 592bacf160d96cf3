/* Ray queries. A batch goes in chunks through two queues, so that on a GPU one chunk's copies
 * overlap the other's tracing. */
#include "base/clock.h"
#include "launch/launcher.h"

enum {
    RAYS,
    RESULTS,
    LARGEST_CHUNK = 1 << 21
};

/* Rounds rays to floats about the scene's centre. */
static void narrow_rays(vec3 center, const photic_ray64 *rays, size_t count, photic_ray *narrow) {
    for (size_t i = 0; i < count; i++) {
        vec3_store_floats(vec3_sub(vec3_from(rays[i].origin), center), narrow[i].origin);
        vec3_store_floats(vec3_from(rays[i].direction), narrow[i].direction);
        narrow[i].t_min = (float)rays[i].t_min;
        narrow[i].t_max = (float)rays[i].t_max;
    }
}

/* Lends a chunk's rays and results to a queue. `narrow` is room for rays that come as doubles. */
static photic_status lend_chunk(launcher *launcher, int queue, const ray_batch *batch, size_t first,
                                size_t count, photic_ray *narrow, photic_error *error) {
    transfer *transfers = launcher->queues[queue].transfers;
    if (narrow)
        narrow_rays(launcher->scene.flat->space.center, batch->rays64 + first, count, narrow);
    TRY(transfer_begin(launcher->device, queue, &transfers[RAYS],
                       narrow ? narrow : (void *)(batch->rays + first), count * sizeof(photic_ray),
                       true, error));
    void *results = batch->hits ? (void *)(batch->hits + first) : (void *)(batch->blocked + first);
    return transfer_begin(launcher->device, queue, &transfers[RESULTS], results,
                          count * (batch->hits ? sizeof(photic_hit) : 1), false, error);
}

static photic_status launch_chunk(launcher *launcher, int queue, const ray_batch *batch,
                                  size_t count, photic_error *error) {
    const flat_scene *flat = launcher->scene.flat;
    query_record query = {
        .scale = (float)flat->space.scale, .root = flat->root, .count = (uint32_t)count};
    if (batch->rays)
        vec3_store_floats(flat->space.center, query.center);
    transfer *transfers = launcher->queues[queue].transfers;
    device_argument results = transfer_argument(&transfers[RESULTS]);
    device_argument none = {NULL, 0};
    device_argument arguments[] = {{&query, sizeof query},
                                   transfer_argument(&transfers[RAYS]),
                                   batch->hits ? results : none,
                                   batch->hits ? none : results};
    return launcher_launch(launcher, queue, PROGRAM_TRACE, count, arguments, COUNT_OF(arguments),
                           error);
}

static size_t largest_chunk(const launcher *launcher) {
    size_t fitting =
        launcher->transfer_limit / DEVICE_QUEUES / (sizeof(photic_ray) + sizeof(photic_hit));
    return MAX(MIN(fitting, LARGEST_CHUNK), TILE_PIXELS);
}

static photic_status trace_chunks(launcher *launcher, const ray_batch *batch, photic_ray *narrow,
                                  size_t room, photic_error *error) {
    device *device = launcher->device;
    pace *pace = &launcher->budgets[PROGRAM_TRACE];
    size_t queued[DEVICE_QUEUES] = {0};
    double last_finish = clock_seconds();
    size_t first = 0;
    for (int queue = 0; first < batch->count || queued[0] || queued[1]; queue ^= 1) {
        if (queued[queue]) {
            TRY(device_finish(device, queue, error));
            /* The queues share the device, so either may have waited for the other. */
            double now = clock_seconds();
            launch_budget_update(pace, (double)queued[queue], now - last_finish);
            last_finish = now;
        }
        size_t count = (size_t)fmax(pace->budget, (double)launcher_full_load(launcher));
        /* Whole groups, so that the same rays travel together however the batch is cut. */
        count = MIN(count, largest_chunk(launcher)) / TILE_PIXELS * TILE_PIXELS;
        queued[queue] = count = MIN(count, batch->count - first);
        if (count == 0)
            continue;
        TRY(lend_chunk(launcher, queue, batch, first, count, narrow ? narrow + queue * room : NULL,
                       error));
        TRY(launch_chunk(launcher, queue, batch, count, error));
        TRY(transfer_fetch(device, queue, &launcher->queues[queue].transfers[RESULTS], error));
        first += count;
    }
    return PHOTIC_OK;
}

photic_status launcher_trace(launcher *launcher, const ray_batch *batch, photic_error *error) {
    TRY(launcher_build(launcher, PROGRAM_TRACE, error));
    size_t room = MIN(largest_chunk(launcher), batch->count);
    photic_ray *narrow = NULL;
    if (batch->rays64) {
        narrow = memory_allocate_aligned(DEVICE_QUEUES * room, sizeof *narrow);
        if (!narrow)
            return FAIL_MEMORY(error);
    }
    photic_status status =
        launcher_settle(launcher, trace_chunks(launcher, batch, narrow, room, error), error);
    free(narrow);
    return status;
}

static photic_status time_kernel(launcher *launcher, const ray_batch *batch, double *seconds,
                                 photic_error *error) {
    TRY(launcher_build(launcher, PROGRAM_TRACE, error));
    TRY(lend_chunk(launcher, 0, batch, 0, batch->count, NULL, error));
    TRY(device_finish(launcher->device, 0, error));
    double start = clock_seconds();
    TRY(launch_chunk(launcher, 0, batch, batch->count, error));
    TRY(device_finish(launcher->device, 0, error));
    *seconds = clock_seconds() - start;
    return transfer_fetch(launcher->device, 0, &launcher->queues[0].transfers[RESULTS], error);
}

photic_status launcher_time_trace(launcher *launcher, const ray_batch *batch, double *seconds,
                                  photic_error *error) {
    return launcher_settle(launcher, time_kernel(launcher, batch, seconds, error), error);
}
