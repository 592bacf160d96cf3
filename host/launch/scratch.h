/* A buffer that is kept for the next time, and grows as needed. */
#ifndef PHOTIC_LAUNCH_SCRATCH_H
#define PHOTIC_LAUNCH_SCRATCH_H

#include "device/device.h"

typedef struct scratch {
    device_buffer *buffer;
    size_t capacity; /* 0 while it stands for memory that was lent */
    char *pinned;
} scratch;

/* Growing loses the content. */
photic_status scratch_reserve(device *device, scratch *scratch, size_t size, photic_error *error);
photic_status scratch_reserve_pinned(device *device, scratch *scratch, size_t size,
                                     photic_error *error);

/* Lets kernels work on host memory: in it on a CPU, and elsewhere in a copy, which they find there
 * if `is_input`. Reading the buffer into that memory then brings back what they wrote. */
photic_status scratch_lend(device *device, int queue, scratch *scratch, void *memory, size_t size,
                           bool is_input, photic_error *error);
/* Reads its start, and waits for the queue. */
photic_status scratch_fetch(device *device, int queue, const scratch *scratch, void *memory,
                            size_t size, photic_error *error);
/* Call it once the queue has finished. */
void scratch_end_loan(scratch *scratch);
void scratch_release(scratch *scratch);

#endif
