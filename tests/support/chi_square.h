/* Whether counts over a square of bins fit what was expected of them. */
#ifndef PHOTIC_TESTS_CHI_SQUARE_H
#define PHOTIC_TESTS_CHI_SQUARE_H

#include "support/testing.h"

enum {
    BIN_SIDE = 24,
    BINS = BIN_SIDE * BIN_SIDE,
    LEAST_EXPECTED = 10 /* in a bin; those with less are pooled */
};

/* In standard deviations. A sound sampler is beyond it for about one seed in 300,000. */
#define SURPRISE_LIMIT 4.5

typedef struct histogram {
    double observed[BINS], expected[BINS];
} histogram;

/* Pearson's chi-square, as a standard normal number (Wilson and Hilferty, 1931). */
static inline double surprise(const histogram *h) {
    double sum = 0, freedom = 0, pooled_difference = 0, pooled = 0;
    for (int i = 0; i < BINS; i++) {
        double difference = h->observed[i] - h->expected[i];
        if (h->expected[i] < LEAST_EXPECTED)
            pooled_difference += difference, pooled += h->expected[i];
        else
            sum += difference * difference / h->expected[i], freedom++;
    }
    assert_true(freedom >= 10);
    sum += pooled_difference * pooled_difference / fmax(pooled, LEAST_EXPECTED);
    double variance = 2 / (9 * freedom);
    return (cbrt(sum / freedom) - 1 + variance) / sqrt(variance);
}

/* Both run from 0 to 1. */
static inline int bin_at(double down, double around) {
    return (int)fmin(down * BIN_SIDE, BIN_SIDE - 1) * BIN_SIDE +
           (int)fmin(around * BIN_SIDE, BIN_SIDE - 1);
}

#endif
