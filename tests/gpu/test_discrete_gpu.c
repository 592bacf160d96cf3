/* The test device is as unforgiving as it claims, or passing on it would prove nothing. */
#define CL_TARGET_OPENCL_VERSION 120
#include "discrete_gpu.h"

#include <CL/cl.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

#define OK(call) assert_int_equal(call, CL_SUCCESS)

static cl_device_id device;
static cl_context context;
static cl_command_queue first, second;
static cl_mem buffer;

static int open_device(void **state) {
    (void)state;
    cl_platform_id platform;
    OK(clGetPlatformIDs(1, &platform, NULL));
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    first = clCreateCommandQueue(context, device, 0, NULL);
    second = clCreateCommandQueue(context, device, 0, NULL);
    buffer = clCreateBuffer(context, 0, 4 * sizeof(float), NULL, NULL);
    discrete_gpu_take_counts();
    return 0;
}

static int close_device(void **state) {
    (void)state;
    return clReleaseMemObject(buffer) || clReleaseCommandQueue(first) ||
           clReleaseCommandQueue(second) || clReleaseContext(context);
}

static float read_now(cl_command_queue queue, size_t index, const cl_event *after) {
    float value = 0;
    OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, index * sizeof value, sizeof value, &value,
                           after != NULL, after, NULL));
    return value;
}

static void copies_happen_only_when_waited_for(void **state) {
    (void)state;
    float source = 1, result = 0;
    cl_event written;
    OK(clEnqueueWriteBuffer(first, buffer, CL_FALSE, 4, 4, &source, 0, NULL, &written));
    OK(clEnqueueReadBuffer(first, buffer, CL_FALSE, 4, 4, &result, 0, NULL, NULL));
    OK(clFlush(first));
    assert_true(isnan(read_now(second, 1, NULL)));
    source = 2;
    assert_true(read_now(second, 1, &written) == 2);
    OK(clWaitForEvents(1, &written));
    assert_true(result == 0);
    OK(clFinish(first));
    assert_true(result == 2);
    OK(clReleaseEvent(written));
    discrete_gpu_counts counts = discrete_gpu_take_counts();
    assert_int_equal(counts.waits, 3);
    assert_int_equal(counts.bytes_up, 4);
    assert_int_equal(counts.bytes_down, 12);
}

static void fills_and_maps_wait_too(void **state) {
    (void)state;
    OK(clEnqueueFillBuffer(first, buffer, &(float){3}, 4, 8, 8, 0, NULL, NULL));
    float *mapped = clEnqueueMapBuffer(first, buffer, CL_FALSE, CL_MAP_READ | CL_MAP_WRITE, 0, 16,
                                       0, NULL, NULL, NULL);
    assert_true(isnan(mapped[2]));
    OK(clFinish(first));
    assert_true(isnan(mapped[1]) && mapped[2] == 3 && mapped[3] == 3);
    mapped[0] = 5;
    OK(clEnqueueUnmapMemObject(first, buffer, mapped, 0, NULL, NULL));
    assert_true(isnan(read_now(second, 0, NULL)));
    assert_true(read_now(first, 0, NULL) == 5);
}

static void pinned_copies_are_told_apart(void **state) {
    (void)state;
    cl_mem pinned = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, 16, NULL, NULL);
    void *host =
        clEnqueueMapBuffer(first, pinned, CL_TRUE, CL_MAP_WRITE, 0, 16, 0, NULL, NULL, NULL);
    OK(clEnqueueReadBuffer(first, buffer, CL_TRUE, 0, 16, host, 0, NULL, NULL));
    read_now(first, 0, NULL);
    OK(clEnqueueUnmapMemObject(first, pinned, host, 0, NULL, NULL));
    OK(clReleaseMemObject(pinned));
    discrete_gpu_counts counts = discrete_gpu_take_counts();
    assert_int_equal(counts.bytes_down, 20);
    assert_int_equal(counts.bytes_unpinned, 4);
    assert_int_equal(counts.bytes_up, 0);
}

static void a_launch_keeps_the_arguments_that_it_was_queued_with(void **state) {
    (void)state;
    const char *source = "kernel void set(global float *a, float x) { a[get_global_id(0)] = x; }";
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    OK(clBuildProgram(program, 1, &device, "", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "set", NULL);
    OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
    for (size_t items = 4; items > 0; items -= 2) {
        OK(clSetKernelArg(kernel, 1, sizeof(float), &(float){items}));
        OK(clEnqueueNDRangeKernel(first, kernel, 1, NULL, &items, &(size_t){2}, 0, NULL, NULL));
    }
    OK(clReleaseKernel(kernel));
    OK(clReleaseProgram(program));
    assert_true(isnan(read_now(second, 0, NULL)));
    assert_true(read_now(first, 0, NULL) == 2 && read_now(first, 3, NULL) == 4);
    discrete_gpu_counts counts = discrete_gpu_take_counts();
    assert_int_equal(counts.launches, 2);
    assert_int_equal(counts.widest, 4);
}

int main(void) {
    setenv("OCL_ICD_VENDORS", VENDORS, 1);
#define TEST(name) cmocka_unit_test_setup_teardown(name, open_device, close_device)
    const struct CMUnitTest tests[] = {TEST(copies_happen_only_when_waited_for),
                                       TEST(fills_and_maps_wait_too),
                                       TEST(pinned_copies_are_told_apart),
                                       TEST(a_launch_keeps_the_arguments_that_it_was_queued_with)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
