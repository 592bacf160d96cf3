/* Queries. A CPU works in the caller's memory. For a GPU a batch goes in chunks through pinned
 * memory and two queues, so that one chunk is copied while the other is traced. */
#include "base/clock.h"
#include "base/threads.h"
#include "launch/launcher.h"
#include "launch/point_order.h"
#include "scene/arrays.h"

#include <string.h>

enum {
    MOST_OUTPUTS = 3,
    INPUT = MOST_OUTPUTS, /* its place among a queue's buffers, after the outputs */
    ROLES,
    LARGEST_CPU_CHUNK = 1 << 20,
    /* What has to be converted first should still be in a cache afterwards. */
    LARGEST_CONVERTED_CHUNK = 1 << 17,
    /* Pinning memory takes a while, and a chunk's copies take far longer than its rays. */
    LARGEST_GPU_CHUNK = 1 << 18,
    ITEMS_A_TURN = 1 << 10,
    FEWEST_SORTED = 1 << 13
};

/* Some of a batch's rays or points. */
typedef struct chunk {
    const query_batch *batch;
    size_t first, count;
    memory_block roles; /* as entry/points.cl reads them, if any are needed */
} chunk;

static chunk chunk_from(chunk whole, size_t done, size_t most) {
    return (chunk){whole.batch, whole.first + done, MIN(most, whole.count - done), whole.roles};
}

static size_t input_bytes(const query_batch *batch) {
    return batch->nearest ? sizeof(float[3]) : sizeof(photic_ray);
}

/* As entry/points.cl writes it, in device space. */
typedef struct nearest_record {
    float point[3], distance;
    int32_t object, primitive;
} nearest_record;

typedef struct output {
    char *memory; /* the caller's, or NULL if it is not wanted */
    size_t size;  /* of an item on the device */
} output;

/* In the order of the kernels' parameters. */
static output output_of(const query_batch *batch, int index) {
    if (batch->nearest)
        return index ? (output){0} : (output){(char *)batch->nearest, sizeof(nearest_record)};
    const output all[MOST_OUTPUTS] = {{(char *)batch->arrays.hits, sizeof(photic_hit)},
                                      {(char *)batch->arrays.barycentrics, sizeof(float[2])},
                                      {(char *)batch->arrays.blocked, 1}};
    return all[index].memory ? all[index] : (output){0};
}

/* Of an item's input, and of its outputs before that one. */
static size_t bytes_before(const query_batch *batch, int output) {
    size_t bytes = input_bytes(batch);
    for (int i = 0; i < output; i++)
        bytes += output_of(batch, i).size;
    return bytes;
}

/* Points go to device space. Rays are rounded to floats about the scene's centre. */
static void gather_input(space space, chunk turn, char *to) {
    const photic_ray_query *arrays = &turn.batch->arrays;
    photic_ray *rays = (photic_ray *)to;
    if (turn.batch->nearest) {
        array_read_points(&arrays->origins, turn.first, turn.count, space.center, space.scale,
                          (float *)to, 3);
        return;
    }
    if (turn.batch->rays) {
        memcpy(rays, turn.batch->rays + turn.first, turn.count * sizeof *rays);
        return;
    }
    size_t stride = sizeof *rays / sizeof(float);
    array_read_points(&arrays->origins, turn.first, turn.count, space.center, 1, (float *)to,
                      stride);
    array_read_points(&arrays->directions, turn.first, turn.count, (vec3){0, 0, 0}, 1,
                      (float *)to + 3, stride);
    double ranges[ITEMS_A_TURN][2];
    if (arrays->ranges.data)
        array_read(&arrays->ranges, turn.first, turn.count, 2, *ranges);
    for (size_t i = 0; i < turn.count; i++) {
        rays[i].t_min = arrays->ranges.data ? (float)ranges[i][0] : 0;
        rays[i].t_max = arrays->ranges.data ? (float)ranges[i][1] : INFINITY;
    }
}

/* Points go to `nearest` in their `order`, unless that is NULL. */
static void deliver_output(space space, chunk turn, output output, const char *from,
                           const uint32_t *order, photic_nearest *nearest) {
    if (!turn.batch->nearest) {
        memcpy(output.memory + turn.first * output.size, from, turn.count * output.size);
        return;
    }
    double unit = 1 / space.scale;
    for (size_t i = 0; i < turn.count; i++) {
        const nearest_record *found = (const nearest_record *)from + i;
        photic_nearest *own = order ? nearest + order[i] : turn.batch->nearest + turn.first + i;
        vec3_store(vec3_add_scaled(space.center, vec3_from_floats(found->point), unit), own->point);
        own->distance = found->distance * unit;
        own->object = found->object;
        own->primitive = found->primitive;
    }
}

static bool is_on_cpu(const launcher *launcher) {
    return device_describe(launcher->device)->is_cpu;
}

/* Where the device's output goes. With `staging`, that is after the chunk's input there. */
static char *landing_of(chunk part, int index, char *staging) {
    output own = output_of(part.batch, index);
    return staging ? staging + part.count * bytes_before(part.batch, index)
                   : own.memory + part.first * own.size;
}

static char *output_staging(const launcher *launcher, int queue, chunk part) {
    return is_on_cpu(launcher) && !part.batch->nearest ? NULL
                                                       : launcher->queues[queue].staging.pinned;
}

static photic_status lend_chunk(launcher *launcher, int queue, chunk part, const void *input,
                                char *staging, photic_error *error) {
    scratch *buffers = launcher->queues[queue].planes;
    for (int i = 0; i < MOST_OUTPUTS; i++)
        if (output_of(part.batch, i).memory)
            TRY(scratch_lend(launcher->device, queue, &buffers[i], landing_of(part, i, staging),
                             part.count * output_of(part.batch, i).size, false, error));
    if (part.roles.bytes)
        TRY(scratch_lend(launcher->device, queue, &buffers[ROLES], part.roles.bytes,
                         part.roles.size, true, error));
    return scratch_lend(launcher->device, queue, &buffers[INPUT], (void *)input,
                        part.count * input_bytes(part.batch), true, error);
}

static photic_status launch_chunk(launcher *launcher, int queue, chunk part, photic_error *error) {
    const flat_scene *flat = launcher->scene.flat;
    const query_batch *batch = part.batch;
    query_record query = {
        .scale = (float)flat->space.scale, .root = flat->root, .count = (uint32_t)part.count};
    if (batch->rays)
        vec3_store_floats(flat->space.center, query.center);
    const scratch *buffers = launcher->queues[queue].planes;
    uint32_t choice = batch->nearest ? batch->wants_signs : batch->arrays.skip_hidden_backs;
    float reach = (float)(batch->reach * flat->space.scale);
    device_argument arguments[3 + MOST_OUTPUTS] = {{&query, sizeof query},
                                                   {&choice, sizeof choice}};
    size_t count = 2;
    if (batch->nearest) {
        arguments[count++] = (device_argument){&reach, sizeof reach};
        arguments[count++].pointer = part.roles.bytes ? buffers[ROLES].buffer : NULL;
    }
    arguments[count++].pointer = buffers[INPUT].buffer;
    for (int i = 0; i < (batch->nearest ? 1 : MOST_OUTPUTS); i++)
        arguments[count++].pointer = output_of(batch, i).memory ? buffers[i].buffer : NULL;
    program_kind kind = batch->nearest ? PROGRAM_POINTS : PROGRAM_TRACE;
    device_launch launch = {NULL, batch->nearest ? "find_nearest_points" : "trace_rays", arguments,
                            count, .items = part.count};
    TRY(launcher_program(launcher, kind, 0, &launch.program, error));
    return launcher_run_items(launcher, queue, kind, launch, error);
}

static photic_status read_outputs(launcher *launcher, int queue, chunk part, char *staging,
                                  photic_error *error) {
    for (int i = 0; i < MOST_OUTPUTS; i++)
        if (output_of(part.batch, i).memory)
            TRY(device_read(launcher->device, queue, launcher->queues[queue].planes[i].buffer, 0,
                            landing_of(part, i, staging),
                            part.count * output_of(part.batch, i).size, error));
    return PHOTIC_OK;
}

static int threads_for(chunk part) {
    return threads_for_copying(part.count > 16 * (size_t)ITEMS_A_TURN);
}

static bool is_sorted(const launcher *launcher, chunk part) {
    return part.batch->nearest && is_on_cpu(launcher) && part.count >= FEWEST_SORTED;
}

/* Of sorted points. It lies after the outputs. */
static uint32_t *order_in(char *staging, chunk part) {
    return (uint32_t *)(staging + part.count * bytes_before(part.batch, MOST_OUTPUTS));
}

static photic_status start_chunk(launcher *launcher, int queue, chunk part, photic_error *error) {
    scratch *staging = &launcher->queues[queue].staging;
    const void *input = part.batch->rays ? part.batch->rays + part.first : NULL;
    if (!input || !is_on_cpu(launcher)) {
        bool sorts = is_sorted(launcher, part);
        size_t item_size = bytes_before(part.batch, MOST_OUTPUTS) + (sorts ? sizeof(uint32_t) : 0);
        TRY(scratch_reserve_pinned(launcher->device, staging, part.count * item_size, error));
        /* Sorting works in the room of the answers. */
        char *gathered = sorts ? landing_of(part, 0, staging->pinned) : staging->pinned;
#pragma omp parallel for schedule(dynamic, 4) num_threads(threads_for(part))
        for (size_t done = 0; done < part.count; done += ITEMS_A_TURN)
            gather_input(launcher->scene.flat->space, chunk_from(part, done, ITEMS_A_TURN),
                         gathered + done * input_bytes(part.batch));
        if (sorts)
            points_sort((const float(*)[3])gathered, (uint32_t)part.count,
                        (uint16_t *)(gathered + part.count * input_bytes(part.batch)),
                        (float(*)[3])staging->pinned, order_in(staging->pinned, part));
        input = staging->pinned;
    }
    TRY(lend_chunk(launcher, queue, part, input, output_staging(launcher, queue, part), error));
    TRY(launch_chunk(launcher, queue, part, error));
    return read_outputs(launcher, queue, part, output_staging(launcher, queue, part), error);
}

static photic_status finish_chunk(launcher *launcher, int queue, chunk part, photic_error *error) {
    TRY(device_finish(launcher->device, queue, error));
    char *staging = output_staging(launcher, queue, part);
    if (!staging)
        return PHOTIC_OK;
    const uint32_t *order = is_sorted(launcher, part) ? order_in(staging, part) : NULL;
#pragma omp parallel for schedule(dynamic, 4) num_threads(threads_for(part))
    for (size_t done = 0; done < part.count; done += ITEMS_A_TURN)
        for (int i = 0; i < MOST_OUTPUTS; i++) {
            output own = output_of(part.batch, i);
            if (own.memory)
                deliver_output(launcher->scene.flat->space, chunk_from(part, done, ITEMS_A_TURN),
                               own, landing_of(part, i, staging) + done * own.size,
                               order ? order + done : NULL,
                               order ? part.batch->nearest + part.first : NULL);
        }
    return PHOTIC_OK;
}

/* Whole groups, so that the same rays travel together however the batch is cut. */
static size_t largest_chunk(const launcher *launcher, const query_batch *batch) {
    size_t fitting = launcher->transfer_limit / bytes_before(batch, MOST_OUTPUTS);
    size_t wanted = !is_on_cpu(launcher) ? MIN(launcher_full_load(launcher), LARGEST_GPU_CHUNK)
                    : batch->rays        ? LARGEST_CPU_CHUNK
                                         : LARGEST_CONVERTED_CHUNK;
    return MAX(MIN(fitting, wanted) / TILE_PIXELS, 1) * TILE_PIXELS;
}

static photic_status answer_chunks(launcher *launcher, chunk whole, photic_error *error) {
    size_t size = largest_chunk(launcher, whole.batch), chunks = (whole.count + size - 1) / size;
    for (size_t i = 0; i <= chunks; i++) {
        if (i < chunks)
            TRY(start_chunk(launcher, i % DEVICE_QUEUES, chunk_from(whole, i * size, size), error));
        if (i > 0)
            TRY(finish_chunk(launcher, (i - 1) % DEVICE_QUEUES,
                             chunk_from(whole, (i - 1) * size, size), error));
    }
    return PHOTIC_OK;
}

photic_status launcher_answer(launcher *launcher, const query_batch *batch, photic_error *error) {
    chunk whole = {batch, .count = batch->arrays.count};
    if (batch->wants_signs)
        TRY(flat_face_roles(launcher->scene.flat, &whole.roles, error));
    photic_status status = launcher_settle(launcher, answer_chunks(launcher, whole, error), error);
    free(whole.roles.bytes);
    return status;
}

static photic_status time_kernel(launcher *launcher, chunk whole, double *seconds,
                                 photic_error *error) {
    TRY(lend_chunk(launcher, 0, whole, whole.batch->rays, NULL, error));
    TRY(device_finish(launcher->device, 0, error));
    double start = clock_seconds();
    TRY(launch_chunk(launcher, 0, whole, error));
    TRY(device_finish(launcher->device, 0, error));
    *seconds = clock_seconds() - start;
    return read_outputs(launcher, 0, whole, NULL, error);
}

photic_status launcher_time_trace(launcher *launcher, const query_batch *batch, double *seconds,
                                  photic_error *error) {
    return launcher_settle(
        launcher,
        time_kernel(launcher, (chunk){batch, .count = batch->arrays.count}, seconds, error), error);
}
