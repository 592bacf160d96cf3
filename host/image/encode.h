/* The steps from a picture to a file's bytes. Encoders leave write errors on the stream. */
#ifndef PHOTIC_IMAGE_ENCODE_H
#define PHOTIC_IMAGE_ENCODE_H

#include "image/raster.h"

#include <stdio.h>

typedef enum image_format {
    FORMAT_PNG,
    FORMAT_JPEG,
    FORMAT_BMP,
    FORMAT_TGA,
    FORMAT_HDR,
    FORMAT_PFM,
    FORMAT_EXR,
    FORMAT_NPY
} image_format;

/* RGB, or RGBA with straight alpha. */
typedef struct byte_raster {
    uint32_t width, height, channels;
    uint8_t *levels;
} byte_raster;

/* `color` is 4 floats a pixel, premultiplied. NULL settings are sRGB at no exposure. */
void tonemap(const float *color, const photic_settings *settings, const byte_raster *out);
/* The same for a picture's colours, or without those, a copy of its bytes. */
void picture_levels(const photic_picture *picture, const photic_settings *settings,
                    const byte_raster *out);
photic_status tonemap_check(const photic_settings *settings, photic_error *error);
/* Turns a pass into 3 channels that the eye can read. */
void pass_colorize(const raster *values, photic_pass pass, const byte_raster *out);

photic_status stb_encode_bytes(const byte_raster *bytes, image_format format, FILE *stream,
                               photic_error *error);
photic_status stb_encode_hdr(const raster *color, FILE *stream, photic_error *error);
photic_status pfm_encode(const raster *values, FILE *stream, photic_error *error);
photic_status npy_encode(const raster *values, FILE *stream, photic_error *error);
/* The passes of `layered`, unless that is NULL, become further layers. */
photic_status exr_encode(const raster *values, const photic_picture *layered, FILE *stream,
                         photic_error *error);

#endif
