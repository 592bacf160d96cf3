/* An OpenCL driver that behaves as a discrete GPU, and runs its kernels on PoCL. Buffers have
 * memory of their own, which starts poisoned and ends at a guard page. No command runs until the
 * host waits for it or for one that follows it, which is the latest that OpenCL allows.
 *
 * OCL_ICD_VENDORS=BUILD/tests/gpu/vendors/ makes it the only device. docs/testing.md has
 * its settings, which are environment variables. */
#ifndef PHOTIC_TESTS_DISCRETE_GPU_H
#define PHOTIC_TESTS_DISCRETE_GPU_H

#include <stdint.h>

#define DISCRETE_GPU_COUNTS(X)                                                                     \
    X(programs)       /* built, from source or from a binary */                                    \
    X(launches)       /* of kernels */                                                             \
    X(widest)         /* work-items of the largest launch */                                       \
    X(waits)          /* calls that blocked while a command was outstanding */                     \
    X(copies)         /* over the bus, either way */                                               \
    X(bytes_up)       /* to the device */                                                          \
    X(bytes_down)     /* to the host */                                                            \
    X(bytes_unpinned) /* of those two, the bytes whose host side was not pinned */                 \
    X(copy_nanoseconds)                                                                            \
    X(buffers)     /* created */                                                                   \
    X(memory)      /* bytes of device memory in use */                                             \
    X(peak_memory) /* the most that there were */

typedef struct discrete_gpu_counts {
#define DISCRETE_GPU_FIELD(name) uint64_t name;
    DISCRETE_GPU_COUNTS(DISCRETE_GPU_FIELD)
} discrete_gpu_counts;

/* The counts since the last call. A program that calls this links the target discrete_gpu. */
__attribute__((visibility("default"))) discrete_gpu_counts discrete_gpu_take_counts(void);

#endif
