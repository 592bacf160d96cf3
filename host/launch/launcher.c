/* A launcher's life, and what all its launches share. */
#include "launch/launcher.h"

#include "flatten/view.h"

#include <string.h>

enum {
    GPU_ITEMS_A_UNIT = 4096,
    /* A CPU's work-items each run until no work is left. Its driver hands them to threads in
     * batches, so there must be enough for every thread to get one. */
    CPU_ITEMS_A_UNIT = 32,
    MOST_ARGUMENTS = 40,
    LARGEST_TRANSFER = 256 * MIB,
    /* Waves that need more take far longer than finding their memory again does. */
    MOST_IDLE_BYTES = 512 * MIB
};

photic_status launcher_create(device *device, launcher **created, photic_error *error) {
    launcher *launcher = *created = memory_allocate_zeroed(1, sizeof *launcher);
    if (!launcher)
        return FAIL_MEMORY(error);
    launcher->device = device;
    launcher->most_paths = SIZE_MAX;
    launcher->prefers_one_kernel = getenv("PHOTIC_PATH_IN_ONE_KERNEL") != NULL;
    size_t size = sizeof(counter_record[COUNTER_RECORDS]);
    for (int queue = 0; queue < DEVICE_QUEUES; queue++) {
        TRY(device_buffer_create(device, NULL, size, &launcher->queues[queue].counters, error));
        TRY(device_clear(device, queue, launcher->queues[queue].counters, size, error));
    }
    return PHOTIC_OK;
}

void upload_release(upload *upload) {
    scratch_release(&upload->on_device);
    free(upload->sent.items);
    free(upload->next.items);
}

void launcher_drop_scene(launcher *launcher) {
    learned_forget(&launcher->learned);
    resident_release(&launcher->scene);
}

/* Frees what grows with the work. */
static void release_scratch(launcher *launcher) {
    for (queue_state *queue = launcher->queues; queue < launcher->queues + DEVICE_QUEUES; queue++) {
        for (int i = 0; i < PLANE_COUNT; i++)
            scratch_release(&queue->planes[i]);
        for (int i = 0; i < WAVE_BUFFERS; i++)
            scratch_release(&queue->wave[i]);
    }
}

void launcher_trim(launcher *launcher) {
    size_t held = 0;
    for (queue_state *queue = launcher->queues; queue < launcher->queues + DEVICE_QUEUES; queue++)
        for (int i = 0; i < WAVE_BUFFERS; i++)
            held += queue->wave[i].capacity;
    if (held > MOST_IDLE_BYTES)
        release_scratch(launcher);
    /* Other programs may have made room by the next time. */
    launcher->most_paths = SIZE_MAX;
}

void launcher_destroy(launcher *launcher) {
    if (!launcher)
        return;
    release_scratch(launcher);
    for (queue_state *queue = launcher->queues; queue < launcher->queues + DEVICE_QUEUES; queue++) {
        device_buffer_destroy(queue->counters);
        upload_release(&queue->views);
        upload_release(&queue->tone);
        scratch_release(&queue->staging);
    }
    launcher_drop_scene(launcher);
    programs_release(&launcher->programs);
    free(launcher);
}

/* Shares out what the scene leaves free. */
static void set_limits(launcher *launcher, const flat_scene *flat) {
    const photic_device_info *info = device_describe(launcher->device);
    uint64_t size = MIN(flat_scene_device_bytes(flat), info->memory);
    /* Scratch takes up to half of what an earlier scene left free, which this one may need. */
    if (size > info->memory / 4 && size > launcher->scene_size)
        release_scratch(launcher);
    launcher->scene_size = size;
    launcher->wave_limit = MIN((info->memory - size) / 4 / DEVICE_QUEUES, info->max_allocation);
    launcher->transfer_limit = MIN(launcher->wave_limit, LARGEST_TRANSFER);
}

photic_status launcher_set_scene(launcher *launcher, const flat_scene *flat, photic_error *error) {
    launcher_drop_scene(launcher);
    set_limits(launcher, flat);
    return resident_upload(&launcher->scene, launcher->device, flat, error);
}

photic_status launcher_update_scene(launcher *launcher, photic_error *error) {
    learned_forget(&launcher->learned);
    set_limits(launcher, launcher->scene.flat);
    return resident_update(&launcher->scene, launcher->device, error);
}

photic_status launcher_program(launcher *launcher, program_kind kind, uint32_t view_features,
                               device_program **program, photic_error *error) {
    device_buffer *nodes;
    TRY(resident_prepare_nodes(&launcher->scene, launcher->device, &launcher->programs, kind,
                               &nodes, error));
    return programs_find(&launcher->programs, launcher->device, launcher->scene.flat, kind,
                         view_features, program, error);
}

static size_t compute_units(const launcher *launcher) {
    return MAX(device_describe(launcher->device)->compute_units, 1);
}

size_t launcher_full_load(const launcher *launcher) {
    return compute_units(launcher) * GPU_ITEMS_A_UNIT;
}

photic_status launcher_run(launcher *launcher, int queue, program_kind kind, device_launch launch,
                           photic_error *error) {
    device_argument all[MOST_ARGUMENTS];
    size_t count = 0;
    for (int i = 0; i < SCENE_BUFFERS; i++)
        all[count++] = (device_argument){launcher->scene.buffers[i], 0};
    device_buffer *nodes;
    TRY(resident_prepare_nodes(&launcher->scene, launcher->device, &launcher->programs, kind,
                               &nodes, error));
    all[BUFFER_NODES].pointer = nodes;
    all[count++] = (device_argument){launcher->queues[queue].counters, 0};
    memcpy(all + count, launch.arguments, launch.argument_count * sizeof *all);
    launch.arguments = all;
    launch.argument_count += count;
    return device_run(launcher->device, queue, &launch, error);
}

photic_status launcher_run_items(launcher *launcher, int queue, program_kind kind,
                                 device_launch launch, photic_error *error) {
    bool is_grouped = groups_rays(launcher->device, launcher->scene.flat);
    bool refills = program_refills(launcher->scene.flat, kind);
    launch.group_size = is_grouped ? 1 : GPU_GROUP_SIZE;
    if (is_grouped)
        launch.items = compute_units(launcher) * CPU_ITEMS_A_UNIT;
    if (refills)
        launch.items = MIN(launch.items, launcher_resident_load(launcher));
    if (is_grouped || refills)
        TRY(device_clear(launcher->device, queue, launcher->queues[queue].counters,
                         sizeof(unsigned), error));
    return launcher_run(launcher, queue, kind, launch, error);
}

photic_status upload_send(device *device, int queue, upload *upload, photic_error *error) {
    size_t size = upload->next.count;
    if (size == upload->sent.count && memcmp(upload->next.items, upload->sent.items, size) == 0)
        return PHOTIC_OK;
    upload->sent.count = 0;
    if (!ARRAY_RESERVE(upload->sent, size))
        return FAIL_MEMORY(error);
    memcpy(upload->sent.items, upload->next.items, size);
    TRY(scratch_reserve(device, &upload->on_device, size, error));
    TRY(device_write(device, queue, upload->on_device.buffer, 0, upload->sent.items, size, error));
    upload->sent.count = size;
    return PHOTIC_OK;
}

photic_status upload_views(launcher *launcher, int queue, const stage *stages, size_t count,
                           upload *views, photic_error *error) {
    const resident_scene *scene = &launcher->scene;
    size_t size = views_bytes(stages, count);
    if (!ARRAY_RESERVE(views->next, size))
        return FAIL_MEMORY(error);
    views->next.count = size;
    views_flatten(scene->flat, stages, count, stages->sky ? &scene->sky : NULL,
                  (view_record *)views->next.items);
    return upload_send(launcher->device, queue, views, error);
}

photic_status launcher_settle(launcher *launcher, photic_status status, photic_error *error) {
    for (int i = 0; i < DEVICE_QUEUES; i++) {
        queue_state *queue = &launcher->queues[i];
        photic_status finished =
            device_finish(launcher->device, i, status == PHOTIC_OK ? error : NULL);
        status = status == PHOTIC_OK ? finished : status;
        for (int plane = 0; plane < PLANE_COUNT; plane++)
            scratch_end_loan(&queue->planes[plane]);
        if (finished != PHOTIC_OK)
            queue->views.sent.count = queue->tone.sent.count = 0;
    }
    return status;
}

static uint64_t long_count(const unsigned words[2]) {
    return words[0] | (uint64_t)words[1] << 32;
}

static photic_status count_queue(launcher *launcher, int index, photic_ray_counts *rays,
                                 photic_error *error) {
    queue_state *queue = &launcher->queues[index];
    counter_record counts[COUNTER_RECORDS];
    photic_status status =
        device_read(launcher->device, index, queue->counters, 0, counts, sizeof counts, error);
    TRY(launcher_settle(launcher, status, error));
    photic_ray_counts total = {0};
    for (int i = 0; i < COUNTER_RECORDS; i++) {
        total.secondary += long_count(counts[i].secondary);
        total.shadow += long_count(counts[i].shadow);
    }
    rays->secondary += total.secondary - queue->counted.secondary;
    rays->shadow += total.shadow - queue->counted.shadow;
    queue->counted = total;
    queue->has_news = false;
    return PHOTIC_OK;
}

photic_status launcher_count_rays(launcher *launcher, photic_ray_counts *rays,
                                  photic_error *error) {
    rays->camera += launcher->camera_rays;
    launcher->camera_rays = 0;
    for (int queue = 0; queue < DEVICE_QUEUES; queue++)
        if (launcher->queues[queue].has_news)
            TRY(count_queue(launcher, queue, rays, error));
    return PHOTIC_OK;
}
