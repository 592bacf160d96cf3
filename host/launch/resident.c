#include "launch/resident.h"

#include <string.h>

static photic_status check_fit(const flat_scene *flat, const photic_device_info *info,
                               photic_error *error) {
    uint64_t total = flat_scene_measure(flat).total;
    if (total > info->memory)
        return FAIL(error, PHOTIC_ERROR_DEVICE, "the scene needs %.0f MiB, and %s has %.0f MiB",
                    (double)total / MIB, info->name, (double)info->memory / MIB);
    for (int i = 0; i < SCENE_BUFFERS; i++) {
        /* Kernels count a buffer's words in 32 bits. */
        if (flat->buffers[i].size / sizeof(uint32_t) > UINT32_MAX)
            return FAIL_INPUT(error, "the scene needs over 16 GiB in one buffer");
        if (flat->buffers[i].capacity > info->max_allocation)
            return FAIL(error, PHOTIC_ERROR_DEVICE,
                        "the scene needs %.0f MiB in one buffer, and %s allows %.0f MiB",
                        (double)flat->buffers[i].capacity / MIB, info->name,
                        (double)info->max_allocation / MIB);
    }
    return PHOTIC_OK;
}

static photic_status send_whole(resident_scene *resident, device *device, int index,
                                photic_error *error) {
    const flat_buffer *buffer = &resident->flat->buffers[index];
    device_buffer_destroy(resident->buffers[index]);
    resident->buffers[index] = NULL;
    if (index == BUFFER_NODES) {
        device_buffer_destroy(resident->quads);
        resident->quads = NULL;
    }
    if (buffer->capacity == 0)
        return PHOTIC_OK;
    return device_buffer_create(device, buffer->bytes, buffer->capacity, &resident->buffers[index],
                                error);
}

photic_status resident_upload(resident_scene *resident, device *device, const flat_scene *flat,
                              photic_error *error) {
    TRY(check_fit(flat, device_describe(device), error));
    resident->flat = flat;
    for (int i = 0; i < SCENE_BUFFERS; i++)
        TRY(send_whole(resident, device, i, error));
    return PHOTIC_OK;
}

static photic_status send_changes(resident_scene *resident, device *device, photic_error *error) {
    for (int i = 0; i < SCENE_BUFFERS; i++) {
        const flat_buffer *buffer = &resident->flat->buffers[i];
        if (i == BUFFER_NODES && (buffer->has_moved || buffer->change_count))
            resident->quads_are_fresh = false;
        if (buffer->has_moved)
            TRY(send_whole(resident, device, i, error));
        for (size_t k = 0; !buffer->has_moved && k < buffer->change_count; k++) {
            byte_range range = buffer->changes[k];
            TRY(device_write(device, 0, resident->buffers[i], range.start,
                             buffer_at(buffer, range.start), range.end - range.start, error));
        }
    }
    return PHOTIC_OK;
}

photic_status resident_update(resident_scene *resident, device *device, photic_error *error) {
    TRY(check_fit(resident->flat, device_describe(device), error));
    photic_status status = send_changes(resident, device, error);
    photic_status finished = device_finish(device, 0, status == PHOTIC_OK ? error : NULL);
    return status == PHOTIC_OK ? finished : status;
}

void resident_release(resident_scene *resident) {
    for (int i = 0; i < SCENE_BUFFERS; i++)
        device_buffer_destroy(resident->buffers[i]);
    device_buffer_destroy(resident->quads);
    device_buffer_destroy(resident->albedo_tables);
    device_buffer_destroy(resident->sky_buffer);
    free(resident->albedo_iors);
    free(resident->sky.memory.bytes);
    *resident = (resident_scene){0};
}

photic_status resident_prepare_sky(resident_scene *resident, device *device, const stage *stage,
                                   photic_error *error) {
    flat_sky *sky = &resident->sky;
    bool for_sampling = stage->settings.integrator == PHOTIC_PATH;
    uint64_t revision = stage->scene->revisions[ASPECT_SKY];
    if (!stage->sky || (resident->sky_buffer && sky->picture == stage->sky &&
                        resident->sky_revision == revision && (sky->tables || !for_sampling)))
        return PHOTIC_OK;
    resident->sky_revision = revision;
    device_buffer_destroy(resident->sky_buffer);
    resident->sky_buffer = NULL;
    free(sky->memory.bytes);
    TRY(flat_sky_create(stage->sky, for_sampling, sky, error));
    return device_buffer_create(device, sky->memory.bytes, sky->memory.size, &resident->sky_buffer,
                                error);
}

static photic_status integrate_albedo(const flat_scene *flat, device *device,
                                      device_program *program, device_buffer *tables,
                                      photic_error *error) {
    for (uint32_t table = 0; table < flat->albedo_iors.count; table++) {
        device_argument arguments[] = {
            {tables, 0}, {&table, sizeof table}, {&flat->albedo_iors.items[table], sizeof(float)}};
        device_launch launch = {program,
                                "integrate_albedo",
                                arguments,
                                COUNT_OF(arguments),
                                (size_t)ALBEDO_CELLS,
                                device_describe(device)->is_cpu ? 1 : GPU_GROUP_SIZE};
        TRY(device_run(device, 0, &launch, error));
    }
    return device_finish(device, 0, error);
}

photic_status resident_prepare_albedo(resident_scene *resident, device *device,
                                      program_list *programs, photic_error *error) {
    size_t count = resident->flat->albedo_iors.count;
    const float *iors = resident->flat->albedo_iors.items;
    if (count == 0 ||
        (resident->albedo_tables && count <= resident->albedo_count &&
         memcmp((const void *)iors, resident->albedo_iors, count * sizeof *iors) == 0))
        return PHOTIC_OK;
    device_buffer_destroy(resident->albedo_tables);
    resident->albedo_tables = NULL;
    free(resident->albedo_iors);
    resident->albedo_iors = memory_duplicate(iors, count, sizeof *iors);
    resident->albedo_count = count;
    if (!resident->albedo_iors)
        return FAIL_MEMORY(error);
    device_program *program;
    TRY(programs_find(programs, device, resident->flat, PROGRAM_ALBEDO, 0, &program, error));
    device_buffer *tables;
    TRY(device_buffer_create(device, NULL, count * sizeof(float[ALBEDO_CELLS][2]), &tables, error));
    photic_status status = integrate_albedo(resident->flat, device, program, tables, error);
    if (status == PHOTIC_OK)
        resident->albedo_tables = tables;
    else
        device_buffer_destroy(tables);
    return status;
}

static photic_status make_quads(resident_scene *resident, device *device, program_list *programs,
                                photic_error *error) {
    size_t size = resident->flat->buffers[BUFFER_NODES].size;
    device_program *program;
    TRY(programs_find(programs, device, resident->flat, PROGRAM_QUADS, 0, &program, error));
    if (!resident->quads)
        TRY(device_buffer_create(device, NULL, resident->flat->buffers[BUFFER_NODES].capacity,
                                 &resident->quads, error));
    uint32_t count = (uint32_t)(size / sizeof(pair_node));
    device_argument arguments[] = {
        {resident->buffers[BUFFER_NODES], 0}, {&count, sizeof count}, {resident->quads, 0}};
    device_launch launch = {program, "make_quads",  arguments, COUNT_OF(arguments),
                            count,   GPU_GROUP_SIZE};
    TRY(device_run(device, 0, &launch, error));
    TRY(device_finish(device, 0, error));
    resident->quads_are_fresh = true;
    return PHOTIC_OK;
}

photic_status resident_prepare_nodes(resident_scene *resident, device *device,
                                     program_list *programs, program_kind kind,
                                     device_buffer **nodes, photic_error *error) {
    *nodes = resident->buffers[BUFFER_NODES];
    if (!*nodes || program_walk_width(resident->flat, kind) != 4)
        return PHOTIC_OK;
    if (!resident->quads_are_fresh)
        TRY(make_quads(resident, device, programs, error));
    *nodes = resident->quads;
    return PHOTIC_OK;
}
