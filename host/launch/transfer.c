#include "launch/transfer.h"

photic_status transfer_begin(device *device, int queue, transfer *transfer, void *memory,
                             size_t size, bool is_input, photic_error *error) {
    transfer_end(device, transfer);
    if (!memory)
        return PHOTIC_OK;
    bool works_in_place = device_describe(device)->is_cpu;
    if (size > transfer->capacity) {
        transfer_release(transfer);
        TRY(device_buffer_create(device, works_in_place ? memory : NULL, size, &transfer->buffer,
                                 error));
        transfer->capacity = size;
    }
    transfer->memory = memory;
    transfer->size = size;
    if (works_in_place || !is_input)
        return PHOTIC_OK;
    return device_write(device, queue, transfer->buffer, 0, memory, size, error);
}

photic_status transfer_fetch(device *device, int queue, transfer *transfer, photic_error *error) {
    if (!transfer->memory)
        return PHOTIC_OK;
    return device_read(device, queue, transfer->buffer, 0, transfer->memory, transfer->size, error);
}

void transfer_end(device *device, transfer *transfer) {
    if (device_describe(device)->is_cpu)
        transfer_release(transfer);
    transfer->memory = NULL;
}

void transfer_release(transfer *transfer) {
    device_buffer_destroy(transfer->buffer);
    *transfer = (struct transfer){0};
}
