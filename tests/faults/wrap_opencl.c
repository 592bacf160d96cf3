/* Every OpenCL function that the library calls. */
#include "device/opencl.h"
#include "faults/faults.h"

#define WRAP_STATUS(name, parameters, arguments)                                                   \
    __typeof__(name) __real_##name, __wrap_##name;                                                 \
    cl_int __wrap_##name parameters {                                                              \
        return fault_strikes(FAULT_OPENCL, #name) ? CL_OUT_OF_RESOURCES : __real_##name arguments; \
    }

#define WRAP_CREATE(type, name, parameters, arguments)                                             \
    __typeof__(name) __real_##name, __wrap_##name;                                                 \
    type __wrap_##name parameters {                                                                \
        if (!fault_strikes(FAULT_OPENCL, #name))                                                   \
            return resource_acquired(__real_##name arguments);                                     \
        if (code)                                                                                  \
            *code = CL_OUT_OF_HOST_MEMORY;                                                         \
        return NULL;                                                                               \
    }

/* These report a failure after doing their work, as a device does whose kernel has crashed. */
#define WRAP_ENDING(name, type, bookkeeping)                                                       \
    __typeof__(name) __real_##name, __wrap_##name;                                                 \
    cl_int __wrap_##name(type object) {                                                            \
        bookkeeping;                                                                               \
        cl_int code = __real_##name(object);                                                       \
        return fault_strikes(FAULT_OPENCL, #name) ? CL_OUT_OF_RESOURCES : code;                    \
    }

#define WRAP_RELEASE(name, type) WRAP_ENDING(name, type, resource_released(object))

#define WRAP_QUERY(name, type)                                                                     \
    WRAP_STATUS(name, (type object, cl_uint property, size_t room, void *value, size_t *size),     \
                (object, property, room, value, size))

#define WRAP_DEVICE_QUERY(name, type)                                                              \
    WRAP_STATUS(                                                                                   \
        name,                                                                                      \
        (type object, cl_device_id id, cl_uint property, size_t room, void *value, size_t *size),  \
        (object, id, property, room, value, size))

#define WRAP_COPY(name, pointer)                                                                   \
    WRAP_STATUS(name,                                                                              \
                (cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,             \
                 size_t size, pointer host, cl_uint waits, const cl_event *list, cl_event *event), \
                (queue, buffer, blocks, offset, size, host, waits, list, event))

WRAP_QUERY(clGetPlatformInfo, cl_platform_id)
WRAP_QUERY(clGetDeviceInfo, cl_device_id)
WRAP_QUERY(clGetProgramInfo, cl_program)
WRAP_DEVICE_QUERY(clGetProgramBuildInfo, cl_program)
WRAP_DEVICE_QUERY(clGetKernelWorkGroupInfo, cl_kernel)
WRAP_COPY(clEnqueueReadBuffer, void *)
WRAP_COPY(clEnqueueWriteBuffer, const void *)
WRAP_ENDING(clFlush, cl_command_queue, (void)0)
WRAP_ENDING(clFinish, cl_command_queue, (void)0)
WRAP_RELEASE(clReleaseContext, cl_context)
WRAP_RELEASE(clReleaseCommandQueue, cl_command_queue)
WRAP_RELEASE(clReleaseMemObject, cl_mem)
WRAP_RELEASE(clReleaseProgram, cl_program)
WRAP_RELEASE(clReleaseKernel, cl_kernel)

WRAP_STATUS(clGetPlatformIDs, (cl_uint room, cl_platform_id *platforms, cl_uint *count),
            (room, platforms, count))
WRAP_STATUS(clGetDeviceIDs,
            (cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *ids,
             cl_uint *count),
            (platform, type, room, ids, count))
WRAP_STATUS(clBuildProgram,
            (cl_program program, cl_uint count, const cl_device_id *ids, const char *options,
             void (*callback)(cl_program, void *), void *user),
            (program, count, ids, options, callback, user))
WRAP_STATUS(clSetKernelArg, (cl_kernel kernel, cl_uint index, size_t size, const void *value),
            (kernel, index, size, value))
WRAP_STATUS(clEnqueueNDRangeKernel,
            (cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
             const size_t *items, const size_t *group, cl_uint waits, const cl_event *list,
             cl_event *event),
            (queue, kernel, dimensions, offset, items, group, waits, list, event))

WRAP_STATUS(clEnqueueFillBuffer,
            (cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_size,
             size_t offset, size_t size, cl_uint waits, const cl_event *list, cl_event *event),
            (queue, buffer, pattern, pattern_size, offset, size, waits, list, event))

__typeof__(clEnqueueMapBuffer) __real_clEnqueueMapBuffer, __wrap_clEnqueueMapBuffer;
void *__wrap_clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks,
                                cl_map_flags flags, size_t offset, size_t size, cl_uint waits,
                                const cl_event *list, cl_event *event, cl_int *code) {
    *code = CL_MAP_FAILURE;
    return fault_strikes(FAULT_OPENCL, "clEnqueueMapBuffer")
               ? NULL
               : __real_clEnqueueMapBuffer(queue, buffer, blocks, flags, offset, size, waits, list,
                                           event, code);
}

WRAP_CREATE(cl_context, clCreateContext,
            (const cl_context_properties *properties, cl_uint count, const cl_device_id *ids,
             void (*callback)(const char *, const void *, size_t, void *), void *user,
             cl_int *code),
            (properties, count, ids, callback, user, code))
WRAP_CREATE(cl_command_queue, clCreateCommandQueue,
            (cl_context context, cl_device_id id, cl_command_queue_properties properties,
             cl_int *code),
            (context, id, properties, code))
WRAP_CREATE(cl_mem, clCreateBuffer,
            (cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *code),
            (context, flags, size, host, code))
WRAP_CREATE(cl_program, clCreateProgramWithSource,
            (cl_context context, cl_uint count, const char **texts, const size_t *sizes,
             cl_int *code),
            (context, count, texts, sizes, code))
WRAP_CREATE(cl_program, clCreateProgramWithBinary,
            (cl_context context, cl_uint count, const cl_device_id *ids, const size_t *sizes,
             const unsigned char **binaries, cl_int *results, cl_int *code),
            (context, count, ids, sizes, binaries, results, code))
WRAP_CREATE(cl_kernel, clCreateKernel, (cl_program program, const char *name, cl_int *code),
            (program, name, code))
