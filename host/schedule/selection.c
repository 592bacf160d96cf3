#include "schedule/selection.h"

#include <string.h>

enum {
    MOST_DEVICES = 64,
    MOST_INDEX_DIGITS = 6
};

typedef struct device_list {
    photic_device_info items[MOST_DEVICES];
    size_t count;
} device_list;

static bool is(const char *selection, const char *word) {
    return strcmp(selection, word) == 0;
}

static bool is_index_list(const char *text) {
    for (;; text++) {
        size_t digits = strspn(text, "0123456789");
        if (digits == 0 || digits > MOST_INDEX_DIGITS)
            return false;
        text += digits;
        if (*text != ',')
            return *text == '\0';
    }
}

photic_status selection_check(const char *selection, photic_error *error) {
    if (is(selection, "auto") || is(selection, "gpu") || is(selection, "cpu") ||
        is(selection, "reference") || is(selection, "all") || is_index_list(selection))
        return PHOTIC_OK;
    return FAIL_INPUT(error,
                      "the device must be auto, gpu, cpu, reference, all, or numbers such as 0,1; "
                      "not \"%s\"",
                      selection);
}

static photic_status add_reference(worker_list *workers, photic_error *error) {
    worker reference = {.kind = WORKER_REFERENCE, .info = {.name = "reference"}};
    return ARRAY_PUSH(*workers, reference) ? PHOTIC_OK : FAIL_MEMORY(error);
}

static photic_status add_device(const device_list *devices, size_t index, worker_list *workers,
                                photic_error *error) {
    worker device = {.kind = WORKER_DEVICE, .info = devices->items[index], .device_index = index};
    return ARRAY_PUSH(*workers, device) ? PHOTIC_OK : FAIL_MEMORY(error);
}

static photic_status add_listed(const char *list, const device_list *devices, worker_list *workers,
                                photic_error *error) {
    for (char *end;; list = end + 1) {
        size_t index = strtoul(list, &end, 10);
        if (index >= devices->count)
            return FAIL(error, PHOTIC_ERROR_DEVICE,
                        "there is no OpenCL device %zu: the last is number %zu", index,
                        devices->count - 1);
        for (size_t i = 0; i < workers->count; i++)
            if (workers->items[i].device_index == index)
                return FAIL_INPUT(error, "device %zu is listed twice", index);
        TRY(add_device(devices, index, workers, error));
        if (*end == '\0')
            return PHOTIC_OK;
    }
}

/* Adds the best device that a word means, then the others of its kind, or with "all" of any. */
static photic_status add_named(const char *word, const device_list *devices, worker_list *workers,
                               photic_error *error) {
    const photic_device_info *best = NULL;
    for (size_t i = 0; i < devices->count; i++) {
        const photic_device_info *device = &devices->items[i];
        bool fits = is(word, "gpu") ? device->is_gpu : !is(word, "cpu") || device->is_cpu;
        if (fits && (!best || device_is_better(device, best)))
            best = device;
    }
    if (!best) {
        const char *advice =
            is(word, "gpu") ? photic_device_advice(devices->items, devices->count) : NULL;
        return FAIL(error, PHOTIC_ERROR_DEVICE, "there is no OpenCL %s device%s%s",
                    is(word, "gpu") ? "GPU" : "CPU", advice ? ": " : "", advice ? advice : "");
    }
    TRY(add_device(devices, (size_t)(best - devices->items), workers, error));
    for (size_t i = 0; i < devices->count; i++) {
        const photic_device_info *device = &devices->items[i];
        bool is_alike = device->is_gpu == best->is_gpu && device->is_cpu == best->is_cpu &&
                        device->shares_memory == best->shares_memory;
        if (device != best && (is_alike || is(word, "all")))
            TRY(add_device(devices, i, workers, error));
    }
    return PHOTIC_OK;
}

static photic_status choose_from(const device_list *devices, const photic_renderer_options *options,
                                 worker_list *workers, photic_error *error) {
    const char *selection = options->device;
    const char *advice = photic_device_advice(devices->items, devices->count);
    if (devices->count == 0 && !is(selection, "auto"))
        return FAIL(error, PHOTIC_ERROR_DEVICE, "there is no OpenCL device: %s", advice);
    if (devices->count == 0) {
        notify(&options->notices, "no OpenCL device, so the slow reference renders: %s", advice);
        return add_reference(workers, error);
    }
    bool is_list = is_index_list(selection);
    TRY(is_list ? add_listed(selection, devices, workers, error)
                : add_named(selection, devices, workers, error));
    if (options->local_rank > 0)
        workers->items[0] = workers->items[(options->local_rank - 1) % workers->count];
    if (options->local_rank > 0 || !(is_list || is(selection, "all")))
        workers->count = 1;
    if (advice && (is(selection, "auto") || is(selection, "all")))
        notify(&options->notices, "%s", advice);
    return PHOTIC_OK;
}

photic_status select_workers(const photic_renderer_options *options, worker_list *workers,
                             photic_error *error) {
    if (is(options->device, "reference"))
        return add_reference(workers, error);
    device_list devices;
    TRY(photic_devices(devices.items, MOST_DEVICES, &devices.count, error));
    devices.count = MIN(devices.count, MOST_DEVICES);
    return choose_from(&devices, options, workers, error);
}
