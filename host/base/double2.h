/* Two doubles in one vector, for comparisons that compilers will not pair by themselves. */
#ifndef PHOTIC_BASE_DOUBLE2_H
#define PHOTIC_BASE_DOUBLE2_H

#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

typedef double double2 __attribute__((vector_size(16)));

static inline double2 double2_load(const double *values) {
    double2 v;
    memcpy(&v, values, sizeof v);
    return v;
}

static inline double2 double2_min(double2 a, double2 b) {
#ifdef __SSE2__
    return _mm_min_pd(a, b);
#else
    return (double2){a[0] < b[0] ? a[0] : b[0], a[1] < b[1] ? a[1] : b[1]};
#endif
}

static inline double2 double2_max(double2 a, double2 b) {
#ifdef __SSE2__
    return _mm_max_pd(a, b);
#else
    return (double2){a[0] > b[0] ? a[0] : b[0], a[1] > b[1] ? a[1] : b[1]};
#endif
}

#endif
