#include "flatten/choice.h"

#include "base/memory.h"

#include <math.h>

double choice_fill(uint32_t *table, const double *weights, uint32_t count) {
    double total = 0;
    for (uint32_t i = 0; i < count; i++)
        total += weights[i];
    table[0] = count;
    double before = 0;
    for (uint32_t i = 0; i < count; i++) {
        double share = total > 0 && isfinite(total) ? before / total : (double)i / count;
        table[i + 1] = (uint32_t)(share * CHOICE_TOTAL);
        before += weights[i];
    }
    table[count + 1] = CHOICE_TOTAL;
    return total;
}

double indexed_choice_fill(uint32_t *table, const double *weights, uint32_t count) {
    double total = choice_fill(table, weights, count);
    table[count + 2] = table[count + 3] = CHOICE_TOTAL;
    uint32_t *index = table + count + 4, span = 3 * choice_index_words(count) + 4;
    for (uint32_t level = 4; level < count; level *= 4)
        for (uint32_t i = 0; i < level; i++)
            *index++ = table[1 + MIN(i * (span / level), count)];
    return total;
}
