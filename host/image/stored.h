/* Where decoders put a picture. They give it line by line as the file has it, and it is turned
 * upright and into the form that was asked for on the way, so that it lies in memory only once. */
#ifndef PHOTIC_IMAGE_STORED_H
#define PHOTIC_IMAGE_STORED_H

#include "base/error.h"
#include "helper/image.h"
#include "image/tonemap.h"

enum {
    MAX_READ_SIDE = 65535,
    MAX_READ_PIXELS = 16384 * 16384
};

typedef enum stored_form {
    FORM_FLOATS,  /* RGBA: a file's floats, or its levels as shares of the highest */
    FORM_COLORS,  /* RGBA bytes with straight alpha; a file's floats become sRGB */
    FORM_NUMBERS, /* the same, but floats are only scaled */
    FORM_HEIGHTS, /* a float, the mean of R, G and B */
    FORM_SIZE     /* no pixels */
} stored_form;

/* Set the form and zero the rest. free() the pixels, after a failure too. */
typedef struct stored_image {
    stored_form form;
    bool spends_file; /* the decoder may discard what it has read */
    uint32_t width, height;
    sample_depth depth; /* the file's */
    void *pixels;
    ptrdiff_t origin, step, line_step; /* in pixels: where the file's lines lie */
    tone_record tone;                  /* from floats to bytes */
} stored_image;

/* The messages of these functions do not name the file. */
photic_status image_check_size(int64_t width, int64_t height, photic_error *error);
/* Checks the size and makes room. The decoder is done if that leaves the image without pixels. */
photic_status stored_image_begin(stored_image *image, image_layout layout, photic_error *error);
/* Gives `count` RGBA pixels of a line, from its pixel `first` on. Threads may do so at once. */
void stored_image_put(stored_image *image, size_t line, size_t first, size_t count,
                      const void *rgba);
/* In place of those two, for a whole picture of RGBA bytes, which this takes over. */
photic_status stored_image_adopt(stored_image *image, int64_t width, int64_t height, uint8_t *rgba,
                                 photic_error *error);

#endif
