# A stand-in for NVIDIA's OpenCL library. It is found only with this folder on the library path.
add_library(mock_driver SHARED driver.c)
target_include_directories(mock_driver SYSTEM PRIVATE "${OpenCL_INCLUDE_DIR}")
set_target_properties(mock_driver PROPERTIES OUTPUT_NAME nvidia-opencl SOVERSION 1)
