/* An OpenCL device: its buffers, programs and queues. No OpenCL type leaves this folder. */
#ifndef PHOTIC_DEVICE_DEVICE_H
#define PHOTIC_DEVICE_DEVICE_H

#include "base/embedded.h"
#include "base/error.h"

typedef struct device device;
typedef struct device_buffer device_buffer;
typedef struct device_program device_program;

/* The order behind `is_default`: GPUs with their own memory, other GPUs, CPUs, then the rest. */
bool device_is_better(const photic_device_info *a, const photic_device_info *b);

/* `index` counts as in photic_devices. One thread at a time may use a device. */
photic_status device_open(size_t index, const photic_notices *notices, device **opened,
                          photic_error *error);
/* Another handle to an open device, with queues of its own. Either may use the other's buffers, and
 * outlive it. */
photic_status device_share(const device *first, device **shared, photic_error *error);
/* Destroy its buffers and programs first. All the close and destroy functions accept NULL. */
void device_close(device *device);
const photic_device_info *device_describe(const device *device);

/* Sizes are above 0. With `memory`, the buffer starts with that content. A CPU device then works
 * in that very memory, which must outlive the buffer; other devices take a copy at once. */
photic_status device_buffer_create(device *device, void *memory, size_t size,
                                   device_buffer **buffer, photic_error *error);
/* An empty one whose memory is found now. A driver may otherwise refuse only at its first use.
 * Destroy it even after a failure. */
photic_status device_buffer_claim(device *device, size_t size, device_buffer **buffer,
                                  photic_error *error);
/* Host memory that the device copies to and from at full speed, while it does other work. It lasts
 * as long as the buffer, which is of no other use. */
photic_status device_buffer_create_pinned(device *device, size_t size, device_buffer **buffer,
                                          void **memory, photic_error *error);
/* Waits for both queues, so that host memory may be freed afterwards even after a failure. */
void device_buffer_destroy(device_buffer *buffer);

/* Builds `files[entry]`, or loads it from the cache. Its `#include "name"` lines are served from
 * `files`, with #line markers. `flags` are -D options. `purpose` names the kernels in the notice
 * that a build from source gives. */
photic_status device_program_create(device *device, const embedded_file *files, const char *entry,
                                    const char *flags, const char *purpose,
                                    device_program **program, photic_error *error);
void device_program_destroy(device_program *program);

/* A value when `size` is not 0, else a buffer, which may be NULL. */
typedef struct device_argument {
    const void *pointer;
    size_t size;
} device_argument;

typedef struct device_launch {
    device_program *program;
    const char *kernel;
    const device_argument *arguments;
    size_t argument_count;
    size_t items;      /* rounded up to whole groups; one dimension */
    size_t group_size; /* lowered if the kernel cannot have that many */
} device_launch;

/* Each queue runs its commands in order, beside the other queue. */
enum {
    DEVICE_QUEUES = 2
};

/* These five return before the work is done. Host memory stays in use until device_finish.
 * Reading a buffer into the memory that it works in copies nothing. Offsets are in bytes. */
photic_status device_write(device *device, int queue, device_buffer *buffer, size_t offset,
                           const void *source, size_t size, photic_error *error);
photic_status device_read(device *device, int queue, device_buffer *buffer, size_t offset,
                          void *destination, size_t size, photic_error *error);
/* From the start of `source`, within the device. */
photic_status device_copy(device *device, int queue, device_buffer *buffer, size_t offset,
                          device_buffer *source, size_t size, photic_error *error);
/* Zeroes the buffer's first `size` bytes, which are whole words. */
photic_status device_clear(device *device, int queue, device_buffer *buffer, size_t size,
                           photic_error *error);
photic_status device_run(device *device, int queue, const device_launch *launch,
                         photic_error *error);
photic_status device_finish(device *device, int queue, photic_error *error);

/* A driver's threads and its link to the hardware stay behind in the parent. */
#define FAIL_FORKED(error)                                                                         \
    FAIL(error, PHOTIC_ERROR_DEVICE,                                                               \
         "OpenCL cannot be used after fork(), as the parent process had started it: "              \
         "fork before listing devices or making a renderer, start workers as new programs "        \
         "(Python's \"spawn\" method), or make a renderer with the device \"reference\"")

#endif
