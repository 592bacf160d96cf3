/* Helping OpenCL's loader and drivers to start, and saying what is missing when they cannot. */
#include "device/folders.h"
#include "device/opencl.h"

#include <dlfcn.h>
#include <string.h>

#define NVIDIA_LIBRARY "libnvidia-opencl.so.1"

void photic_prepare_drivers(void) {
}

const char *photic_device_advice(const photic_device_info *devices, size_t count) {
    (void)devices;
    return count ? NULL
                 : "install your GPU's OpenCL driver, or PoCL to run on the CPU (Debian and "
                   "Ubuntu: sudo apt install pocl-opencl-icd)";
}
