#include "load/common/crowd.h"

#include "base/hash.h"
#include "base/memory.h"

#include <stdlib.h>

enum {
    SAMPLE = 64
};

/* The more points there are out there, the farther they must be to count as strays. */
static const struct {
    int inner;       /* so many of the sample are no strays */
    double distance; /* of a stray, over that of the farthest of those */
} LIMITS[] = {{SAMPLE * 7 / 8, 16}, {SAMPLE * 2 / 3, 120}};

/* The jitter avoids the period of scan lines. */
vec3 crowd_sample(const double *positions, size_t count, uint64_t index, uint64_t wanted) {
    uint64_t jitter = hash_mix(index + 1) % count;
    return vec3_from(positions + 3 * ((index * count + jitter) / wanted));
}

static double ranked(double values[SAMPLE], int rank) {
    qsort(values, SAMPLE, sizeof *values, compare_doubles);
    return values[rank];
}

crowd crowd_find(const double *positions, size_t count) {
    vec3 points[SAMPLE];
    double values[SAMPLE], middle[3];
    for (uint64_t i = 0; i < SAMPLE; i++)
        points[i] = crowd_sample(positions, count, i, SAMPLE);
    for (int axis = 0; axis < 3; axis++) {
        for (int i = 0; i < SAMPLE; i++)
            values[i] = vec3_at(points[i], axis);
        middle[axis] = ranked(values, SAMPLE / 2);
    }
    for (int i = 0; i < SAMPLE; i++)
        values[i] = vec3_length(vec3_sub(points[i], vec3_from(middle)));
    crowd found = {vec3_from(middle), INFINITY};
    for (size_t i = 0; i < COUNT_OF(LIMITS); i++) {
        double inner = ranked(values, LIMITS[i].inner - 1);
        if (inner > 0)
            found.reach = fmin(found.reach, LIMITS[i].distance * inner);
    }
    return found;
}
