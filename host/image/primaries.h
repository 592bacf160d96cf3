/* Brings linear colours from other primaries to those of sRGB, in which photic works. */
#ifndef PHOTIC_IMAGE_PRIMARIES_H
#define PHOTIC_IMAGE_PRIMARIES_H

#include "base/vector.h"

#include <stddef.h>

/* CIE x and y of red, green, blue and white. */
typedef struct chromaticities {
    double xy[4][2];
} chromaticities;

/* How files say that their channels are X, Y and Z. */
#define XYZ_CHROMATICITIES ((chromaticities){{{1, 0}, {0, 1}, {0, 0}, {1.0 / 3, 1.0 / 3}}})

/* False if there is nothing to do: they are those of sRGB, or describe no colour space. */
bool primaries_to_srgb(const chromaticities *from, transform *matrix);
void primaries_convert(const transform *matrix, float *rgba, size_t count);

#endif
