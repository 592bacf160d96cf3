/* The messages of the services that decode pictures. */
#ifndef PHOTIC_HELPER_IMAGE_H
#define PHOTIC_HELPER_IMAGE_H

#include <stddef.h>
#include <stdint.h>

typedef enum sample_depth {
    DEPTH_BYTES, /* levels, with straight alpha */
    DEPTH_WORDS, /* likewise, in 16 bits */
    DEPTH_FLOATS /* linear, with premultiplied alpha */
} sample_depth;

static inline size_t rgba_size(sample_depth depth) {
    return (size_t)4 << depth;
}

/* How a file's lines run, when not from the left and from the top. */
enum {
    ORDER_FROM_RIGHT = 1 << 0,
    ORDER_FROM_BOTTOM = 1 << 1,
    ORDER_COLUMNS = 1 << 2
};

/* SERVICE_TIFF gets a file and answers with this. After an empty message it sends each line as RGBA
 * of that depth. */
typedef struct image_layout {
    int64_t line_length, line_count;
    sample_depth depth;
    uint32_t order;
} image_layout;

enum {
    EXR_NAME_BYTES = 256,
    /* For the helper's limits, this many decoded pixels count as a byte of a file. */
    PIXELS_PER_BYTE = 2
};

/* SERVICE_EXR gets this and then a file. It sends each row of the part's data window as RGBA
 * floats. A channel without a name is 0, or for alpha 1. */
typedef struct exr_request {
    int32_t part;
    char channels[4][EXR_NAME_BYTES];
} exr_request;

#endif
