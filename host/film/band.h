/* Whole rows of a picture, held in planes: the two kinds of sums, then the passes. */
#ifndef PHOTIC_FILM_BAND_H
#define PHOTIC_FILM_BAND_H

#include "film/unit.h"

enum {
    PLANE_COLOR,
    PLANE_GUIDES,
    PLANE_FIRST_PASS,
    PLANE_COUNT = PLANE_FIRST_PASS + PHOTIC_PASS_COUNT
};

/* Sets of planes. */
enum {
    PLANES_COLOR = 1 << PLANE_COLOR,
    PLANES_GUIDES = 1 << PLANE_GUIDES,
    PLANES_SUMS = PLANES_COLOR | PLANES_GUIDES,
    PLANES_ALL = (1 << PLANE_COUNT) - 1,
    PLANES_PASSES = PLANES_ALL & ~PLANES_SUMS
};

typedef struct band {
    uint32_t width, first_row, row_count;
    void *planes[PLANE_COUNT]; /* NULL where it has none */
} band;

uint32_t band_planes(const band *band);
size_t band_plane_bytes(const band *band, int plane);
/* The bytes that a set of planes takes at the band's size, present or not. */
size_t band_bytes(const band *band, uint32_t planes);

/* Gives the band uninitialised planes of its own, in place of those that it points to. */
photic_status band_allocate(band *band, uint32_t planes, photic_error *error);
void band_release(band *band);

/* Some of a band's planes and rows, in the same memory. Rows count from the picture's top. */
band band_part(const band *whole, uint32_t first_row, uint32_t row_count, uint32_t planes);
/* Copies those of `planes` that the source has, between bands of the same rows. */
void band_copy(const band *target, const band *source, uint32_t planes);

#endif
