#include "launch/kept.h"

#include "launch/launcher.h"

#include <unistd.h>

enum {
    PIXEL_BYTES = COLOR_CHANNELS * sizeof(float)
};

struct photic_kept_colors {
    device *device; /* with queues of its own, so that it needs nothing of the renderer */
    device_buffer *buffer;
    pid_t process;
    size_t view_bytes;
    uint32_t capacity;
    bool has_view[];
};

photic_status kept_create(launcher *launcher, const photic_settings *settings, uint32_t view_count,
                          photic_kept_colors **created, photic_error *error) {
    *created = NULL;
    const photic_device_info *info = device_describe(launcher->device);
    size_t view_bytes = (size_t)settings->width * settings->height * PIXEL_BYTES;
    uint64_t room = MIN((info->memory - launcher->scene_size) / 4, info->max_allocation);
    uint32_t capacity = (uint32_t)MIN(room / view_bytes, view_count);
    if (info->shares_memory || info->is_cpu || capacity == 0)
        return PHOTIC_OK;
    photic_kept_colors *kept = memory_allocate_zeroed(1, sizeof *kept + capacity * sizeof(bool));
    if (!kept)
        return FAIL_MEMORY(error);
    kept->process = getpid();
    kept->view_bytes = view_bytes;
    kept->capacity = capacity;
    photic_status status = device_share(launcher->device, &kept->device, error);
    /* A refusal is no error: other programs may hold the memory, and the host has room. */
    if (status == PHOTIC_OK &&
        device_buffer_claim(kept->device, capacity * view_bytes, &kept->buffer, NULL) == PHOTIC_OK)
        *created = kept;
    else
        photic_kept_colors_destroy(kept);
    return status;
}

void photic_kept_colors_destroy(photic_kept_colors *kept) {
    if (kept && kept->process == getpid()) {
        device_buffer_destroy(kept->buffer);
        device_close(kept->device);
    }
    free(kept);
}

uint32_t kept_room(const photic_kept_colors *kept, uint32_t view) {
    return kept && view < kept->capacity ? kept->capacity - view : 0;
}

photic_status kept_store(launcher *launcher, int queue, kept_place place, size_t skipped,
                         device_buffer *means, size_t count, photic_error *error) {
    return device_copy(launcher->device, queue, place.colors->buffer,
                       place.view * place.colors->view_bytes + skipped * PIXEL_BYTES, means,
                       count * PIXEL_BYTES, error);
}

void kept_confirm(kept_place place) {
    place.colors->has_view[place.view] = true;
}

photic_status photic_kept_colors_fetch(photic_kept_colors *kept, float *color,
                                       photic_error *error) {
    REQUIRE(kept && color, error);
    if (kept->process != getpid())
        return FAIL(error, PHOTIC_ERROR_DEVICE,
                    "these colours lie on a GPU, which cannot be used after fork(): "
                    "read them before forking");
    for (uint32_t first = 0, end; first < kept->capacity; first = end + 1) {
        for (end = first; end < kept->capacity && kept->has_view[end];)
            end++;
        if (end == first)
            continue;
        size_t offset = first * kept->view_bytes;
        TRY(device_read(kept->device, 0, kept->buffer, offset, (char *)color + offset,
                        (end - first) * kept->view_bytes, error));
        TRY(device_finish(kept->device, 0, error));
    }
    return PHOTIC_OK;
}
