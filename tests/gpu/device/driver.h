/* What the driver's files share. Every entry point holds one lock while it runs. */
#ifndef PHOTIC_TESTS_GPU_DRIVER_H
#define PHOTIC_TESTS_GPU_DRIVER_H

#define CL_TARGET_OPENCL_VERSION 120
#include "discrete_gpu.h"

#include <CL/cl_icd.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_ARGUMENTS = 64,
    LARGEST_ARGUMENT = 1024,
    LARGEST_GROUP = 256,
    BUFFER_ALIGNMENT = 128
};

typedef struct settings {
    cl_uint devices, compute_units;
    cl_ulong memory, taken; /* bytes in all, and those that other programs hold */
    bool is_nvidia, skips_kernels, skips_copies;
    const char *program_folder;
} settings;

/* A loader reaches a driver through the first member of each of its objects. */
typedef struct object {
    const cl_icd_dispatch *dispatch;
    unsigned references;
    void (*destroy)(void *self);
} object;

/* PoCL. `api` is NULL while kernels are skipped. */
typedef struct backend {
    const cl_icd_dispatch *api;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
} backend;

extern cl_icd_dispatch dispatch;
extern settings config;
extern backend pocl;
extern discrete_gpu_counts counts;

int driver_lock(void);
void driver_unlock(const int *held);
#define LOCKED __attribute__((cleanup(driver_unlock), unused)) const int held = driver_lock()
/* Let other threads in while this one waits for PoCL. */
void driver_pause(void);
void driver_resume(void);

/* Ends the process, for what no correct program does and for what the driver cannot do. */
_Noreturn void driver_abort(const char *reason);
void *allocate(size_t size);
void *duplicate(const void *bytes, size_t size);
cl_ulong nanoseconds(void);

/* Zeroed, with one reference. Sets `code`, which may be NULL, to success. */
void *object_create(size_t size, void (*destroy)(void *self), cl_int *code);
void *object_refuse(cl_int reason, cl_int *code);
cl_int object_retain(void *handle);
cl_int object_release(void *handle);

/* For the clGet*Info functions, whose last parameters are named as here. */
cl_int reply(const void *value, size_t bytes, size_t room, void *destination, size_t *size);
#define REPLY(type, value) reply(&(type){value}, sizeof(type), room, destination, size)
#define REPLY_TEXT(text) reply(text, strlen(text) + 1, room, destination, size)

/* The part of a clEnqueue* call that orders it. */
typedef struct order {
    cl_command_queue queue;
    cl_bool blocks;
    cl_uint after_count;
    const cl_event *after;
    cl_event *event;
} order;

/* `run` takes over `work`, and is called once something waits. It may be NULL. */
cl_int queue_add(order order, cl_int (*run)(void *work), void *work);

/* PoCL's view of a buffer, or NULL if `handle` is no buffer. */
cl_mem buffer_backing(const void *handle);

void buffer_fill_dispatch(void);
void program_fill_dispatch(void);
void queue_fill_dispatch(void);

#endif
