/* One view of the colours and of every pass, so that each writer is written once. */
#ifndef PHOTIC_IMAGE_RASTER_H
#define PHOTIC_IMAGE_RASTER_H

#include "base/error.h"
#include "base/threads.h"

#include <string.h>

#define HOST_IS_LITTLE_ENDIAN (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)

enum {
    /* Below this many pixels, waking other threads costs more than it saves. */
    PARALLEL_PIXELS = 1 << 18,
    PIXELS_PER_TURN = 1 << 14
};

static inline int threads_for_pixels(size_t count) {
    return threads_for_brief_work(count > PARALLEL_PIXELS);
}

typedef enum sample_type {
    SAMPLE_FLOAT,
    SAMPLE_DOUBLE,
    SAMPLE_INT32
} sample_type;

typedef struct raster {
    uint32_t width, height;
    sample_type type;
    uint32_t channels;
    uint32_t stride;      /* samples from one pixel to the next */
    const char *names[4]; /* of the channels in an EXR file */
    const void *samples;
} raster;

raster raster_of_color(const photic_picture *picture, bool with_alpha);
raster raster_of_pass(const photic_picture *picture, photic_pass pass);

static inline size_t sample_size(sample_type type) {
    return type == SAMPLE_DOUBLE ? sizeof(double) : sizeof(float);
}

/* `bytes` need not be aligned. */
static inline double sample_read(const void *bytes, sample_type type, bool swapped) {
    union {
        uint64_t wide;
        uint32_t narrow;
        double as_double;
        float as_float;
        int32_t as_int;
    } sample;
    if (type == SAMPLE_DOUBLE) {
        memcpy(&sample.wide, bytes, sizeof sample.wide);
        sample.wide = swapped ? __builtin_bswap64(sample.wide) : sample.wide;
        return sample.as_double;
    }
    memcpy(&sample.narrow, bytes, sizeof sample.narrow);
    sample.narrow = swapped ? __builtin_bswap32(sample.narrow) : sample.narrow;
    return type == SAMPLE_FLOAT ? (double)sample.as_float : (double)sample.as_int;
}

static inline const char *raster_address(const raster *raster, size_t pixel, size_t channel) {
    return (const char *)raster->samples +
           (pixel * raster->stride + channel) * sample_size(raster->type);
}

static inline double raster_sample(const raster *raster, size_t pixel, size_t channel) {
    return sample_read(raster_address(raster, pixel, channel), raster->type, false);
}

#endif
