/* Programs, from the cache or from source, and their kernels. */
#include "base/hash.h"
#include "device/cache.h"
#include "device/opencl.h"
#include "device/source.h"
#include "device/unpacked.h"

#include <stdio.h>

typedef struct recipe {
    const char *entry, *purpose;
    char *source;
    char options[1024];
    uint64_t key; /* covers the source, the options, the device and its driver */
} recipe;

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

static photic_status compile(const device *device, const recipe *recipe, cl_program *program,
                             photic_error *error) {
    notify(&device->notices, "compiling the %s kernels for %s (once for each kind of scene)",
           recipe->purpose, device->found.info.name);
    cl_int code;
    const char *source = recipe->source;
    *program = clCreateProgramWithSource(device->context, 1, &source, NULL, &code);
    TRY(opencl_check(device, code, "create a program", error));
    code = clBuildProgram(*program, 1, &device->found.id, recipe->options, NULL, NULL);
    if (code == CL_BUILD_PROGRAM_FAILURE)
        return report_log(device, *program, recipe->entry, error);
    return opencl_check(device, code, "compile a program", error);
}

/* PoCL generates its machine code when asked for the binary's size, so that cost falls here. */
static void store_binary(cl_program program, uint64_t key) {
    size_t size;
    if (clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL) || size == 0)
        return;
    unsigned char *binary = memory_allocate_zeroed(size, 1);
    if (binary && !clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL))
        cache_store(key, binary, size);
    free(binary);
}

/* The cached program, or NULL. */
static cl_program load_binary(const device *device, const recipe *recipe) {
    file_data binary;
    if (!cache_load(recipe->key, &binary))
        return NULL;
    unpacked_remove_damaged(&binary);
    const unsigned char *bytes = (const unsigned char *)binary.bytes;
    cl_program program = NULL;
    if (!unpacked_lacks_files(bytes, binary.size))
        program = clCreateProgramWithBinary(device->context, 1, &device->found.id, &binary.size,
                                            &bytes, NULL, NULL);
    free(binary.bytes);
    if (program && clBuildProgram(program, 1, &device->found.id, recipe->options, NULL, NULL)) {
        clReleaseProgram(program);
        return NULL;
    }
    return program;
}

/* Even after a failure, `program` may need releasing. */
static photic_status load_or_compile(const device *device, const recipe *recipe,
                                     cl_program *program, photic_error *error) {
    *program = load_binary(device, recipe);
    if (*program)
        return PHOTIC_OK;
    photic_status status = PHOTIC_OK;
    int lock = cache_lock(recipe->key);
    *program = load_binary(device, recipe); /* the lock's last holder may have made it */
    if (!*program) {
        unpacked_remove_damaged(NULL);
        status = compile(device, recipe, program, error);
        if (status == PHOTIC_OK)
            store_binary(*program, recipe->key);
    }
    cache_unlock(lock);
    return status;
}

/* Oclgrind's simulator cannot run some of what its compiler makes: the optimiser's bit reversals,
 * and the alias scopes of inlined functions. */
static const char *workarounds(const device *device) {
    return strcmp(device->found.info.platform, "Oclgrind") == 0
               ? " -cl-opt-disable -Dalways_inline="
               : "";
}

photic_status device_program_create(device *device, const embedded_file *files, const char *entry,
                                    const char *flags, const char *purpose,
                                    device_program **program, photic_error *error) {
    *program = NULL;
    recipe recipe = {.entry = entry, .purpose = purpose};
    if (snprintf(recipe.options, sizeof recipe.options, "-cl-std=CL1.2 %s%s", flags,
                 workarounds(device)) >= (int)sizeof recipe.options)
        return FAIL(error, PHOTIC_ERROR_DEVICE, "the flags for %s are too long", entry);
    TRY(source_expand(files, entry, &recipe.source, error));
    recipe.key = hash_bytes(device->found.identity, recipe.options, strlen(recipe.options));
    recipe.key = hash_bytes(recipe.key, recipe.source, strlen(recipe.source));
    device_program *created = memory_allocate_zeroed(1, sizeof *created);
    photic_status status =
        created ? load_or_compile(device, &recipe, &created->program, error) : FAIL_MEMORY(error);
    free(recipe.source);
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
