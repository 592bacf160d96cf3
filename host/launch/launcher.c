/* A scene on a device: its buffers, its programs and their launches. */
#include "launch/launcher.h"

#include <stdio.h>
#include <string.h>

extern const embedded_file kernel_files[];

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

static const struct {
    const char *file, *kernel, *purpose;
} programs[PROGRAM_KINDS] = {
    [PROGRAM_PHONG] = {"entry/phong.cl", "render_phong", "phong and ao"},
    [PROGRAM_PATH] = {"entry/path.cl", "render_path", "path"},
    [PROGRAM_PASSES] = {"entry/passes.cl", "render_passes", "pass"},
    [PROGRAM_TRACE] = {"entry/trace.cl", "trace_rays", "ray query"},
    [PROGRAM_ALBEDO] = {"entry/albedo.cl", "integrate_albedo", "material"},
};

/* Whether a work-item traces a tile's worth of rays at a time. GPUs lack the private memory. */
static bool is_grouped(const launcher *launcher) {
    return launcher->flat->layout == PHOTIC_LAYOUT_CPU && device_describe(launcher->device)->is_cpu;
}

static photic_status check_fit(const flat_scene *flat, const photic_device_info *info,
                               photic_error *error) {
    uint64_t total = flat_scene_measure(flat).total;
    if (total > info->memory)
        return FAIL(error, PHOTIC_ERROR_DEVICE, "the scene needs %.0f MiB, and %s has %.0f MiB",
                    (double)total / MIB, info->name, (double)info->memory / MIB);
    for (int i = 0; i < SCENE_BUFFERS; i++)
        if (flat->buffers[i].size > info->max_allocation)
            return FAIL(error, PHOTIC_ERROR_DEVICE,
                        "the scene needs %.0f MiB in one buffer, and %s allows %.0f MiB",
                        (double)flat->buffers[i].size / MIB, info->name,
                        (double)info->max_allocation / MIB);
    return PHOTIC_OK;
}

static photic_status upload(launcher *launcher, photic_error *error) {
    for (int i = 0; i < SCENE_BUFFERS; i++) {
        const memory_block *block = &launcher->flat->buffers[i];
        if (block->size)
            TRY(device_buffer_create(launcher->device, block->bytes, block->size,
                                     &launcher->scene_buffers[i], error));
    }
    for (int queue = 0; queue < DEVICE_QUEUES; queue++)
        TRY(device_buffer_create(launcher->device, NULL, COUNTER_STRIPES * sizeof(counter_record),
                                 &launcher->queues[queue].counters, error));
    return PHOTIC_OK;
}

photic_status launcher_create(device *device, const flat_scene *flat, launcher **created,
                              photic_error *error) {
    *created = NULL;
    const photic_device_info *info = device_describe(device);
    TRY(check_fit(flat, info, error));
    launcher *launcher = memory_allocate_zeroed(1, sizeof *launcher);
    if (!launcher)
        return FAIL_MEMORY(error);
    launcher->device = device;
    launcher->flat = flat;
    uint64_t spare = (info->memory - flat_scene_measure(flat).total) / 4;
    launcher->transfer_limit = MIN(MIN(spare, info->max_allocation), LARGEST_TRANSFER);
    for (int kind = 0; kind < PROGRAM_KINDS; kind++)
        launcher->budgets[kind].budget = FASTEST_GROWTH * (double)launcher_full_load(launcher);
    photic_status status = upload(launcher, error);
    if (status == PHOTIC_OK)
        *created = launcher;
    else
        launcher_destroy(launcher);
    return status;
}

void launcher_destroy(launcher *launcher) {
    if (!launcher)
        return;
    for (int queue = 0; queue < DEVICE_QUEUES; queue++) {
        device_buffer_destroy(launcher->queues[queue].counters);
        for (int i = 0; i < PHOTIC_PASS_COUNT; i++)
            transfer_release(&launcher->queues[queue].transfers[i]);
    }
    for (int i = 0; i < SCENE_BUFFERS; i++)
        device_buffer_destroy(launcher->scene_buffers[i]);
    for (int kind = 0; kind < PROGRAM_KINDS; kind++)
        device_program_destroy(launcher->programs[kind]);
    device_buffer_destroy(launcher->albedo_tables);
    device_buffer_destroy(launcher->sky_buffer);
    transfer_release(&launcher->view);
    free(launcher->sky.memory.bytes);
    free(launcher->view_bytes.items);
    free(launcher);
}

/* A GPU pays in registers for all code that a kernel holds. A CPU pays little for code that it
 * skips, and much for each compile, so there features come in a few bundles. */
static uint32_t features_to_compile(const launcher *launcher) {
    uint32_t features = launcher->flat->features;
    if (!device_describe(launcher->device)->is_cpu)
        return features;
    uint32_t textured = FEATURE_MAPS | FEATURE_HIDDEN_BACKS | FEATURE_CUT_OUTS | FEATURE_BLENDING;
    return features | FEATURE_SPHERES | FEATURE_GLASS | (features & textured ? textured : 0);
}

photic_status launcher_build(launcher *launcher, program_kind kind, photic_error *error) {
    if (launcher->programs[kind])
        return PHOTIC_OK;
    const flat_scene *flat = launcher->flat;
    char flags[128];
    if (kind == PROGRAM_ALBEDO)
        snprintf(flags, sizeof flags, "-DGROUPED=%d", device_describe(launcher->device)->is_cpu);
    else
        snprintf(flags, sizeof flags, "-DWIDE_TREE=%d -DGROUPED=%d -DFEATURES=%uU",
                 flat->layout == PHOTIC_LAYOUT_CPU, is_grouped(launcher),
                 features_to_compile(launcher));
    return device_program_create(launcher->device, kernel_files, programs[kind].file, flags,
                                 programs[kind].purpose, &launcher->programs[kind], error);
}

static photic_status integrate_albedo(launcher *launcher, device_buffer *tables,
                                      photic_error *error) {
    for (uint32_t table = 0; table < launcher->flat->albedo_iors.count; table++) {
        device_argument arguments[] = {{tables, 0},
                                       {&table, sizeof table},
                                       {&launcher->flat->albedo_iors.items[table], sizeof(float)}};
        device_launch launch = {launcher->programs[PROGRAM_ALBEDO],
                                programs[PROGRAM_ALBEDO].kernel,
                                arguments,
                                COUNT_OF(arguments),
                                (size_t)ALBEDO_CELLS,
                                device_describe(launcher->device)->is_cpu ? 1 : GPU_GROUP_SIZE};
        TRY(device_run(launcher->device, 0, &launch, error));
    }
    return PHOTIC_OK;
}

static photic_status prepare_albedo(launcher *launcher, photic_error *error) {
    size_t count = launcher->flat->albedo_iors.count;
    if (launcher->albedo_tables || count == 0)
        return PHOTIC_OK;
    TRY(launcher_build(launcher, PROGRAM_ALBEDO, error));
    device_buffer *tables;
    TRY(device_buffer_create(launcher->device, NULL, count * sizeof(float[ALBEDO_CELLS][2]),
                             &tables, error));
    photic_status status =
        launcher_settle(launcher, integrate_albedo(launcher, tables, error), error);
    if (status == PHOTIC_OK)
        launcher->albedo_tables = tables;
    else
        device_buffer_destroy(tables);
    return status;
}

photic_status launcher_compile(launcher *launcher, const stage *stage, bool passes,
                               photic_error *error) {
    if (passes)
        TRY(launcher_build(launcher, PROGRAM_PASSES, error));
    if (stage->settings.integrator != PHOTIC_PATH)
        return launcher_build(launcher, PROGRAM_PHONG, error);
    TRY(launcher_build(launcher, PROGRAM_PATH, error));
    return prepare_albedo(launcher, error);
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
    TRY(device_write(launcher->device, queue, counters, zeros, sizeof zeros, error));
    device_argument all[MOST_ARGUMENTS];
    for (int i = 0; i < SCENE_BUFFERS; i++)
        all[i] = (device_argument){launcher->scene_buffers[i], 0};
    all[SCENE_BUFFERS] = (device_argument){counters, 0};
    memcpy(all + SCENE_BUFFERS + 1, arguments, argument_count * sizeof *arguments);
    device_launch launch = {launcher->programs[kind],
                            programs[kind].kernel,
                            all,
                            SCENE_BUFFERS + 1 + argument_count,
                            lanes,
                            GPU_GROUP_SIZE};
    if (is_grouped(launcher)) {
        launch.items =
            (size_t)MAX(device_describe(launcher->device)->compute_units, 1) * CPU_ITEMS_A_UNIT;
        launch.group_size = 1;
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
