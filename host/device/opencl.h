/* What the files of this folder share: the OpenCL 1.2 API and the objects behind device.h. */
#ifndef PHOTIC_DEVICE_OPENCL_H
#define PHOTIC_DEVICE_OPENCL_H

#include "base/memory.h"
#include "device/device.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

typedef struct found_device {
    cl_platform_id platform;
    cl_device_id id;
    photic_device_info info;
    uint64_t identity; /* a hash of all that says which binaries the device can run */
} found_device;

typedef ARRAY(found_device) found_devices;

/* Lists the usable devices in the loader's order. free() the items. */
photic_status devices_find(found_devices *found, photic_error *error);

struct device {
    found_device found;
    photic_notices notices;
    cl_context context;
    cl_command_queue queues[DEVICE_QUEUES];
};

struct device_buffer {
    device *device;
    cl_mem memory;
    void *mapping; /* of a pinned one */
};

typedef struct device_kernel {
    char name[64];
    cl_kernel kernel;
    size_t max_group_size;
} device_kernel;

struct device_program {
    cl_program program;
    ARRAY(device_kernel) kernels; /* those launched so far */
};

/* The program's kernel of that name. The pointer is valid until the next call. */
photic_status program_kernel(device *device, device_program *program, const char *name,
                             const device_kernel **kernel, photic_error *error);

/* Fills `error` with the device, what it could not do, the code's name and any known remedy. */
void opencl_describe(const device *device, cl_int code, const char *action, photic_error *error);

static inline photic_status opencl_check(const device *device, cl_int code, const char *action,
                                         photic_error *error) {
    if (code == CL_SUCCESS)
        return PHOTIC_OK;
    opencl_describe(device, code, action, error);
    return PHOTIC_ERROR_DEVICE;
}

#endif
