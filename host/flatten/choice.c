#include "flatten/choice.h"

#include "layout.h"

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
