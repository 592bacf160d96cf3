/* Opens an OpenCL device and does nothing else: the least time that any OpenCL program takes. */
#include "device/device.h"

#include <stdio.h>
#include <stdlib.h>

int main(int count, char **arguments) {
    photic_prepare_drivers();
    photic_error error;
    device *opened;
    size_t index = count > 1 ? strtoul(arguments[1], NULL, 10) : 0;
    if (device_open(index, NULL, &opened, &error) != PHOTIC_OK) {
        fprintf(stderr, "bench_empty: %s\n", error.message);
        return EXIT_FAILURE;
    }
    device_close(opened);
    return EXIT_SUCCESS;
}
