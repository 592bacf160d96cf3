#include "image/stored.h"

#include "base/memory.h"

#include <inttypes.h>

photic_status image_check_size(int64_t width, int64_t height, photic_error *error) {
    if (width < 1 || height < 1)
        return FAIL_INPUT(error, "the picture is empty");
    if (width > MAX_READ_SIDE || height > MAX_READ_SIDE || width * height > MAX_READ_PIXELS)
        return FAIL_INPUT(error,
                          "a picture of %" PRId64 "x%" PRId64 " is too large to read: the limits "
                          "are %d a side and %d pixels",
                          width, height, MAX_READ_SIDE, MAX_READ_PIXELS);
    return PHOTIC_OK;
}

photic_status stored_image_create(int64_t width, int64_t height, stored_image *image,
                                  photic_error *error) {
    TRY(image_check_size(width, height, error));
    size_t count = (size_t)(width * height);
    float *pixels = memory_allocate_zeroed(count, 4 * sizeof(float));
    if (!pixels)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < count; i++)
        pixels[4 * i + 3] = 1;
    *image = (stored_image){(uint32_t)width, (uint32_t)height, pixels, true};
    return PHOTIC_OK;
}
