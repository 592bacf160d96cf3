/* Programs and kernels, which are PoCL's unless kernels are skipped, and their launches. */
#include "driver.h"

#include <stdio.h>

struct _cl_program {
    object base;
    cl_program real;
    char *source;
};

typedef struct argument {
    size_t size;
    void *value;   /* NULL for local memory */
    cl_mem buffer; /* in a launch: kept alive until it has run */
} argument;

struct _cl_kernel {
    object base;
    cl_kernel real;
    argument arguments[MOST_ARGUMENTS];
    cl_uint argument_count;
};

typedef struct launch {
    cl_kernel kernel;
    cl_uint axes, argument_count;
    size_t offset[3], items[3], group[3];
    argument arguments[MOST_ARGUMENTS];
} launch;

static void destroy_program(void *self) {
    cl_program program = self;
    if (program->real)
        pocl.api->clReleaseProgram(program->real);
    free(program->source);
}

static cl_program program_from_source(cl_context context, cl_uint count, const char **texts,
                                      const size_t *lengths, cl_int *code) {
    (void)context;
    if (count != 1 || lengths)
        driver_abort("source in pieces is not implemented");
    cl_program program = object_create(sizeof *program, destroy_program, code);
    program->source = duplicate(texts[0], strlen(texts[0]) + 1);
    if (pocl.api)
        program->real = pocl.api->clCreateProgramWithSource(pocl.context, 1, texts, NULL, NULL);
    return program;
}

static cl_program program_from_binary(cl_context context, cl_uint count,
                                      const cl_device_id *devices, const size_t *sizes,
                                      const unsigned char **binaries, cl_int *codes, cl_int *code) {
    (void)context, (void)devices;
    cl_program real = pocl.api
                          ? pocl.api->clCreateProgramWithBinary(pocl.context, count, &pocl.device,
                                                                sizes, binaries, codes, NULL)
                          : NULL;
    if (!real)
        return object_refuse(CL_INVALID_BINARY, code);
    cl_program program = object_create(sizeof *program, destroy_program, code);
    program->real = real;
    return program;
}

static void keep(unsigned number, const char *extension, const char *text) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%u.%s", config.program_folder, number, extension);
    FILE *file = fopen(path, "w");
    if (!file || fputs(text, file) < 0 || fclose(file))
        driver_abort("cannot write to DISCRETE_GPU_PROGRAMS");
}

static cl_int build_program(cl_program program, cl_uint count, const cl_device_id *devices,
                            const char *options, void (*callback)(cl_program, void *), void *user) {
    (void)count, (void)devices, (void)user;
    static unsigned kept;
    LOCKED;
    if (callback)
        driver_abort("building in the background is not implemented");
    options = options ? options : "";
    counts.programs++;
    if (config.program_folder && program->source) {
        keep(++kept, "cl", program->source);
        keep(kept, "options", options);
    }
    if (!pocl.api)
        return CL_SUCCESS;
    char *portable = duplicate(options, strlen(options) + 1);
    for (char *own; config.is_nvidia && (own = strstr(portable, "-cl-nv-"));)
        memset(own, ' ', strcspn(own, " "));
    driver_pause();
    cl_int code = pocl.api->clBuildProgram(program->real, 1, &pocl.device, portable, NULL, NULL);
    driver_resume();
    free(portable);
    return code;
}

static cl_int describe_program(cl_program program, cl_program_info property, size_t room,
                               void *destination, size_t *size) {
    return pocl.api ? pocl.api->clGetProgramInfo(program->real, property, room, destination, size)
                    : CL_INVALID_PROGRAM_EXECUTABLE;
}

static cl_int describe_build(cl_program program, cl_device_id device,
                             cl_program_build_info property, size_t room, void *destination,
                             size_t *size) {
    (void)device;
    return pocl.api ? pocl.api->clGetProgramBuildInfo(program->real, pocl.device, property, room,
                                                      destination, size)
                    : REPLY_TEXT("");
}

static cl_int release_program(cl_program program) {
    return object_release(program);
}

static void destroy_kernel(void *self) {
    cl_kernel kernel = self;
    if (kernel->real)
        pocl.api->clReleaseKernel(kernel->real);
    for (cl_uint i = 0; i < kernel->argument_count; i++)
        free(kernel->arguments[i].value);
}

static cl_kernel create_kernel(cl_program program, const char *name, cl_int *code) {
    cl_kernel real = pocl.api ? pocl.api->clCreateKernel(program->real, name, code) : NULL;
    if (pocl.api && !real)
        return NULL;
    cl_kernel kernel = object_create(sizeof *kernel, destroy_kernel, code);
    kernel->real = real;
    if (real)
        pocl.api->clGetKernelInfo(real, CL_KERNEL_NUM_ARGS, sizeof(cl_uint),
                                  &kernel->argument_count, NULL);
    if (kernel->argument_count > MOST_ARGUMENTS)
        driver_abort("a kernel has too many arguments");
    return kernel;
}

static cl_int describe_group(cl_kernel kernel, cl_device_id device,
                             cl_kernel_work_group_info property, size_t room, void *destination,
                             size_t *size) {
    (void)kernel, (void)device;
    if (property == CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)
        return REPLY(size_t, 32);
    return property == CL_KERNEL_WORK_GROUP_SIZE ? REPLY(size_t, LARGEST_GROUP) : CL_INVALID_VALUE;
}

static cl_int release_kernel(cl_kernel kernel) {
    return object_release(kernel);
}

/* The buffer that an argument names, or NULL. */
static cl_mem buffer_in(argument given) {
    cl_mem handle = NULL;
    if (given.value && given.size == sizeof(cl_mem))
        memcpy(&handle, given.value, sizeof(cl_mem));
    return buffer_backing(handle) ? handle : NULL;
}

static cl_int pass_argument(cl_kernel kernel, cl_uint index, argument given) {
    cl_mem backing = buffer_backing(buffer_in(given));
    return pocl.api->clSetKernelArg(kernel->real, index, given.size,
                                    backing ? (void *)&backing : given.value);
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
    if (!pocl.api)
        return CL_SUCCESS;
    LOCKED;
    if (value && size > LARGEST_ARGUMENT)
        return CL_INVALID_ARG_SIZE;
    cl_int code = pass_argument(kernel, index, (argument){size, (void *)value, NULL});
    if (code != CL_SUCCESS)
        return code;
    free(kernel->arguments[index].value);
    kernel->arguments[index] = (argument){size, value ? duplicate(value, size) : NULL, NULL};
    return CL_SUCCESS;
}

static cl_int run_launch(void *work) {
    launch *job = work;
    for (cl_uint i = 0; i < job->argument_count; i++)
        pass_argument(job->kernel, i, job->arguments[i]);
    cl_event done = NULL;
    cl_int code = pocl.api->clEnqueueNDRangeKernel(
        pocl.queue, job->kernel->real, job->axes, job->offset, job->items,
        job->group[0] ? job->group : NULL, 0, NULL, &done);
    driver_pause();
    code = code ? code : pocl.api->clWaitForEvents(1, &done);
    driver_resume();
    if (done)
        pocl.api->clReleaseEvent(done);
    for (cl_uint i = 0; i < job->argument_count; i++) {
        if (job->arguments[i].buffer)
            object_release(job->arguments[i].buffer);
        free(job->arguments[i].value);
    }
    object_release(job->kernel);
    free(job);
    return code;
}

/* A launch has the arguments that were set when it was queued. */
static launch *capture_arguments(launch job) {
    object_retain(job.kernel);
    for (cl_uint i = 0; i < job.argument_count; i++) {
        argument given = job.kernel->arguments[i];
        given.buffer = buffer_in(given);
        given.value = given.value ? duplicate(given.value, given.size) : NULL;
        if (given.buffer)
            object_retain(given.buffer);
        job.arguments[i] = given;
    }
    return duplicate(&job, sizeof job);
}

static cl_int add_launch(cl_command_queue queue, cl_kernel kernel, cl_uint axes,
                         const size_t *offset, const size_t *items, const size_t *group,
                         cl_uint count, const cl_event *after, cl_event *event) {
    LOCKED;
    if (axes < 1 || axes > 3)
        return CL_INVALID_WORK_DIMENSION;
    launch job = {.kernel = kernel, .axes = axes, .argument_count = kernel->argument_count};
    size_t width = 1, group_size = 1;
    for (cl_uint axis = 0; axis < axes; axis++) {
        if (group && (!group[axis] || items[axis] % group[axis]))
            return CL_INVALID_WORK_GROUP_SIZE;
        job.offset[axis] = offset ? offset[axis] : 0;
        width *= job.items[axis] = items[axis];
        group_size *= job.group[axis] = group ? group[axis] : 0;
    }
    if (width == 0 || group_size > LARGEST_GROUP)
        return width ? CL_INVALID_WORK_GROUP_SIZE : CL_INVALID_GLOBAL_WORK_SIZE;
    for (cl_uint i = 0; i < job.argument_count; i++)
        if (!kernel->arguments[i].size)
            return CL_INVALID_KERNEL_ARGS;
    counts.launches++;
    counts.widest = width > counts.widest ? width : counts.widest;
    order place = {queue, false, count, after, event};
    return pocl.api ? queue_add(place, run_launch, capture_arguments(job))
                    : queue_add(place, NULL, NULL);
}

void program_fill_dispatch(void) {
    dispatch.clCreateProgramWithSource = program_from_source;
    dispatch.clCreateProgramWithBinary = program_from_binary;
    dispatch.clBuildProgram = build_program;
    dispatch.clGetProgramInfo = describe_program;
    dispatch.clGetProgramBuildInfo = describe_build;
    dispatch.clReleaseProgram = release_program;
    dispatch.clCreateKernel = create_kernel;
    dispatch.clGetKernelWorkGroupInfo = describe_group;
    dispatch.clReleaseKernel = release_kernel;
    dispatch.clSetKernelArg = set_argument;
    dispatch.clEnqueueNDRangeKernel = add_launch;
}
