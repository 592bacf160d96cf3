/* The decoders behind image.h, one for each family of formats. */
#ifndef PHOTIC_IMAGE_DECODE_H
#define PHOTIC_IMAGE_DECODE_H

#include "base/file.h"
#include "base/memory.h"
#include "image/stored.h"

/* Its messages do not name the file. The file has no padding, since it may be part of another. */
typedef photic_status image_decoder(const file_data *file, stored_image *image,
                                    photic_error *error);

image_decoder png_decode, jpeg_decode, stb_decode, webp_decode, tiff_decode, exr_decode,
    radiance_decode, npy_decode, pfm_decode;

/* Gives back a block's memory before `end` in large steps. `spent` is how far that has come. */
static inline void discard_up_to(void *block, size_t end, size_t *spent) {
    if (end - *spent < 2 * HUGE_PAGE)
        return;
    memory_discard((char *)block + *spent, end - *spent);
    *spent = end;
}

#define ENDS_EARLY "cannot decode the picture: the file ends early"

#endif
