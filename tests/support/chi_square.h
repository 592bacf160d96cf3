/* What the tests of samplers share: whether counts over a square of bins fit what was expected. */
#ifndef PHOTIC_TESTS_CHI_SQUARE_H
#define PHOTIC_TESTS_CHI_SQUARE_H

#include "base/vector.h"
#include "support/testing.h"

#include <string.h>

enum {
    BIN_SIDE = 24,
    BINS = BIN_SIDE * BIN_SIDE,
    LEAST_EXPECTED = 10, /* in a bin; those with less are pooled */
    DRAWS = 1 << 15,
    /* Densities are integrated on a grid from pole to pole and around. More draws would need a
     * finer one, for the cusps of total internal reflection and the emitters' outlines. */
    GRID_SIDE = 16 * BIN_SIDE,
    GRID_POINTS = GRID_SIDE * GRID_SIDE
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

static inline int bin_of_direction(vec3 d) {
    return bin_at(acos(fmax(fmin(d.y, 1), -1)) / M_PI, fmax(0.5 + atan2(d.z, d.x) / (2 * M_PI), 0));
}

typedef struct grid_cell {
    vec3 direction;
    double area;
    int bin;
} grid_cell;

static inline const grid_cell *grid_cells(void) {
    static grid_cell cells[GRID_POINTS];
    for (int i = 0; cells[GRID_POINTS - 1].area == 0; i++) {
        int row = i / GRID_SIDE, column = i % GRID_SIDE;
        double step = M_PI / GRID_SIDE;
        double down = step * (row + 0.5), around = 2 * step * (column + 0.5) - M_PI;
        /* The Euler-Maclaurin end term, without which a lobe at a pole counts for too much. */
        bool is_polar = row == 0 || row == GRID_SIDE - 1;
        cells[i] = (grid_cell){{sin(down) * cos(around), cos(down), sin(down) * sin(around)},
                               2 * step * step * sin(down) * (is_polar ? 11.0 / 12 : 1),
                               bin_at((row + 0.5) / GRID_SIDE, (column + 0.5) / GRID_SIDE)};
    }
    return cells;
}

/* Noise with a sun and a black row. */
static inline void add_uneven_sky(photic_scene *scene) {
    float texels[8][16][4];
    uint64_t seed = 2;
    for (int i = 0; i < 8 * 16 * 4; i++)
        texels[i / 64][i / 4 % 16][i % 4] = i % 4 == 3 ? 1 : (float)test_random(&seed);
    texels[2][15][0] = texels[2][15][1] = 30;
    memset(texels[6], 0, sizeof texels[6]);
    photic_picture picture = {.width = 16, .height = 8, .color = texels[0][0]};
    const char *path = scratch_path("sky.pfm");
    assert_ok(photic_picture_save(&picture, NULL, path, &test_error));
    assert_ok(photic_scene_set_environment(scene, path, 1.5, 30, &test_error));
}

#endif
