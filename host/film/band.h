/* Whole rows of a picture, held in planes. */
#ifndef PHOTIC_FILM_BAND_H
#define PHOTIC_FILM_BAND_H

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

enum {
    PLANE_COLOR,  /* sums or means: RGB premultiplied, and alpha */
    PLANE_GUIDES, /* the same of albedo and normal, for the denoiser */
    PLANE_BYTES,  /* the colour, tone-mapped */
    PLANE_FIRST_PASS,
    PLANE_COUNT = PLANE_FIRST_PASS + PHOTIC_PASS_COUNT
};

/* Sets of planes. */
enum {
    PLANES_COLOR = 1 << PLANE_COLOR,
    PLANES_GUIDES = 1 << PLANE_GUIDES,
    PLANES_BYTES = 1 << PLANE_BYTES,
    PLANES_SUMS = PLANES_COLOR | PLANES_GUIDES,
    PLANES_ALL = (1 << PLANE_COUNT) - 1,
    PLANES_PASSES = PLANES_ALL & ~(PLANES_SUMS | PLANES_BYTES)
};

typedef struct band {
    uint32_t width, first_row, row_count;
    void *planes[PLANE_COUNT]; /* NULL where it has none */
    uint32_t borrowed;         /* the planes that are a caller's, and are never freed */
} band;

static inline size_t pass_pixel_bytes(photic_pass pass) {
    static const size_t bytes[PHOTIC_PASS_COUNT] = {4, 4, 24, 12, 12, 8, 4, 4, 4, 8};
    return bytes[pass];
}

size_t plane_pixel_bytes(int plane);

static inline size_t band_pixels(const band *band) {
    return (size_t)band->width * band->row_count;
}

uint32_t band_planes(const band *band);
size_t band_plane_bytes(const band *band, int plane);
/* The bytes that a set of planes takes at the band's size, present or not. */
size_t band_bytes(const band *band, uint32_t planes);

/* Gives the band uninitialised planes of its own, in place of any that it has not borrowed. */
photic_status band_allocate(band *band, uint32_t planes, photic_error *error);
void band_release(band *band, uint32_t planes);

/* Some of a band's planes and rows, in the same memory. Rows count from the picture's top. */
band band_part(const band *whole, uint32_t first_row, uint32_t row_count, uint32_t planes);
/* Copies those of `planes` that the source has, between bands of the same rows. */
void band_copy(const band *target, const band *source, uint32_t planes);
void band_clear(const band *band, uint32_t planes);

#endif
