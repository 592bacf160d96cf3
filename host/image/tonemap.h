/* Exposure and tone curves. kernels/develop.h has the formulas, which devices share. */
#ifndef PHOTIC_IMAGE_TONEMAP_H
#define PHOTIC_IMAGE_TONEMAP_H

#include "develop.h"
#include "image/encode.h"

void tonemap_prepare(const photic_settings *settings, tone_record *tone);

#endif
