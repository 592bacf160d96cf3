#include "launch/scratch.h"

photic_status scratch_reserve(device *device, scratch *scratch, size_t size, photic_error *error) {
    if (size <= scratch->capacity)
        return PHOTIC_OK;
    scratch_release(scratch);
    TRY(device_buffer_claim(device, size, &scratch->buffer, error));
    scratch->capacity = size;
    return PHOTIC_OK;
}

photic_status scratch_reserve_pinned(device *device, scratch *scratch, size_t size,
                                     photic_error *error) {
    if (size <= scratch->capacity)
        return PHOTIC_OK;
    scratch_release(scratch);
    void *memory;
    TRY(device_buffer_create_pinned(device, size, &scratch->buffer, &memory, error));
    scratch->capacity = size;
    scratch->pinned = memory;
    return PHOTIC_OK;
}

photic_status scratch_lend(device *device, int queue, scratch *scratch, void *memory, size_t size,
                           bool is_input, photic_error *error) {
    if (device_describe(device)->is_cpu) {
        scratch_release(scratch);
        return device_buffer_create(device, memory, size, &scratch->buffer, error);
    }
    TRY(scratch_reserve(device, scratch, size, error));
    return is_input ? device_write(device, queue, scratch->buffer, 0, memory, size, error)
                    : PHOTIC_OK;
}

photic_status scratch_fetch(device *device, int queue, const scratch *scratch, void *memory,
                            size_t size, photic_error *error) {
    photic_status status = device_read(device, queue, scratch->buffer, 0, memory, size, error);
    photic_status finished = device_finish(device, queue, status ? NULL : error);
    return status ? status : finished;
}

void scratch_end_loan(scratch *scratch) {
    if (scratch->capacity == 0)
        scratch_release(scratch);
}

void scratch_release(scratch *scratch) {
    device_buffer_destroy(scratch->buffer);
    *scratch = (struct scratch){0};
}
