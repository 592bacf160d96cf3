/* The decoders behind image.h, one for each family of formats. */
#ifndef PHOTIC_IMAGE_DECODE_H
#define PHOTIC_IMAGE_DECODE_H

#include "base/file.h"
#include "image/image.h"
#include "image/stored.h"

/* Their messages do not name the file. The caller frees the pixels after a failure too. */
photic_status stb_decode(const file_data *file, stored_image *image, photic_error *error);
photic_status exr_decode(const file_data *file, stored_image *image, photic_error *error);
photic_status npy_decode(const file_data *file, stored_image *image, photic_error *error);
photic_status pfm_decode(const file_data *file, stored_image *image, photic_error *error);

#endif
