/* A launcher's life, and its launches. */
#include "launch/launcher.h"

#include <string.h>

enum {
    GPU_GROUP_SIZE = 64,
    GPU_LANES_A_UNIT = 4096,
    CPU_LANES_A_UNIT = 512,
    /* A CPU's work-items each run until no work is left. Its driver hands them to threads in
     * batches, so there must be enough for every thread to get one. */
    CPU_ITEMS_A_UNIT = 32,
    MOST_ARGUMENTS = 24,
    MIB = 1 << 20,
    LARGEST_TRANSFER = 256 * MIB
};

/* Launches aim at half of the 50 ms that a desktop can spare, as some parts cost more than others.
 */
static const double LAUNCH_SECONDS = 0.025;
static const double FASTEST_GROWTH = 4;

static const char *const KERNELS[] = {"render_phong", "render_path", "render_passes", "trace_rays"};

photic_status launcher_create(device *device, launcher **created, photic_error *error) {
    launcher *launcher = *created = memory_allocate_zeroed(1, sizeof *launcher);
    if (!launcher)
        return FAIL_MEMORY(error);
    launcher->device = device;
    for (int queue = 0; queue < DEVICE_QUEUES; queue++)
        TRY(device_buffer_create(device, NULL, COUNTER_STRIPES * sizeof(counter_record),
                                 &launcher->queues[queue].counters, error));
    return PHOTIC_OK;
}

void launcher_destroy(launcher *launcher) {
    if (!launcher)
        return;
    for (int queue = 0; queue < DEVICE_QUEUES; queue++) {
        device_buffer_destroy(launcher->queues[queue].counters);
        for (int i = 0; i < PHOTIC_PASS_COUNT; i++)
            transfer_release(&launcher->queues[queue].transfers[i]);
    }
    resident_release(&launcher->scene);
    programs_release(&launcher->programs);
    transfer_release(&launcher->view);
    free(launcher->view_bytes.items);
    free(launcher);
}

void launcher_drop_scene(launcher *launcher) {
    resident_release(&launcher->scene);
}

photic_status launcher_set_scene(launcher *launcher, const flat_scene *flat, photic_error *error) {
    launcher_drop_scene(launcher);
    TRY(resident_upload(&launcher->scene, launcher->device, flat, error));
    const photic_device_info *info = device_describe(launcher->device);
    uint64_t spare = (info->memory - flat_scene_measure(flat).total) / 4;
    launcher->transfer_limit = MIN(MIN(spare, info->max_allocation), LARGEST_TRANSFER);
    for (int kind = 0; kind < PROGRAM_KINDS; kind++)
        launcher->budgets[kind].budget = FASTEST_GROWTH * (double)launcher_full_load(launcher);
    return PHOTIC_OK;
}

photic_status launcher_build(launcher *launcher, program_kind kind, photic_error *error) {
    device_buffer *nodes;
    TRY(resident_prepare_nodes(&launcher->scene, launcher->device, &launcher->programs, kind,
                               &nodes, error));
    device_program *program;
    return programs_find(&launcher->programs, launcher->device, launcher->scene.flat, kind,
                         &program, error);
}

photic_status launcher_compile(launcher *launcher, const stage *stage, bool passes,
                               photic_error *error) {
    if (passes)
        TRY(launcher_build(launcher, PROGRAM_PASSES, error));
    if (stage->settings.integrator != PHOTIC_PATH)
        return launcher_build(launcher, PROGRAM_PHONG, error);
    TRY(launcher_build(launcher, PROGRAM_PATH, error));
    return resident_prepare_albedo(&launcher->scene, launcher->device, &launcher->programs, error);
}

size_t launcher_full_load(const launcher *launcher) {
    const photic_device_info *info = device_describe(launcher->device);
    return (size_t)MAX(info->compute_units, 1) *
           (info->is_cpu ? CPU_LANES_A_UNIT : GPU_LANES_A_UNIT);
}

photic_status launcher_launch(launcher *launcher, int queue, program_kind kind, size_t lanes,
                              const device_argument *arguments, size_t argument_count,
                              photic_error *error) {
    static const counter_record zeros[COUNTER_STRIPES];
    device_buffer *counters = launcher->queues[queue].counters;
    TRY(device_write(launcher->device, queue, counters, 0, zeros, sizeof zeros, error));
    device_argument all[MOST_ARGUMENTS];
    for (int i = 0; i < SCENE_BUFFERS; i++)
        all[i] = (device_argument){launcher->scene.buffers[i], 0};
    device_buffer *nodes;
    TRY(resident_prepare_nodes(&launcher->scene, launcher->device, &launcher->programs, kind,
                               &nodes, error));
    all[BUFFER_NODES].pointer = nodes;
    all[SCENE_BUFFERS] = (device_argument){counters, 0};
    memcpy(all + SCENE_BUFFERS + 1, arguments, argument_count * sizeof *arguments);
    device_program *program;
    TRY(programs_find(&launcher->programs, launcher->device, launcher->scene.flat, kind, &program,
                      error));
    device_launch launch = {program, KERNELS[kind], all, SCENE_BUFFERS + 1 + argument_count,
                            lanes,   GPU_GROUP_SIZE};
    if (groups_rays(launcher->device, launcher->scene.flat)) {
        launch.items =
            (size_t)MAX(device_describe(launcher->device)->compute_units, 1) * CPU_ITEMS_A_UNIT;
        launch.group_size = 1;
    } else if (kind == PROGRAM_TRACE && program_walk_width(launcher->scene.flat, kind) == 4) {
        launch.items =
            MIN(lanes, launcher_full_load(launcher) / 2); /* those that fit at once refill */
    }
    return device_run(launcher->device, queue, &launch, error);
}

photic_status launcher_settle(launcher *launcher, photic_status status, photic_error *error) {
    for (int queue = 0; queue < DEVICE_QUEUES; queue++) {
        photic_status finished =
            device_finish(launcher->device, queue, status == PHOTIC_OK ? error : NULL);
        status = status == PHOTIC_OK ? finished : status;
        for (int i = 0; i < PHOTIC_PASS_COUNT; i++)
            transfer_end(launcher->device, &launcher->queues[queue].transfers[i]);
    }
    return status;
}

void launch_budget_update(pace *pace, double work, double seconds) {
    double fitting = work * LAUNCH_SECONDS / fmax(seconds, 1e-6);
    /* A small launch is mostly overhead, so it may raise the budget but only lowers it if slow. */
    if (seconds > LAUNCH_SECONDS)
        pace->budget = fitting;
    else
        pace->budget = fmax(pace->budget, fmin(fitting, FASTEST_GROWTH * work));
}
