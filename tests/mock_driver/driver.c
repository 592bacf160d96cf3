/* An OpenCL driver (cl_khr_icd) with one GPU, which can be listed but refuses a context.
 * MOCK_DRIVER=broken makes listing fail, MOCK_DRIVER=old gives the GPU OpenCL C 1.1, and
 * MOCK_DRIVER=llvmpipe gives it the name of Mesa's software device. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_icd.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))
#define REPLY(type, value) reply(&(type){value}, sizeof(type), room, destination, size)
#define REPLY_TEXT(text) reply(text, strlen(text) + 1, room, destination, size)

static const cl_icd_dispatch dispatch;

/* A loader reaches a driver through the first member of each of its objects. */
static struct {
    const cl_icd_dispatch *dispatch;
} the_platform = {&dispatch}, the_gpu = {&dispatch};

static bool mode_is(const char *mode) {
    const char *value = getenv("MOCK_DRIVER");
    return value && strcmp(value, mode) == 0;
}

static cl_int reply(const void *value, size_t bytes, size_t room, void *destination, size_t *size) {
    if (size)
        *size = bytes;
    if (destination && room < bytes)
        return CL_INVALID_VALUE;
    if (destination)
        memcpy(destination, value, bytes);
    return CL_SUCCESS;
}

static cl_int list_platforms(cl_uint room, cl_platform_id *platforms, cl_uint *count) {
    if (room)
        platforms[0] = (cl_platform_id)&the_platform;
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

static cl_int describe_platform(cl_platform_id platform, cl_platform_info property, size_t room,
                                void *destination, size_t *size) {
    (void)platform;
    if (property == CL_PLATFORM_EXTENSIONS)
        return REPLY_TEXT("cl_khr_icd");
    return property == CL_PLATFORM_VERSION ? REPLY_TEXT("OpenCL 1.2 Mock") : REPLY_TEXT("Mock");
}

static cl_int list_devices(cl_platform_id platform, cl_device_type type, cl_uint room,
                           cl_device_id *devices, cl_uint *count) {
    (void)platform;
    if (mode_is("broken"))
        return CL_OUT_OF_RESOURCES;
    if (!(type & CL_DEVICE_TYPE_GPU))
        return CL_DEVICE_NOT_FOUND;
    if (room)
        devices[0] = (cl_device_id)&the_gpu;
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

static cl_int describe_device(cl_device_id device, cl_device_info property, size_t room,
                              void *destination, size_t *size) {
    (void)device;
    switch (property) {
    case CL_DEVICE_NAME:
        return mode_is("llvmpipe") ? REPLY_TEXT("llvmpipe (LLVM 15.0.6, 256 bits)")
                                   : REPLY_TEXT("  Mock GPU  ");
    case CL_DEVICE_VERSION:
    case CL_DRIVER_VERSION:
        return REPLY_TEXT("OpenCL 1.2 Mock");
    case CL_DEVICE_OPENCL_C_VERSION:
        return mode_is("old") ? REPLY_TEXT("OpenCL C 1.1 Mock") : REPLY_TEXT("OpenCL C 1.2 ");
    case CL_DEVICE_TYPE:
        return REPLY(cl_device_type, CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_MAX_COMPUTE_UNITS:
    case CL_DEVICE_MAX_CLOCK_FREQUENCY:
        return REPLY(cl_uint, 1);
    case CL_DEVICE_GLOBAL_MEM_SIZE:
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
        return REPLY(cl_ulong, 1 << 30);
    default:
        return CL_INVALID_VALUE;
    }
}

static cl_context refuse_context(const cl_context_properties *properties, cl_uint count,
                                 const cl_device_id *devices,
                                 void (*callback)(const char *, const void *, size_t, void *),
                                 void *user, cl_int *code) {
    (void)properties, (void)count, (void)devices, (void)callback, (void)user;
    *code = CL_DEVICE_NOT_AVAILABLE;
    return NULL;
}

static const cl_icd_dispatch dispatch = {.clGetPlatformInfo = describe_platform,
                                         .clGetDeviceIDs = list_devices,
                                         .clGetDeviceInfo = describe_device,
                                         .clCreateContext = refuse_context};

EXPORTED void *clGetExtensionFunctionAddress(const char *func_name) {
    if (strcmp(func_name, "clIcdGetPlatformIDsKHR") == 0)
        return (void *)list_platforms;
    return strcmp(func_name, "clGetPlatformInfo") == 0 ? (void *)describe_platform : NULL;
}
