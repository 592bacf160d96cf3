set(wrapped
  malloc calloc realloc aligned_alloc strdup strndup free pthread_create
  clGetPlatformIDs clGetPlatformInfo clGetDeviceIDs clGetDeviceInfo
  clCreateContext clReleaseContext clCreateCommandQueue clReleaseCommandQueue
  clCreateBuffer clReleaseMemObject clEnqueueReadBuffer clEnqueueWriteBuffer
  clEnqueueFillBuffer clEnqueueMapBuffer
  clCreateProgramWithSource clCreateProgramWithBinary clBuildProgram clReleaseProgram
  clGetProgramInfo clGetProgramBuildInfo
  clCreateKernel clReleaseKernel clGetKernelWorkGroupInfo clSetKernelArg
  clEnqueueNDRangeKernel clFlush clFinish)
list(TRANSFORM wrapped PREPEND "LINKER:--wrap=")

add_executable(test_faults faults.c test_faults.c wrap_memory.c wrap_opencl.c)
target_link_libraries(test_faults PRIVATE photic_testing)
target_link_options(test_faults PRIVATE ${wrapped})
set_target_properties(test_faults PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
photic_add_test(test_faults test_faults)
