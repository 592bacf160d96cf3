/* A device's context, buffers and queues. */
#include "device/opencl.h"

static photic_status find_device(size_t index, found_device *chosen, photic_error *error) {
    found_devices found;
    TRY(devices_find(&found, error));
    if (index < found.count)
        *chosen = found.items[index];
    free(found.items);
    if (found.count == 0)
        return FAIL(error, PHOTIC_ERROR_DEVICE, "no OpenCL device: %s",
                    photic_device_advice(NULL, 0));
    if (index >= found.count)
        return FAIL(error, PHOTIC_ERROR_DEVICE, "no OpenCL device %zu: the last one is %zu", index,
                    found.count - 1);
    return PHOTIC_OK;
}

static photic_status start_device(device *device, cl_context shared, photic_error *error) {
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                          (cl_context_properties)device->found.platform, 0};
    cl_int code;
    if (shared)
        device->context = (code = clRetainContext(shared)) == CL_SUCCESS ? shared : NULL;
    else
        device->context = clCreateContext(properties, 1, &device->found.id, NULL, NULL, &code);
    TRY(opencl_check(device, code, "create a context", error));
    for (int i = 0; i < DEVICE_QUEUES; i++) {
        device->queues[i] = clCreateCommandQueue(device->context, device->found.id, 0, &code);
        TRY(opencl_check(device, code, "create a queue", error));
    }
    return PHOTIC_OK;
}

static photic_status open_found(const found_device *found, cl_context shared, device **opened,
                                photic_error *error) {
    *opened = NULL;
    device *device = memory_allocate_zeroed(1, sizeof *device);
    if (!device)
        return FAIL_MEMORY(error);
    device->found = *found;
    photic_status status = start_device(device, shared, error);
    if (status == PHOTIC_OK)
        *opened = device;
    else
        device_close(device);
    return status;
}

photic_status device_open(size_t index, const photic_notices *notices, device **opened,
                          photic_error *error) {
    *opened = NULL;
    found_device found;
    TRY(find_device(index, &found, error));
    TRY(open_found(&found, NULL, opened, error));
    if (notices)
        (*opened)->notices = *notices;
    return PHOTIC_OK;
}

photic_status device_share(const device *first, device **shared, photic_error *error) {
    return open_found(&first->found, first->context, shared, error);
}

void device_close(device *device) {
    if (!device)
        return;
    for (int i = 0; i < DEVICE_QUEUES && device->queues[i]; i++) {
        clFinish(device->queues[i]);
        clReleaseCommandQueue(device->queues[i]);
    }
    if (device->context)
        clReleaseContext(device->context);
    free(device);
}

const photic_device_info *device_describe(const device *device) {
    return &device->found.info;
}

static photic_status create_buffer(device *device, cl_mem_flags flags, void *memory, size_t size,
                                   device_buffer **buffer, photic_error *error) {
    *buffer = NULL;
    const photic_device_info *info = &device->found.info;
    if (size > info->max_allocation)
        return FAIL(error, PHOTIC_ERROR_DEVICE,
                    "%s: a buffer of %zu MiB is needed, and the device allows %zu MiB", info->name,
                    (size >> 20) + 1, (size_t)(info->max_allocation >> 20));
    cl_int code;
    device_buffer created = {device,
                             .memory = clCreateBuffer(device->context, flags, size, memory, &code)};
    TRY(opencl_check(device, code, "create a buffer", error));
    *buffer = memory_duplicate(&created, 1, sizeof created);
    if (*buffer)
        return PHOTIC_OK;
    clReleaseMemObject(created.memory);
    return FAIL_MEMORY(error);
}

photic_status device_buffer_create(device *device, void *memory, size_t size,
                                   device_buffer **buffer, photic_error *error) {
    cl_mem_flags use = device->found.info.is_cpu ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR;
    return create_buffer(device, CL_MEM_READ_WRITE | (memory ? use : 0), memory, size, buffer,
                         error);
}

photic_status device_buffer_claim(device *device, size_t size, device_buffer **buffer,
                                  photic_error *error) {
    TRY(device_buffer_create(device, NULL, MAX(size, sizeof(cl_uint)), buffer, error));
    TRY(device_clear(device, 0, *buffer, sizeof(cl_uint), error));
    return device_finish(device, 0, error);
}

photic_status device_buffer_create_pinned(device *device, size_t size, device_buffer **buffer,
                                          void **memory, photic_error *error) {
    TRY(create_buffer(device, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, NULL, size, buffer,
                      error));
    cl_int code;
    *memory = (*buffer)->mapping =
        clEnqueueMapBuffer(device->queues[0], (*buffer)->memory, CL_TRUE,
                           CL_MAP_READ | CL_MAP_WRITE, 0, size, 0, NULL, NULL, &code);
    if (code != CL_SUCCESS) {
        device_buffer_destroy(*buffer);
        *buffer = NULL;
    }
    return opencl_check(device, code, "pin memory", error);
}

void device_buffer_destroy(device_buffer *buffer) {
    if (!buffer)
        return;
    /* After a failure, commands may still be using host memory that the caller is about to free. */
    const cl_command_queue *queues = buffer->device->queues;
    for (int i = 0; i < DEVICE_QUEUES; i++)
        clFinish(queues[i]);
    if (buffer->mapping) {
        clEnqueueUnmapMemObject(queues[0], buffer->memory, buffer->mapping, 0, NULL, NULL);
        clFinish(queues[0]);
    }
    clReleaseMemObject(buffer->memory);
    free(buffer);
}

/* A driver may hold a command back until its queue is flushed. */
static photic_status submit(device *device, int queue, cl_int code, const char *action,
                            photic_error *error) {
    return opencl_check(device, code ? code : clFlush(device->queues[queue]), action, error);
}

photic_status device_write(device *device, int queue, device_buffer *buffer, size_t offset,
                           const void *source, size_t size, photic_error *error) {
    cl_int code = clEnqueueWriteBuffer(device->queues[queue], buffer->memory, CL_FALSE, offset,
                                       size, source, 0, NULL, NULL);
    return submit(device, queue, code, "write a buffer", error);
}

photic_status device_read(device *device, int queue, device_buffer *buffer, size_t offset,
                          void *destination, size_t size, photic_error *error) {
    cl_int code = clEnqueueReadBuffer(device->queues[queue], buffer->memory, CL_FALSE, offset, size,
                                      destination, 0, NULL, NULL);
    return submit(device, queue, code, "read a buffer", error);
}

photic_status device_copy(device *device, int queue, device_buffer *buffer, size_t offset,
                          device_buffer *source, size_t size, photic_error *error) {
    cl_int code = clEnqueueCopyBuffer(device->queues[queue], source->memory, buffer->memory, 0,
                                      offset, size, 0, NULL, NULL);
    return submit(device, queue, code, "copy a buffer", error);
}

photic_status device_clear(device *device, int queue, device_buffer *buffer, size_t size,
                           photic_error *error) {
    static const cl_uint zero = 0;
    cl_int code = clEnqueueFillBuffer(device->queues[queue], buffer->memory, &zero, sizeof zero, 0,
                                      size, 0, NULL, NULL);
    return submit(device, queue, code, "clear a buffer", error);
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, device_argument argument) {
    if (argument.size)
        return clSetKernelArg(kernel, index, argument.size, argument.pointer);
    const device_buffer *buffer = argument.pointer;
    cl_mem memory = buffer ? buffer->memory : NULL;
    return clSetKernelArg(kernel, index, sizeof(cl_mem), &memory);
}

photic_status device_run(device *device, int queue, const device_launch *launch,
                         photic_error *error) {
    const device_kernel *kernel;
    TRY(program_kernel(device, launch->program, launch->kernel, &kernel, error));
    for (cl_uint i = 0; i < launch->argument_count; i++)
        TRY(opencl_check(device, set_argument(kernel->kernel, i, launch->arguments[i]),
                         "set a kernel's argument", error));
    if (launch->items == 0)
        return PHOTIC_OK;
    size_t group = MIN(launch->group_size, kernel->max_group_size);
    group = MAX(group, 1);
    size_t items = (launch->items + group - 1) / group * group;
    cl_int code = clEnqueueNDRangeKernel(device->queues[queue], kernel->kernel, 1, NULL, &items,
                                         &group, 0, NULL, NULL);
    return submit(device, queue, code, "launch a kernel", error);
}

photic_status device_finish(device *device, int queue, photic_error *error) {
    return opencl_check(device, clFinish(device->queues[queue]), "finish its work", error);
}
