/* Fails the library's calls one at a time, and keeps count of what it holds. The linker sends
 * those calls here (--wrap), so the library is tested as it ships. */
#ifndef PHOTIC_TESTS_FAULTS_H
#define PHOTIC_TESTS_FAULTS_H

#include "photic.h"

typedef enum fault_kind {
    FAULT_ALLOCATION, /* of memory or of a thread */
    FAULT_OPENCL
} fault_kind;

/* Does a piece of work and releases all that it made. On success `digest` stands for the result. */
typedef photic_status scenario(const void *argument, uint64_t *digest, photic_error *error);

/* Runs the scenario with its first call of that kind failed, then its second, and so on. Each run
 * must give a clear error or the right result, and must leave no memory, OpenCL object, open file
 * or temporary file behind. */
void fail_each_call(fault_kind kind, scenario *run, const void *argument);

/* For the wrappers. Whether this call of `function` is the one to fail. */
bool fault_strikes(fault_kind kind, const char *function);
void *resource_acquired(void *resource);
void resource_released(const void *resource);

#endif
