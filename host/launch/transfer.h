/* Host memory lent to kernels for a while. A CPU device works in it; others work in a buffer of
 * their own, which is kept for the next time. */
#ifndef PHOTIC_LAUNCH_TRANSFER_H
#define PHOTIC_LAUNCH_TRANSFER_H

#include "device/device.h"

typedef struct transfer {
    device_buffer *buffer;
    size_t capacity;
    void *memory; /* NULL when nothing is lent */
    size_t size;
} transfer;

/* `memory` may be NULL. With `is_input`, kernels see its content. */
photic_status transfer_begin(device *device, int queue, transfer *transfer, void *memory,
                             size_t size, bool is_input, photic_error *error);

static inline device_argument transfer_argument(const transfer *transfer) {
    return (device_argument){transfer->memory ? transfer->buffer : NULL, 0};
}

/* Queues the copy of what kernels wrote. */
photic_status transfer_fetch(device *device, int queue, transfer *transfer, photic_error *error);

/* Ends the loan, once the queue has finished. */
void transfer_end(device *device, transfer *transfer);
void transfer_release(transfer *transfer);

#endif
