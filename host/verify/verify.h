/* What the checks of photic_verify share. docs/verify.md gives the reasons for their thresholds. */
#ifndef PHOTIC_VERIFY_VERIFY_H
#define PHOTIC_VERIFY_VERIFY_H

#include "reference/reference.h"

/* Lengths may be off by this share of the scene's size and of themselves. */
#define LENGTH_TOLERANCE 1e-5

typedef struct verifier {
    photic_renderer *renderer;
    reference *reference;
    const photic_camera *camera;
    const photic_settings *settings; /* as the renderer gets them */
    stage stage;                     /* the same, for the reference */
    photic_progress progress;
    double done, share; /* of the whole: before the present check, and in it */
} verifier;

/* `done` is the share of the present check. Fails if the caller cancels. */
photic_status verifier_progress(const verifier *verifier, double done, photic_error *error);

/* The mean, with lamps and highlights counted as no brighter than it. */
double typical_brightness(const photic_picture *picture);

static inline const char *channel_name(int channel) {
    static const char *const names[4] = {"red", "green", "blue", "alpha"};
    return names[channel];
}

/* ---- Checks that go item by item ---- */

/* Whether the true answer and the first `trials` trials of rounding explain the device's answer.
 * If not, and `fault` is not NULL, says why. */
typedef bool item_judge(const verifier *verifier, const void *answers, size_t item, uint32_t trials,
                        photic_check *fault);

/* `flags`, unless NULL, marks the items that differ. */
photic_status verify_items(const verifier *verifier, item_judge *judge, const void *answers,
                           size_t count, bool *flags, photic_check *check, photic_error *error);

/* One of a pixel's numbers. A difference up to `slight` cannot be seen, even over an area. */
typedef struct pixel_value {
    const char *name;
    double device, truth, slight;
} pixel_value;

enum {
    MOST_PIXEL_VALUES = 3 * PHOTIC_PASS_COUNT
};

/* Gives their number. */
typedef int pixel_reader(const verifier *verifier, const void *answers, size_t pixel,
                         pixel_value *values);

/* verify_items for the pixels of the picture, among which rounding excuses no area. */
photic_status verify_picture_items(const verifier *verifier, item_judge *judge, pixel_reader *read,
                                   const void *answers, photic_check *check, photic_error *error);

/* The answers that a number has had in trials. */
typedef struct answer_range {
    double low, high;
} answer_range;

static inline void range_include(answer_range *range, double value) {
    range->low = fmin(range->low, value);
    range->high = fmax(range->high, value);
}

/* The trials seldom find the very ends of a range, so half its width is added to each. */
static inline bool range_holds(answer_range range, double value, double tolerance) {
    double margin = tolerance + (range.high - range.low) / 2;
    return value == range.low || (value >= range.low - margin && value <= range.high + margin);
}

photic_status verify_pixels(const verifier *verifier, const photic_picture *picture,
                            photic_check *check, photic_error *error);
photic_status verify_passes(const verifier *verifier, const photic_picture *picture,
                            photic_check *check, photic_error *error);
photic_status verify_queries(const verifier *verifier, photic_check *check, photic_error *error);
photic_status verify_points(const verifier *verifier, photic_check *check, photic_error *error);

/* A random point in or around the box. */
vec3 point_near(box3 box, uint64_t seed);

/* ---- The check of noisy pictures ---- */

enum {
    DIRECT_DEPTH = 2 /* a surface, and a lamp that lights it */
};

/* `direct` cuts paths short at that depth. */
photic_status verify_regions(const verifier *verifier, bool direct, photic_check *check,
                             photic_error *error);

#endif
