/* WebP, through libwebp, which is loaded when first needed. */
#include "base/library.h"
#include "base/memory.h"
#include "image/decode.h"

#ifdef PHOTIC_WEBP_LIBRARY

#include <webp/decode.h>

photic_status webp_decode(const file_data *file, stored_image *image, photic_error *error) {
    struct {
        LIBRARY_FUNCTION(WebPGetInfo);
        LIBRARY_FUNCTION(WebPDecodeRGBAInto);
    } api;
    const library_symbol symbols[] = {LIBRARY_SYMBOL(&api, WebPGetInfo),
                                      LIBRARY_SYMBOL(&api, WebPDecodeRGBAInto)};
    TRY(library_load(PHOTIC_WEBP_LIBRARY, symbols, COUNT_OF(symbols), error));
    const uint8_t *bytes = (const uint8_t *)file->bytes;
    int width, height;
    if (!api.WebPGetInfo(bytes, file->size, &width, &height))
        return FAIL_INPUT(error, "cannot decode the picture: damaged WebP header");
    if (image->form == FORM_SIZE)
        return stored_image_begin(image, (image_layout){width, height, DEPTH_BYTES, 0}, error);
    TRY(image_check_size(width, height, error));
    size_t size = 4 * (size_t)width * (size_t)height;
    uint8_t *rgba = memory_allocate(size, 1);
    if (rgba && api.WebPDecodeRGBAInto(bytes, file->size, rgba, size, 4 * width))
        return stored_image_adopt(image, width, height, rgba, error);
    if (!rgba)
        return FAIL_MEMORY(error);
    free(rgba);
    return FAIL_INPUT(error, "cannot decode the picture: the WebP data is damaged or animated");
}

#else

photic_status webp_decode(const file_data *file, stored_image *image, photic_error *error) {
    (void)file, (void)image;
    return FAIL_INPUT(error, "WebP needs libwebp, which this photic was built without; install "
                             "libwebp-dev and build again");
}

#endif
