/* The work that a device or the reference is given. */
#ifndef PHOTIC_FILM_UNIT_H
#define PHOTIC_FILM_UNIT_H

#include "studio/stage.h"

/* Bands start at multiples of this row, so that neighbouring rays always travel in the same
 * groups however the picture is cut. */
enum {
    BAND_ALIGNMENT = 8
};

enum {
    COLOR_CHANNELS = 4,
    GUIDE_CHANNELS = 6
};

/* A band of whole rows and a range of samples. The pointers are to the band's first row. A
 * renderer adds each pixel's samples to its sums one by one, in order. When first_sample is 0 it
 * starts from zero and does not read the sums. After a failure their content is undefined. */
typedef struct work_unit {
    uint32_t first_row, row_count;
    uint32_t first_sample, sample_count; /* no samples: passes only */
    float *color;                        /* 4 a pixel: RGB premultiplied, and alpha */
    float *guides;                       /* 6 a pixel: albedo and normal, or NULL */
    void *passes[PHOTIC_PASS_COUNT];     /* each is filled unless NULL */
} work_unit;

static inline size_t pass_pixel_bytes(photic_pass pass) {
    static const size_t bytes[PHOTIC_PASS_COUNT] = {4, 4, 24, 12, 12, 8, 4, 4};
    return bytes[pass];
}

/* One of the two inputs is set, and one of the two outputs. */
typedef struct ray_batch {
    size_t count;
    const photic_ray *rays;
    const photic_ray64 *rays64;
    photic_hit *hits; /* nearest hits */
    uint8_t *blocked; /* 1 for any hit, else 0 */
} ray_batch;

#endif
