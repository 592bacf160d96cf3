/* Pictures in memory, and reading them. Row 0 is the top. */
#ifndef PHOTIC_IMAGE_IMAGE_H
#define PHOTIC_IMAGE_IMAGE_H

#include "base/error.h"

/* RGBA, one byte a channel, exactly as stored in the file. free() the pixels. */
typedef struct byte_image {
    uint32_t width, height;
    uint8_t *pixels;
} byte_image;

/* RGB in linear floats. free() the pixels. */
typedef struct float_image {
    uint32_t width, height;
    float *pixels;
} float_image;

/* Decodes a texture. `name` is for messages. Safe to call from several threads. */
photic_status byte_image_decode(const void *bytes, size_t size, const char *name, byte_image *image,
                                photic_error *error);

/* Reads a sky: HDR, EXR or PFM as stored, 8-bit formats from sRGB. Every value comes out finite
 * and not negative. */
photic_status float_image_read(const char *path, float_image *image, photic_error *error);

#define WITHOUT_EXR "this build cannot use EXR files: build it with OpenEXR 3.1 or later"

double srgb_to_linear(double value);
double linear_to_srgb(double value);

#endif
