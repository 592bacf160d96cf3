/* Finding devices. A platform or device that fails to answer is left out, so that one broken
 * driver does not hide the others. */
#include "base/hash.h"
#include "device/opencl.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

enum {
    MAX_PLATFORMS = 32,
    MAX_PLATFORM_DEVICES = 64,
    MAX_TEXT = 1024
};

/* Loaders and drivers set themselves up during the first calls, and not all of them guard that. */
static pthread_mutex_t discovery_lock = PTHREAD_MUTEX_INITIALIZER;
/* The process in which drivers have been started, or 0. A child of fork() inherits it. */
static _Atomic pid_t drivers_process;

/* Some drivers pad their names with blanks. */
static void copy_trimmed(char *destination, size_t size, const char *text) {
    text += strspn(text, " ");
    size_t length = strlen(text);
    while (length && text[length - 1] == ' ')
        length--;
    snprintf(destination, size, "%.*s", (int)length, text);
}

static bool query(cl_device_id id, cl_device_info property, void *value, size_t size) {
    return clGetDeviceInfo(id, property, size, value, NULL) == CL_SUCCESS;
}

static bool read_names(found_device *device) {
    struct {
        char name[MAX_TEXT], driver[MAX_TEXT], version[MAX_TEXT];
        char platform[MAX_TEXT], platform_version[MAX_TEXT];
    } text = {0};
    if (!query(device->id, CL_DEVICE_NAME, text.name, MAX_TEXT - 1) ||
        !query(device->id, CL_DRIVER_VERSION, text.driver, MAX_TEXT - 1) ||
        !query(device->id, CL_DEVICE_VERSION, text.version, MAX_TEXT - 1) ||
        clGetPlatformInfo(device->platform, CL_PLATFORM_NAME, MAX_TEXT - 1, text.platform, NULL) ||
        clGetPlatformInfo(device->platform, CL_PLATFORM_VERSION, MAX_TEXT - 1,
                          text.platform_version, NULL))
        return false;
    photic_device_info *info = &device->info;
    copy_trimmed(info->name, sizeof info->name, text.name);
    copy_trimmed(info->driver, sizeof info->driver, text.driver);
    copy_trimmed(info->platform, sizeof info->platform, text.platform);
    device->identity = hash_bytes(0, &text, sizeof text);
    return true;
}

static bool read_limits(cl_device_id id, photic_device_info *info) {
    cl_device_type type;
    cl_bool available, compiles, unified = CL_FALSE;
    if (!query(id, CL_DEVICE_TYPE, &type, sizeof type) ||
        !query(id, CL_DEVICE_AVAILABLE, &available, sizeof available) ||
        !query(id, CL_DEVICE_COMPILER_AVAILABLE, &compiles, sizeof compiles) ||
        !query(id, CL_DEVICE_MAX_COMPUTE_UNITS, &info->compute_units, sizeof(cl_uint)) ||
        !query(id, CL_DEVICE_MAX_CLOCK_FREQUENCY, &info->clock_mhz, sizeof(cl_uint)) ||
        !query(id, CL_DEVICE_GLOBAL_MEM_SIZE, &info->memory, sizeof(cl_ulong)) ||
        !query(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, &info->max_allocation, sizeof(cl_ulong)))
        return false;
    /* Deprecated since OpenCL 2.0, so a driver may refuse it. */
    query(id, CL_DEVICE_HOST_UNIFIED_MEMORY, &unified, sizeof unified);
    /* A simulator claims every type. */
    info->is_cpu = (type & CL_DEVICE_TYPE_CPU) != 0;
    info->is_gpu = (type & CL_DEVICE_TYPE_GPU) && !info->is_cpu;
    info->shares_memory = unified || info->is_cpu;
    return available && compiles;
}

/* Mesa's Clover offers GPUs with OpenCL C 1.1, which must not become the default. */
static bool speaks_opencl_c_1_2(cl_device_id id) {
    char version[MAX_TEXT] = ""; /* "OpenCL C <major>.<minor> <anything>" */
    return query(id, CL_DEVICE_OPENCL_C_VERSION, version, sizeof version - 1) &&
           strverscmp(version, "OpenCL C 1.2") >= 0;
}

/* Mesa's Rusticl on llvmpipe compiles some loops wrongly, and so draws wrong pictures. */
static bool computes_rightly(const photic_device_info *device) {
    return !strstr(device->name, "llvmpipe");
}

static photic_status add_platform(cl_platform_id platform, found_devices *found,
                                  photic_error *error) {
    cl_device_id ids[MAX_PLATFORM_DEVICES];
    cl_uint count = 0;
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, COUNT_OF(ids), ids, &count) != CL_SUCCESS)
        return PHOTIC_OK;
    for (size_t i = 0; i < MIN(count, COUNT_OF(ids)); i++) {
        found_device device = {.platform = platform, .id = ids[i]};
        if (read_names(&device) && read_limits(device.id, &device.info) &&
            speaks_opencl_c_1_2(device.id) && computes_rightly(&device.info) &&
            !ARRAY_PUSH(*found, device))
            return FAIL_MEMORY(error);
    }
    return PHOTIC_OK;
}

static photic_status add_platforms(found_devices *found, photic_error *error) {
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    if (clGetPlatformIDs(COUNT_OF(platforms), platforms, &count) != CL_SUCCESS)
        return PHOTIC_OK;
    for (size_t i = 0; i < MIN(count, COUNT_OF(platforms)); i++)
        TRY(add_platform(platforms[i], found, error));
    return PHOTIC_OK;
}

/* GPUs with memory of their own come first, since vendors count compute units differently and an
 * integrated GPU may claim more of them than a card many times as fast. */
static int device_class(const photic_device_info *device) {
    if (device->is_gpu)
        return device->shares_memory ? 2 : 3;
    return device->is_cpu ? 1 : 0;
}

bool device_is_better(const photic_device_info *a, const photic_device_info *b) {
    if (device_class(a) != device_class(b))
        return device_class(a) > device_class(b);
    return (uint64_t)a->compute_units * MAX(a->clock_mhz, 1) >
           (uint64_t)b->compute_units * MAX(b->clock_mhz, 1);
}

photic_status devices_find(found_devices *found, photic_error *error) {
    *found = (found_devices){0};
    if (drivers_process && drivers_process != getpid())
        return FAIL_FORKED(error);
    drivers_process = getpid();
    pthread_mutex_lock(&discovery_lock);
    photic_status status = add_platforms(found, error);
    drivers_process = status == PHOTIC_OK && !found->count ? 0 : getpid();
    pthread_mutex_unlock(&discovery_lock);
    if (status != PHOTIC_OK) {
        free(found->items);
        return status;
    }
    size_t best = 0;
    for (size_t i = 1; i < found->count; i++)
        if (device_is_better(&found->items[i].info, &found->items[best].info))
            best = i;
    if (found->count)
        found->items[best].info.is_default = true;
    return PHOTIC_OK;
}

photic_status photic_devices(photic_device_info *devices, size_t capacity, size_t *count,
                             photic_error *error) {
    if (!count || (capacity && !devices))
        return FAIL_INPUT(error, "photic_devices: a pointer is NULL");
    *count = 0;
    found_devices found;
    TRY(devices_find(&found, error));
    for (size_t i = 0; i < MIN(found.count, capacity); i++)
        devices[i] = found.items[i].info;
    *count = found.count;
    free(found.items);
    return PHOTIC_OK;
}
