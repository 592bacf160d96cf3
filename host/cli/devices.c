/* photic devices */
#include "command.h"

#include <inttypes.h>

enum {
    MAX_LISTED_DEVICES = 256
};

static const char *device_type(const photic_device_info *device) {
    if (device->is_gpu)
        return "gpu";
    return device->is_cpu ? "cpu" : "other";
}

static json_t *describe_device(size_t index, const photic_device_info *device) {
    // clang-format off
    return json_pack("{s:I, s:o, s:s, s:b, s:o, s:o, s:I, s:I, s:I, s:I}",
        "index", (json_int_t)index,
        "name", json_name(device->name),
        "type", device_type(device),
        "default", device->is_default,
        "platform", json_name(device->platform),
        "driver", json_name(device->driver),
        "compute_units", (json_int_t)device->compute_units,
        "clock_mhz", (json_int_t)device->clock_mhz,
        "memory", (json_int_t)device->memory,
        "max_allocation", (json_int_t)device->max_allocation);
    // clang-format on
}

static void print_device(size_t index, const photic_device_info *device) {
    printf("%zu  %s%s\n", index, device->name, device->is_default ? "  (default)" : "");
    printf("   %s, %s, driver %s\n", device_type(device), device->platform, device->driver);
    printf("   %" PRIu32 " compute units at %" PRIu32 " MHz, %s of memory, buffers up to %s\n",
           device->compute_units, device->clock_mhz, format_bytes(device->memory).text,
           format_bytes(device->max_allocation).text);
}

static photic_status list(const options *given, photic_device_info *devices, photic_error *error) {
    size_t count;
    RETURN_IF_FAILED(photic_devices(devices, MAX_LISTED_DEVICES, &count, error));
    count = count < MAX_LISTED_DEVICES ? count : MAX_LISTED_DEVICES;
    const char *advice = photic_device_advice(devices, count);
    if (advice && !given->quiet)
        print_message("%s", advice);
    if (given->json) {
        json_t *report = json_array();
        for (size_t i = 0; i < count; i++)
            report = json_push(report, describe_device(i, &devices[i]));
        return json_write(report, ROUNDED_DIGITS, "-", error);
    }
    for (size_t i = 0; i < count; i++)
        print_device(i, &devices[i]);
    printf("reference%s\n   plain C in double precision; needs no OpenCL\n",
           count ? "" : "  (default)");
    return PHOTIC_OK;
}

photic_status run_devices(invocation *call, photic_error *error) {
    photic_device_info *devices = calloc(MAX_LISTED_DEVICES, sizeof *devices);
    if (!devices)
        return OUT_OF_MEMORY(error);
    photic_status status = list(&call->options, devices, error);
    free(devices);
    return status;
}
