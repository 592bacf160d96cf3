/* The driver's state, its lock, and objects that count their references. */
#include "driver.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <time.h>

cl_icd_dispatch dispatch;
settings config;
backend pocl;
discrete_gpu_counts counts;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local int depth;

void driver_pause(void) {
    pthread_mutex_unlock(&lock);
}

void driver_resume(void) {
    pthread_mutex_lock(&lock);
}

int driver_lock(void) {
    if (depth == 0)
        driver_resume();
    return ++depth;
}

void driver_unlock(const int *held) {
    depth = *held - 1;
    if (depth == 0)
        driver_pause();
}

void driver_abort(const char *reason) {
    fprintf(stderr, "discrete GPU: %s\n", reason);
    abort();
}

void *allocate(size_t size) {
    void *bytes = calloc(1, size + 1);
    if (!bytes)
        driver_abort("out of host memory");
    return bytes;
}

void *duplicate(const void *bytes, size_t size) {
    return size ? memcpy(allocate(size), bytes, size) : NULL;
}

cl_ulong nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (cl_ulong)now.tv_sec * 1000000000 + (cl_ulong)now.tv_nsec;
}

void *object_refuse(cl_int reason, cl_int *code) {
    if (code)
        *code = reason;
    return NULL;
}

void *object_create(size_t size, void (*destroy)(void *self), cl_int *code) {
    object *created = allocate(size);
    *created = (object){&dispatch, 1, destroy};
    object_refuse(CL_SUCCESS, code);
    return created;
}

cl_int object_retain(void *handle) {
    LOCKED;
    ((object *)handle)->references++;
    return CL_SUCCESS;
}

cl_int object_release(void *handle) {
    LOCKED;
    object *self = handle;
    if (--self->references)
        return CL_SUCCESS;
    if (self->destroy)
        self->destroy(self);
    free(self);
    return CL_SUCCESS;
}

cl_int reply(const void *value, size_t bytes, size_t room, void *destination, size_t *size) {
    if (size)
        *size = bytes;
    if (destination && room < bytes)
        return CL_INVALID_VALUE;
    if (destination)
        memcpy(destination, value, bytes);
    return CL_SUCCESS;
}

discrete_gpu_counts discrete_gpu_take_counts(void) {
    LOCKED;
    discrete_gpu_counts taken = counts;
    counts = (discrete_gpu_counts){.memory = taken.memory, .peak_memory = taken.memory};
    return taken;
}

__attribute__((destructor)) static void report(void) {
    const char *path = getenv("DISCRETE_GPU_REPORT"), *separator = "{";
    FILE *file = path ? fopen(path, "w") : NULL;
    if (!file)
        return;
#define PRINT(name)                                                                                \
    fprintf(file, "%s\"" #name "\": %" PRIu64, separator, counts.name), separator = ", ";
    DISCRETE_GPU_COUNTS(PRINT)
    fputs("}\n", file);
    fclose(file);
}
