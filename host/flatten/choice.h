/* The choice tables of layout.h. */
#ifndef PHOTIC_FLATTEN_CHOICE_H
#define PHOTIC_FLATTEN_CHOICE_H

#include "layout.h"

#include <stddef.h>
#include <stdint.h>

static inline size_t choice_words(size_t count) {
    return count + 2;
}

static inline float choice_chance(const uint32_t *table, uint32_t index) {
    return (float)(table[index + 2] - table[index + 1]) / CHOICE_TOTAL;
}

/* Fills a table whose chances follow `weights`, or are even if those are all 0. Gives their sum.
 * An entry may round to no chance at all, and then BSDF sampling alone finds its light. */
double choice_fill(uint32_t *table, const double *weights, uint32_t count);
double indexed_choice_fill(uint32_t *table, const double *weights, uint32_t count);

#endif
