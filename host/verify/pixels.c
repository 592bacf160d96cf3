/* Compares a picture without noise, pixel by pixel. */
#include "verify/verify.h"

#include <stdio.h>

/* A channel may be off by this share of itself, and by this share of a typical pixel. */
static const double RELATIVE_TOLERANCE = 0.002, DARK_TOLERANCE = 0.0005;

/* Of the brighter of those two: about one level in an 8-bit picture. */
static const double SLIGHT = 0.01;

typedef struct pixel_answers {
    const photic_picture *picture;
    double typical;
} pixel_answers;

double typical_brightness(const photic_picture *picture) {
    size_t count = (size_t)picture->width * picture->height;
    double mean = INFINITY;
    for (int round = 0; round < 2; round++) {
        double sum = 0;
        for (size_t pixel = 0; pixel < count; pixel++)
            sum += fmin(vec3_largest(vec3_from_floats(picture->color + 4 * pixel)), mean);
        mean = sum / (double)count;
    }
    return mean;
}

/* Each sample may have been rounded in its own way, so the ends of their ranges add up. */
static void pixel_ranges(const verifier *verifier, uint32_t x, uint32_t y, uint32_t trials,
                         double truth[4], answer_range ranges[4]) {
    uint32_t samples = verifier->stage.settings.samples;
    for (uint32_t sample = 0; sample < samples; sample++) {
        answer_range own[4];
        for (uint32_t trial = 0; trial <= trials; trial++) {
            double color[4];
            reference_sample(verifier->reference, &verifier->stage, x, y, sample, trial, color);
            for (int c = 0; c < 4; c++) {
                if (trial == 0) {
                    own[c] = (answer_range){color[c], color[c]};
                    truth[c] += color[c] / samples;
                }
                range_include(&own[c], color[c]);
            }
        }
        for (int c = 0; c < 4; c++) {
            ranges[c].low += own[c].low / samples;
            ranges[c].high += own[c].high / samples;
        }
    }
}

static bool judge_pixel(const verifier *verifier, const void *given, size_t pixel, uint32_t trials,
                        photic_check *fault) {
    const pixel_answers *answers = given;
    const float *color = answers->picture->color + 4 * pixel;
    uint32_t x = pixel % answers->picture->width, y = (uint32_t)(pixel / answers->picture->width);
    double truth[4] = {0};
    answer_range ranges[4] = {0};
    pixel_ranges(verifier, x, y, trials, truth, ranges);
    for (int c = 0; c < 4; c++) {
        double tolerance =
            RELATIVE_TOLERANCE * truth[c] + DARK_TOLERANCE * (c < 3 ? answers->typical : 1);
        if (range_holds(ranges[c], color[c], tolerance))
            continue;
        if (fault)
            snprintf(fault->fault, sizeof fault->fault, "pixel (%u, %u) has %s %.6g, not %.6g", x,
                     y, channel_name(c), color[c], truth[c]);
        return false;
    }
    return true;
}

static int read_pixel(const verifier *verifier, const void *given, size_t pixel,
                      pixel_value *values) {
    const pixel_answers *answers = given;
    const photic_picture *picture = answers->picture;
    double truth[4] = {0};
    answer_range ranges[4] = {0};
    pixel_ranges(verifier, pixel % picture->width, (uint32_t)(pixel / picture->width), 0, truth,
                 ranges);
    for (int c = 0; c < 4; c++)
        values[c] = (pixel_value){channel_name(c), picture->color[4 * pixel + c], truth[c],
                                  SLIGHT * fmax(truth[c], c < 3 ? answers->typical : 1)};
    return 4;
}

photic_status verify_pixels(const verifier *verifier, const photic_picture *picture,
                            photic_check *check, photic_error *error) {
    pixel_answers answers = {picture, typical_brightness(picture)};
    return verify_picture_items(verifier, judge_pixel, read_pixel, &answers, check, error);
}
