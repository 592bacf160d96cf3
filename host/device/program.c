/* Programs, from the cache or from source, and their kernels. */
#include "base/hash.h"
#include "device/opencl.h"
#include "device/source.h"

#include <stdio.h>

/* The compiler's log, or NULL. */
static char *read_log(const device *device, cl_program program) {
    size_t size;
    if (clGetProgramBuildInfo(program, device->found.id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size))
        return NULL;
    char *log = memory_allocate_zeroed(size + 1, 1);
    if (log)
        clGetProgramBuildInfo(program, device->found.id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    return log;
}

/* The whole log goes to the notices, and its first error into the message. */
static photic_status report_log(const device *device, cl_program program, const char *entry,
                                photic_error *error) {
    char *log = read_log(device, program), *rest = NULL;
    const char *first = NULL;
    for (char *line = log ? strtok_r(log, "\n", &rest) : NULL; line;
         line = strtok_r(NULL, "\n", &rest)) {
        notify(&device->notices, "%s", line);
        if (!first && strcasestr(line, "error"))
            first = line;
    }
    error_format(error, PHOTIC_ERROR_DEVICE, "%s: cannot compile %s: %s", device->found.info.name,
                 entry, first ? first : "CL_BUILD_PROGRAM_FAILURE");
    free(log);
    return PHOTIC_ERROR_DEVICE;
}

static photic_status compile(const device *device, const char *source, const char *options,
                             const char *entry, cl_program *program, photic_error *error) {
    cl_int code;
    *program = clCreateProgramWithSource(device->context, 1, &source, NULL, &code);
    TRY(opencl_check(device, code, "create a program", error));
    code = clBuildProgram(*program, 1, &device->found.id, options, NULL, NULL);
    if (code == CL_BUILD_PROGRAM_FAILURE)
        return report_log(device, *program, entry, error);
    return opencl_check(device, code, "compile a program", error);
}

photic_status device_program_create(device *device, const embedded_file *files, const char *entry,
                                    const char *flags, const char *purpose,
                                    device_program **program, photic_error *error) {
    *program = NULL;
    char options[1024];
    snprintf(options, sizeof options, "-cl-std=CL1.2 %s", flags);
    char *source;
    TRY(source_expand(files, entry, &source, error));
    device_program *created = memory_allocate_zeroed(1, sizeof *created);
    (void)purpose;
    photic_status status = created
                               ? compile(device, source, options, entry, &created->program, error)
                               : FAIL_MEMORY(error);
    free(source);
    if (status == PHOTIC_OK)
        *program = created;
    else
        device_program_destroy(created);
    return status;
}

void device_program_destroy(device_program *program) {
    if (!program)
        return;
    for (size_t i = 0; i < program->kernels.count; i++)
        clReleaseKernel(program->kernels.items[i].kernel);
    if (program->program)
        clReleaseProgram(program->program);
    free(program->kernels.items);
    free(program);
}

photic_status program_kernel(device *device, device_program *program, const char *name,
                             const device_kernel **kernel, photic_error *error) {
    for (size_t i = 0; i < program->kernels.count; i++) {
        *kernel = &program->kernels.items[i];
        if (strcmp((*kernel)->name, name) == 0)
            return PHOTIC_OK;
    }
    if (!ARRAY_RESERVE(program->kernels, program->kernels.count + 1))
        return FAIL_MEMORY(error);
    device_kernel *added = &program->kernels.items[program->kernels.count];
    snprintf(added->name, sizeof added->name, "%s", name);
    cl_int code;
    added->kernel = clCreateKernel(program->program, name, &code);
    TRY(opencl_check(device, code, "create a kernel", error));
    code = clGetKernelWorkGroupInfo(added->kernel, device->found.id, CL_KERNEL_WORK_GROUP_SIZE,
                                    sizeof added->max_group_size, &added->max_group_size, NULL);
    if (code != CL_SUCCESS)
        clReleaseKernel(added->kernel);
    TRY(opencl_check(device, code, "read a kernel's limits", error));
    program->kernels.count++;
    *kernel = added;
    return PHOTIC_OK;
}
