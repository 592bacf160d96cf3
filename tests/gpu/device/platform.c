/* The platform, its devices and contexts, and the way in from the loader (cl_khr_icd). */
#include "driver.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

enum {
    MOST_DEVICES = 4,
    NVIDIA_VENDOR_ID = 0x10DE
};

static object the_platform = {.dispatch = &dispatch}, the_devices[MOST_DEVICES];
/* Holds PoCL's version, so that a cached binary never reaches a driver that did not make it. */
static char driver_version[256] = "without kernels";

static unsigned long number_setting(const char *name, unsigned long otherwise) {
    const char *value = getenv(name);
    return value && *value ? strtoul(value, NULL, 10) : otherwise;
}

static bool setting_has(const char *name, const char *word) {
    const char *value = getenv(name);
    return value && strstr(value, word);
}

static void start_pocl(void) {
    void *library = dlopen("libpocl.so.2", RTLD_NOW);
    void *(*find)(const char *) = library ? dlsym(library, "clGetExtensionFunctionAddress") : NULL;
    clIcdGetPlatformIDsKHR_fn list = find ? find("clIcdGetPlatformIDsKHR") : NULL;
    cl_platform_id platform;
    if (!list || list(1, &platform, NULL))
        driver_abort("PoCL is not installed");
    const cl_icd_dispatch *api = pocl.api = ((object *)platform)->dispatch;
    if (api->clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &pocl.device, NULL))
        driver_abort("PoCL offers no device");
    api->clGetDeviceInfo(pocl.device, CL_DEVICE_VERSION, sizeof driver_version, driver_version,
                         NULL);
}

static cl_int describe_platform(cl_platform_id platform, cl_platform_info property, size_t room,
                                void *destination, size_t *size) {
    (void)platform;
    if (property == CL_PLATFORM_EXTENSIONS)
        return REPLY_TEXT("cl_khr_icd");
    if (property == CL_PLATFORM_NAME && config.is_nvidia)
        return REPLY_TEXT("NVIDIA CUDA");
    return property == CL_PLATFORM_VERSION ? REPLY_TEXT("OpenCL 1.2 Test") : REPLY_TEXT("Test");
}

static cl_int list_devices(cl_platform_id platform, cl_device_type type, cl_uint room,
                           cl_device_id *devices, cl_uint *count) {
    (void)platform;
    if (!(type & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_DEFAULT)))
        return CL_DEVICE_NOT_FOUND;
    for (cl_uint i = 0; i < room && i < config.devices; i++)
        devices[i] = (cl_device_id)&the_devices[i];
    if (count)
        *count = config.devices;
    return CL_SUCCESS;
}

static cl_int describe_device(cl_device_id device, cl_device_info property, size_t room,
                              void *destination, size_t *size) {
    (void)device;
    switch (property) {
    case CL_DEVICE_NAME:
        return REPLY_TEXT("Discrete test GPU");
    case CL_DEVICE_VENDOR:
        return config.is_nvidia ? REPLY_TEXT("NVIDIA Corporation") : REPLY_TEXT("Test");
    case CL_DEVICE_VENDOR_ID:
        return REPLY(cl_uint, config.is_nvidia ? NVIDIA_VENDOR_ID : 0);
    case CL_DEVICE_EXTENSIONS:
        return config.is_nvidia ? REPLY_TEXT("cl_nv_compiler_options") : REPLY_TEXT("");
    case CL_DEVICE_VERSION:
        return REPLY_TEXT("OpenCL 1.2 Test");
    case CL_DRIVER_VERSION:
        return REPLY_TEXT(driver_version);
    case CL_DEVICE_OPENCL_C_VERSION:
        return REPLY_TEXT("OpenCL C 1.2 ");
    case CL_DEVICE_PLATFORM:
        return REPLY(cl_platform_id, (cl_platform_id)&the_platform);
    case CL_DEVICE_TYPE:
        return REPLY(cl_device_type, CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE:
        return REPLY(cl_bool, CL_TRUE);
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
        return REPLY(cl_bool, CL_FALSE);
    case CL_DEVICE_MAX_COMPUTE_UNITS:
        return REPLY(cl_uint, config.compute_units);
    case CL_DEVICE_MAX_CLOCK_FREQUENCY:
        return REPLY(cl_uint, 1000);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
        return REPLY(size_t, LARGEST_GROUP);
    case CL_DEVICE_MEM_BASE_ADDR_ALIGN:
        return REPLY(cl_uint, 8 * BUFFER_ALIGNMENT);
    case CL_DEVICE_LOCAL_MEM_SIZE:
        return REPLY(cl_ulong, 32 << 10);
    case CL_DEVICE_GLOBAL_MEM_SIZE:
        return REPLY(cl_ulong, config.memory);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
        return REPLY(cl_ulong, config.memory / 4);
    default:
        return CL_INVALID_VALUE;
    }
}

/* One context of PoCL's serves them all, and lasts as long as the process. */
static cl_context create_context(const cl_context_properties *properties, cl_uint count,
                                 const cl_device_id *devices,
                                 void (*callback)(const char *, const void *, size_t, void *),
                                 void *user, cl_int *code) {
    (void)properties, (void)count, (void)devices, (void)callback, (void)user;
    LOCKED;
    if (pocl.api && !pocl.context) {
        pocl.context = pocl.api->clCreateContext(NULL, 1, &pocl.device, NULL, NULL, NULL);
        pocl.queue = pocl.api->clCreateCommandQueue(pocl.context, pocl.device, 0, NULL);
    }
    return object_create(sizeof(object), NULL, code);
}

static cl_int retain_context(cl_context context) {
    return object_retain(context);
}

static cl_int release_context(cl_context context) {
    return object_release(context);
}

static void missing_function(void) {
    driver_abort("this OpenCL function is not implemented in tests/gpu/device");
}

static void start(void) {
    config = (settings){.devices = number_setting("DISCRETE_GPU_DEVICES", 1),
                        .compute_units = number_setting("DISCRETE_GPU_UNITS", 2),
                        .memory = (cl_ulong)number_setting("DISCRETE_GPU_MIB", 8192) << 20,
                        .taken = (cl_ulong)number_setting("DISCRETE_GPU_TAKEN", 0) << 20,
                        .is_nvidia = setting_has("DISCRETE_GPU_VENDOR", "nvidia"),
                        .skips_kernels = setting_has("DISCRETE_GPU_SKIP", "kernels"),
                        .skips_copies = setting_has("DISCRETE_GPU_SKIP", "copies"),
                        .program_folder = getenv("DISCRETE_GPU_PROGRAMS")};
    if (config.devices > MOST_DEVICES)
        driver_abort("DISCRETE_GPU_DEVICES is too large");
    for (int i = 0; i < MOST_DEVICES; i++)
        the_devices[i] = the_platform;
    void (*missing)(void) = missing_function;
    for (size_t offset = 0; offset < sizeof dispatch; offset += sizeof missing)
        memcpy((char *)&dispatch + offset, &missing, sizeof missing);
    dispatch.clGetPlatformInfo = describe_platform;
    dispatch.clGetDeviceIDs = list_devices;
    dispatch.clGetDeviceInfo = describe_device;
    dispatch.clCreateContext = create_context;
    dispatch.clRetainContext = retain_context;
    dispatch.clReleaseContext = release_context;
    buffer_fill_dispatch();
    program_fill_dispatch();
    queue_fill_dispatch();
    if (!config.skips_kernels)
        start_pocl();
}

static cl_int list_platforms(cl_uint room, cl_platform_id *platforms, cl_uint *count) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    if (room)
        platforms[0] = (cl_platform_id)&the_platform;
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

__attribute__((visibility("default"))) void *clGetExtensionFunctionAddress(const char *func_name) {
    if (strcmp(func_name, "clIcdGetPlatformIDsKHR") == 0)
        return (void *)list_platforms;
    return strcmp(func_name, "clGetPlatformInfo") == 0 ? (void *)describe_platform : NULL;
}
