/* Numbers rows of doubles, such as positions, so that equal rows get one number. */
#ifndef PHOTIC_BASE_WELDER_H
#define PHOTIC_BASE_WELDER_H

#include "base/hash.h"
#include "base/memory.h"

typedef struct welder {
    double *rows; /* each once, by their numbers */
    uint32_t count;
    uint32_t *slots; /* a hash table of the numbers plus 1 */
    size_t mask;
} welder;

/* For up to `most` rows of `width`. False when memory runs out. Release it then too. */
static inline bool welder_init(welder *welder, size_t most, size_t width) {
    *welder = (struct welder){.rows = memory_allocate(most + 1, width * sizeof(double)), .mask = 1};
    while (welder->mask < most * 5 / 4)
        welder->mask = 2 * welder->mask + 1;
    welder->slots = memory_allocate_zeroed(welder->mask + 1, sizeof *welder->slots);
    return welder->rows && welder->slots && most < UINT32_MAX;
}

static inline uint32_t welder_number(welder *welder, const double *row, size_t width) {
    double *key = welder->rows + width * welder->count;
    for (size_t i = 0; i < width; i++)
        key[i] = row[i] + 0; /* which makes the two zeros one */
    size_t size = width * sizeof *key, slot = hash_bytes(0, key, size) & welder->mask;
    for (; welder->slots[slot]; slot = (slot + 1) & welder->mask)
        if (memcmp((const void *)(welder->rows + width * (welder->slots[slot] - 1)), key, size) ==
            0)
            return welder->slots[slot] - 1;
    return (welder->slots[slot] = ++welder->count) - 1;
}

static inline void welder_release(welder *welder) {
    free(welder->rows);
    free(welder->slots);
}

#endif
