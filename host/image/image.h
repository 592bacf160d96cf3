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

#define JPEG_SIGNATURE "\xFF\xD8"

/* Decodes a texture. `name` is for messages. A file of floats becomes sRGB if `is_color`, and is
 * otherwise only scaled. Safe to call from several threads. */
photic_status byte_image_decode(const void *bytes, size_t size, const char *name, bool is_color,
                                byte_image *image, photic_error *error);
/* The same from a file, whose memory is given back on the way. */
photic_status byte_image_read(const char *path, const char *name, bool is_color, byte_image *image,
                              photic_error *error);
/* The size that it would give, from the file's header alone. */
photic_status byte_image_measure(const void *bytes, size_t size, const char *name, uint32_t *width,
                                 uint32_t *height, photic_error *error);

/* The brightness of each pixel, to be freed, for a file of the given size. NULL if the file has
 * only 8 bits, which a byte_image holds as well. */
photic_status fine_heights_read(const char *path, float **heights, uint32_t width, uint32_t height,
                                photic_error *error);

/* Reads a sky: floats as stored, levels from sRGB. Every value comes out finite
 * and not negative. */
photic_status float_image_read(const char *path, float_image *image, photic_error *error);

#define WITHOUT_EXR "this build cannot use EXR files: build it with OpenEXR 3.1 or later"

double srgb_to_linear(double value);
double linear_to_srgb(double value);

#endif
