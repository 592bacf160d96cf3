/* A wave is all the paths of a launch. They take each step together: they are traced, shaded, and
 * their shadow rays traced (Laine, Karras and Aila, "Megakernels Considered Harmful", 2013). Only
 * the device knows how long its queues are, so each kernel is launched at a size that fills it. */
#include "launch/waves.h"

#include <string.h>

enum {
    /* A wave's last steps have too few paths to fill the device, and a large wave has few of them
     * for its size. */
    LOADS_A_WAVE = 32,
    SHRINKING = 4, /* of a wave that finds no room */
    /* Steps are queued unseen. Paths seldom get this far, so here the host looks whether any has.
     */
    STEPS_UNSEEN = 20,
    MOST_ARGUMENTS = SCENE_BUFFERS + 17
};

typedef struct wave {
    launcher *launcher;
    int queue;
    device_launch launch;
    wave_record record;
    uint32_t first_round, rounds_end, step_limit;
    bool has_floor, has_layers;
} wave;

static wave plan_wave(const launcher *launcher, const target *target) {
    const view_record *views = (view_record *)launcher->queues[target->queue].views.sent.items;
    wave planned = {.queue = target->queue,
                    .first_round = 1,
                    .rounds_end = 1,
                    .has_floor = views->flags & VIEW_FLOOR,
                    .has_layers = launcher->scene.flat->features & FEATURES_OF_LAYERS};
    for (const view_record *view = views; view < views + target->view_count; view++) {
        planned.first_round = MIN(planned.first_round, FIRST_LIGHT_ROUND(view, target->learned));
        planned.rounds_end = MAX(planned.rounds_end, LIGHT_ROUNDS_END(view));
    }
    /* The ray from the last surface may still find the sky. */
    planned.step_limit = views->max_depth + 1 + (planned.has_layers ? MOST_LAYERS : 0);
    return planned;
}

static size_t step_bytes(const wave *wave) {
    return (wave->step_limit + 1) * sizeof(step_record);
}

/* Bytes a path. Rays and paths are read from one queue while the next is written. */
static size_t bytes_in(const wave *wave, const target *target, wave_buffer buffer) {
    const size_t bytes[WAVE_BUFFERS] = {
        [WAVE_RAYS] = sizeof(queued_ray[2]),
        [WAVE_PATHS] = sizeof(queued_path[2]),
        [WAVE_HITS] = QUEUED_HIT_BYTES,
        [WAVE_SHADOWS] = wave->rounds_end * sizeof(queued_ray),
        [WAVE_AT_STAKE] = wave->rounds_end * sizeof(float[4]),
        [WAVE_LAYERED] = wave->has_layers ? sizeof(unsigned) : 0,
        [WAVE_COLORS] = plane_pixel_bytes(PLANE_COLOR),
        [WAVE_GUIDES] = target->planes[PLANE_GUIDES] ? plane_pixel_bytes(PLANE_GUIDES) : 0};
    return bytes[buffer];
}

static photic_status reserve_buffers(launcher *launcher, const target *target, const wave *wave,
                                     size_t paths, photic_error *error) {
    for (int i = 0; i < WAVE_BUFFERS; i++) {
        scratch *buffer = &launcher->queues[wave->queue].wave[i];
        size_t size = i == WAVE_STEPS ? step_bytes(wave) : paths * bytes_in(wave, target, i);
        TRY(scratch_reserve(launcher->device, buffer, size, error));
    }
    return PHOTIC_OK;
}

/* A render's first waves are small, but growing a buffer would stall the device. */
static size_t wanted_paths(const launcher *launcher, const target *target, const wave *wave) {
    size_t bytes = 0;
    for (int i = 0; i < WAVE_BUFFERS; i++)
        bytes += bytes_in(wave, target, i);
    size_t most = MIN(launcher->wave_limit / bytes, LOADS_A_WAVE * launcher_full_load(launcher));
    const photic_settings *settings = &target->stages->settings;
    double in_all = (double)tile_count(settings->width, settings->height) * TILE_PIXELS *
                    settings->samples * target->view_count;
    return MAX((size_t)fmin(in_all, (double)MIN(most, launcher->most_paths)), TILE_PIXELS);
}

/* OpenCL does not tell how much memory other programs hold. Only a refusal does. */
photic_status wave_reserve(launcher *launcher, const target *target, size_t *paths,
                           photic_error *error) {
    wave planned = plan_wave(launcher, target);
    size_t wanted = wanted_paths(launcher, target, &planned);
    for (*paths = wanted;; *paths /= SHRINKING) {
        bool is_last = *paths / SHRINKING < launcher_resident_load(launcher);
        photic_status status =
            reserve_buffers(launcher, target, &planned, *paths, is_last ? error : NULL);
        if (status == PHOTIC_OK)
            break;
        for (int i = 0; i < WAVE_BUFFERS; i++)
            scratch_release(&launcher->queues[planned.queue].wave[i]);
        if (is_last)
            return status;
    }
    if (*paths < wanted)
        launcher->most_paths = *paths;
    return PHOTIC_OK;
}

static photic_status run(const wave *wave, const char *kernel, size_t items, photic_error *error) {
    device_launch launch = wave->launch;
    launch.kernel = kernel;
    launch.items = items;
    return launcher_run(wave->launcher, wave->queue, PROGRAM_WAVES, launch, error);
}

static photic_status take_step(wave *wave, photic_error *error) {
    size_t items = MIN(wave->record.capacity, launcher_full_load(wave->launcher));
    bool refills = program_refills(wave->launcher->scene.flat, PROGRAM_WAVES);
    size_t tracing = refills ? MIN(items, launcher_resident_load(wave->launcher)) : items;
    TRY(run(wave, "trace_paths", tracing, error));
    if (wave->has_floor && (wave->record.step == 0 || wave->has_layers))
        TRY(run(wave, "shade_floor_paths", items, error));
    TRY(run(wave, "shade_paths", items, error));
    /* One round after another, so that a path's light is added in order. */
    for (uint32_t round = wave->first_round; round < wave->rounds_end; round++) {
        wave->record.round = round;
        TRY(run(wave, "trace_shadows", tracing, error));
        if (wave->has_layers)
            TRY(run(wave, "cross_layers", items, error));
    }
    return PHOTIC_OK;
}

static photic_status count_paths(const wave *wave, unsigned *count, photic_error *error) {
    device *device = wave->launcher->device;
    device_buffer *steps = wave->launcher->queues[wave->queue].wave[WAVE_STEPS].buffer;
    size_t offset = wave->record.step * sizeof(step_record) + offsetof(step_record, paths.count);
    photic_status status =
        device_read(device, wave->queue, steps, offset, count, sizeof *count, error);
    photic_status finished = device_finish(device, wave->queue, status ? NULL : error);
    return status ? status : finished;
}

static photic_status take_steps(wave *wave, photic_error *error) {
    for (unsigned alive = 1; alive && wave->record.step < wave->step_limit;) {
        TRY(take_step(wave, error));
        if (++wave->record.step % STEPS_UNSEEN == 0)
            TRY(count_paths(wave, &alive, error));
    }
    return PHOTIC_OK;
}

photic_status launch_wave(launcher *launcher, const target *target, const launch_record *launch,
                          device_launch arguments, photic_error *error) {
    wave wave = plan_wave(launcher, target);
    wave.launcher = launcher;
    size_t pixels = (size_t)launch->tile_count * TILE_PIXELS;
    wave.record.capacity = (unsigned)(pixels * launch->sample_count);
    scratch *buffers = launcher->queues[wave.queue].wave;
    device_argument all[MOST_ARGUMENTS];
    size_t count = arguments.argument_count;
    memcpy(all, arguments.arguments, count * sizeof *all);
    for (int i = 0; i < WAVE_BUFFERS; i++) {
        bool is_used = i == WAVE_STEPS || bytes_in(&wave, target, i);
        all[count++] = (device_argument){is_used ? buffers[i].buffer : NULL, 0};
    }
    all[count++] = (device_argument){&wave.record, sizeof wave.record};
    wave.launch =
        (device_launch){arguments.program, .arguments = all, count, .group_size = GPU_GROUP_SIZE};
    TRY(device_clear(launcher->device, wave.queue, buffers[WAVE_STEPS].buffer, step_bytes(&wave),
                     error));
    TRY(run(&wave, "start_wave", wave.record.capacity, error));
    TRY(take_steps(&wave, error));
    return run(&wave, "add_up_wave", pixels, error);
}
