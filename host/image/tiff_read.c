/* TIFF, through libtiff in the helper program: its codecs bring a C++ runtime. */
#include "base/memory.h"
#include "helper/helper.h"
#include "image/decode.h"

static photic_status converse(helper *helper, const file_data *file, stored_image *image,
                              photic_error *error) {
    TRY(helper_start(helper, SERVICE_TIFF, error));
    helper_allow(helper, file->size);
    TRY(helper_send(helper, file->bytes, file->size, error));
    image_layout layout;
    TRY(helper_receive(helper, &layout, sizeof layout, error));
    layout.depth = MIN(layout.depth, DEPTH_FLOATS);
    TRY(stored_image_begin(image, layout, error));
    if (!image->pixels)
        return PHOTIC_OK;
    helper_allow(helper, (size_t)image->width * image->height / PIXELS_PER_BYTE);
    TRY(helper_send(helper, NULL, 0, error));
    size_t length = (size_t)layout.line_length, size = length * rgba_size(layout.depth);
    void *line = memory_allocate(size, 1);
    photic_status status = line ? PHOTIC_OK : FAIL_MEMORY(error);
    for (size_t i = 0; status == PHOTIC_OK && i < (size_t)layout.line_count; i++)
        if ((status = helper_receive(helper, line, size, error)) == PHOTIC_OK)
            stored_image_put(image, i, 0, length, line);
    free(line);
    return status;
}

photic_status tiff_decode(const file_data *file, stored_image *image, photic_error *error) {
    helper helper = {0};
    photic_status status = converse(&helper, file, image, error);
    helper_stop(&helper);
    return status;
}
