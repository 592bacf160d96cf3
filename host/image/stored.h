/* A picture as a decoder gives it. */
#ifndef PHOTIC_IMAGE_STORED_H
#define PHOTIC_IMAGE_STORED_H

#include "base/error.h"

enum {
    MAX_READ_SIDE = 65535,
    MAX_READ_PIXELS = 16384 * 16384
};

/* RGBA with the file's own values. free() the pixels. */
typedef struct stored_image {
    uint32_t width, height;
    float *pixels;
    bool is_linear; /* floats with premultiplied alpha, or else bytes / 255 with straight alpha */
} stored_image;

/* The messages of the functions below do not name the file. */
photic_status image_check_size(int64_t width, int64_t height, photic_error *error);
/* Checks the size and makes a linear image of opaque black. */
photic_status stored_image_create(int64_t width, int64_t height, stored_image *image,
                                  photic_error *error);

#endif
