/* Passes as pictures to look at. Where nothing was hit they are black. */
#include "base/memory.h"
#include "image/encode.h"
#include "image/image.h"

#include <math.h>

/* The least brightness of a depth or an id, which keeps it apart from a miss. */
static const double DIMMEST = 0.2;
/* 1/x, 1/x^2 and 1/x^3 where x^4 = x + 1. Such steps keep the colours of near ids far apart. */
static const double ID_STEPS[3] = {0.8191725133961645, 0.6710436067037893, 0.5497004779019703};

typedef struct value_range {
    double low[3], high[3];
} value_range;

static bool is_hit(const raster *values, size_t pixel) {
    if (values->type == SAMPLE_INT32)
        return raster_sample(values, pixel, 0) >= 0;
    if (values->channels == 1)
        return isfinite(raster_sample(values, pixel, 0));
    for (size_t c = 0; c < values->channels; c++)
        if (raster_sample(values, pixel, c) != 0)
            return true;
    return false;
}

static value_range range_of_hits(const raster *values) {
    value_range range = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (size_t pixel = 0; pixel < (size_t)values->width * values->height; pixel++) {
        if (!is_hit(values, pixel))
            continue;
        for (size_t c = 0; c < MIN(values->channels, 3); c++) {
            double value = raster_sample(values, pixel, c);
            range.low[c] = MIN(value, range.low[c]);
            range.high[c] = MAX(value, range.high[c]);
        }
    }
    return range;
}

static double share_of_range(const value_range *range, size_t channel, double value) {
    double span = range->high[channel] - range->low[channel];
    return span > 0 ? (value - range->low[channel]) / span : 0;
}

static double brightness(photic_pass pass, const value_range *range, size_t channel, double value) {
    switch (pass) {
    case PHOTIC_PASS_DEPTH:
    case PHOTIC_PASS_DISTANCE:
        return 1 - (1 - DIMMEST) * share_of_range(range, 0, value);
    case PHOTIC_PASS_POSITION:
        return share_of_range(range, channel, value);
    case PHOTIC_PASS_NORMAL:
        return (value + 1) / 2;
    case PHOTIC_PASS_ALBEDO:
        return linear_to_srgb(value);
    case PHOTIC_PASS_UV:
        return channel < 2 ? value - floor(value) : 0;
    case PHOTIC_PASS_FLOW: {
        double most =
            fmax(fmax(range->high[0], -range->low[0]), fmax(range->high[1], -range->low[1]));
        return channel < 2 ? (value / most + 1) / 2 : 0;
    }
    default:
        return DIMMEST + (1 - DIMMEST) * fmod((value + 1) * ID_STEPS[channel], 1);
    }
}

void pass_colorize(const raster *values, photic_pass pass, const byte_raster *out) {
    value_range range = range_of_hits(values);
    size_t count = (size_t)values->width * values->height;
#pragma omp parallel for schedule(dynamic, PIXELS_PER_TURN) num_threads(threads_for_pixels(count))
    for (size_t pixel = 0; pixel < count; pixel++) {
        bool hit = is_hit(values, pixel);
        for (size_t c = 0; c < 3; c++) {
            double value = raster_sample(values, pixel, MIN(c, values->channels - 1));
            double shade = hit ? brightness(pass, &range, c, value) : 0;
            out->levels[3 * pixel + c] = shade > 0 ? (uint8_t)lrint(MIN(shade, 1) * UINT8_MAX) : 0;
        }
    }
}
