#include "launch/point_order.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

enum {
    SIDE = 16,
    CELLS = SIDE * SIDE * SIDE,
    MEASURED_POINTS = 256
};

void points_sort(const float (*points)[3], uint32_t count, uint16_t *cells, float (*sorted)[3],
                 uint32_t *order) {
    /* The bits of a place along one axis, spread out for Morton's order. */
    static const uint16_t spread[SIDE] = {0,   1,   8,   9,   64,  65,  72,  73,
                                          512, 513, 520, 521, 576, 577, 584, 585};
    float low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (uint32_t i = 0; i < count; i += 1 + count / MEASURED_POINTS)
        for (int k = 0; k < 3; k++)
            low[k] = fminf(low[k], points[i][k]), high[k] = fmaxf(high[k], points[i][k]);
    float scale[3];
    for (int k = 0; k < 3; k++)
        scale[k] = high[k] > low[k] ? SIDE / (high[k] - low[k]) : 0;
    uint32_t starts[CELLS + 1] = {0};
    for (uint32_t i = 0; i < count; i++) {
        unsigned cell = 0;
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++) {
            float place = (points[i][k] - low[k]) * scale[k];
            place = place > 0 ? place : 0; /* also for a NaN */
            cell |= (unsigned)spread[(int)MIN(place, SIDE - 1.0F)] << k;
        }
        cells[i] = (uint16_t)cell;
        starts[cell + 1]++;
    }
    for (int cell = 1; cell < CELLS; cell++)
        starts[cell] += starts[cell - 1];
    for (uint32_t i = 0; i < count; i++) {
        uint32_t place = starts[cells[i]]++;
        memcpy(sorted[place], points[i], sizeof *points);
        order[place] = i;
    }
}
