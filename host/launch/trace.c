/* Ray queries. A CPU works in the caller's memory. For a GPU a batch goes in chunks through pinned
 * memory and two queues, so that one chunk is copied while the other is traced. */
#include "base/clock.h"
#include "base/threads.h"
#include "launch/launcher.h"

#include <string.h>

enum {
    RAYS,
    RESULTS,
    LARGEST_CPU_CHUNK = 1 << 20,
    /* Pinning memory takes a while, and a chunk's copies take far longer than its rays. */
    LARGEST_GPU_CHUNK = 1 << 18,
    RAYS_A_TURN = 1 << 12
};

/* Some of a batch's rays. */
typedef struct chunk {
    const ray_batch *batch;
    size_t first, count;
} chunk;

static size_t result_bytes(const ray_batch *batch) {
    return batch->hits ? sizeof(photic_hit) : 1;
}

static char *results_of(chunk part) {
    char *all = part.batch->hits ? (char *)part.batch->hits : (char *)part.batch->blocked;
    return all + part.first * result_bytes(part.batch);
}

/* Rays that come as doubles are rounded to floats about the scene's centre. */
static void copy_rays(vec3 center, chunk part, photic_ray *to) {
    if (part.batch->rays) {
        memcpy(to, part.batch->rays + part.first, part.count * sizeof *to);
        return;
    }
    const photic_ray64 *rays = part.batch->rays64 + part.first;
    for (size_t i = 0; i < part.count; i++) {
        vec3_store_floats(vec3_sub(vec3_from(rays[i].origin), center), to[i].origin);
        vec3_store_floats(vec3_from(rays[i].direction), to[i].direction);
        to[i].t_min = (float)rays[i].t_min;
        to[i].t_max = (float)rays[i].t_max;
    }
}

static chunk chunk_from(chunk whole, size_t done, size_t most) {
    return (chunk){whole.batch, whole.first + done, MIN(most, whole.count - done)};
}

/* A queue's pinned memory holds a chunk's rays, then its results. */
static char *staged_results(const queue_state *queue, chunk part) {
    return queue->staging.pinned + part.count * sizeof(photic_ray);
}

static photic_status lend_chunk(launcher *launcher, int queue, chunk part, const void *rays,
                                void *results, photic_error *error) {
    scratch *buffers = launcher->queues[queue].planes;
    TRY(scratch_lend(launcher->device, queue, &buffers[RAYS], (void *)rays,
                     part.count * sizeof(photic_ray), true, error));
    return scratch_lend(launcher->device, queue, &buffers[RESULTS], results,
                        part.count * result_bytes(part.batch), false, error);
}

static photic_status launch_chunk(launcher *launcher, int queue, chunk part, photic_error *error) {
    const flat_scene *flat = launcher->scene.flat;
    query_record query = {
        .scale = (float)flat->space.scale, .root = flat->root, .count = (uint32_t)part.count};
    if (part.batch->rays)
        vec3_store_floats(flat->space.center, query.center);
    const scratch *buffers = launcher->queues[queue].planes;
    device_argument results = {buffers[RESULTS].buffer, 0}, none = {NULL, 0};
    device_argument arguments[] = {{&query, sizeof query},
                                   {buffers[RAYS].buffer, 0},
                                   part.batch->hits ? results : none,
                                   part.batch->hits ? none : results};
    device_launch launch = {NULL, "trace_rays", arguments, COUNT_OF(arguments),
                            .items = part.count};
    TRY(launcher_program(launcher, PROGRAM_TRACE, 0, &launch.program, error));
    return launcher_run_items(launcher, queue, PROGRAM_TRACE, launch, error);
}

static photic_status read_results(launcher *launcher, int queue, chunk part, void *to,
                                  photic_error *error) {
    return device_read(launcher->device, queue, launcher->queues[queue].planes[RESULTS].buffer, 0,
                       to, part.count * result_bytes(part.batch), error);
}

static bool stages_results(const launcher *launcher) {
    return !device_describe(launcher->device)->is_cpu;
}

static photic_status start_chunk(launcher *launcher, int queue, chunk part, photic_error *error) {
    queue_state *own = &launcher->queues[queue];
    const photic_ray *rays = part.batch->rays ? part.batch->rays + part.first : NULL;
    if (!rays || stages_results(launcher)) {
        size_t size = part.count * (sizeof(photic_ray) + result_bytes(part.batch));
        TRY(scratch_reserve_pinned(launcher->device, &own->staging, size, error));
        photic_ray *staged = (photic_ray *)own->staging.pinned;
#pragma omp parallel for schedule(dynamic)                                                         \
    num_threads(threads_for_copying(part.count > 4 * RAYS_A_TURN))
        for (size_t done = 0; done < part.count; done += RAYS_A_TURN)
            copy_rays(launcher->scene.flat->space.center, chunk_from(part, done, RAYS_A_TURN),
                      staged + done);
        rays = staged;
    }
    void *results = stages_results(launcher) ? staged_results(own, part) : results_of(part);
    TRY(lend_chunk(launcher, queue, part, rays, results, error));
    TRY(launch_chunk(launcher, queue, part, error));
    return read_results(launcher, queue, part, results, error);
}

static photic_status finish_chunk(launcher *launcher, int queue, chunk part, photic_error *error) {
    TRY(device_finish(launcher->device, queue, error));
    if (!stages_results(launcher))
        return PHOTIC_OK;
    const char *staged = staged_results(&launcher->queues[queue], part);
    size_t size = result_bytes(part.batch);
#pragma omp parallel for schedule(dynamic)                                                         \
    num_threads(threads_for_copying(part.count > 4 * RAYS_A_TURN))
    for (size_t done = 0; done < part.count; done += RAYS_A_TURN) {
        chunk turn = chunk_from(part, done, RAYS_A_TURN);
        memcpy(results_of(turn), staged + done * size, turn.count * size);
    }
    return PHOTIC_OK;
}

/* Whole groups, so that the same rays travel together however the batch is cut. */
static size_t largest_chunk(const launcher *launcher) {
    size_t fitting = launcher->transfer_limit / (sizeof(photic_ray) + sizeof(photic_hit));
    size_t wanted = stages_results(launcher) ? MIN(launcher_full_load(launcher), LARGEST_GPU_CHUNK)
                                             : LARGEST_CPU_CHUNK;
    return MAX(MIN(fitting, wanted) / TILE_PIXELS, 1) * TILE_PIXELS;
}

static photic_status trace_chunks(launcher *launcher, chunk whole, photic_error *error) {
    size_t size = largest_chunk(launcher), chunks = (whole.count + size - 1) / size;
    for (size_t i = 0; i <= chunks; i++) {
        if (i < chunks)
            TRY(start_chunk(launcher, i % DEVICE_QUEUES, chunk_from(whole, i * size, size), error));
        if (i > 0)
            TRY(finish_chunk(launcher, (i - 1) % DEVICE_QUEUES,
                             chunk_from(whole, (i - 1) * size, size), error));
    }
    return PHOTIC_OK;
}

photic_status launcher_trace(launcher *launcher, const ray_batch *batch, photic_error *error) {
    return launcher_settle(launcher, trace_chunks(launcher, (chunk){batch, 0, batch->count}, error),
                           error);
}

static photic_status time_kernel(launcher *launcher, chunk whole, double *seconds,
                                 photic_error *error) {
    TRY(lend_chunk(launcher, 0, whole, whole.batch->rays, results_of(whole), error));
    TRY(device_finish(launcher->device, 0, error));
    double start = clock_seconds();
    TRY(launch_chunk(launcher, 0, whole, error));
    TRY(device_finish(launcher->device, 0, error));
    *seconds = clock_seconds() - start;
    return read_results(launcher, 0, whole, results_of(whole), error);
}

photic_status launcher_time_trace(launcher *launcher, const ray_batch *batch, double *seconds,
                                  photic_error *error) {
    return launcher_settle(
        launcher, time_kernel(launcher, (chunk){batch, 0, batch->count}, seconds, error), error);
}
