/* What the benchmarks' programs share. */
#ifndef PHOTIC_BENCH_TIMING_H
#define PHOTIC_BENCH_TIMING_H

#include "base/clock.h"
#include "base/error.h"

extern photic_error failure;
/* Ends the program with the message in `failure`, unless all is well. */
void check(photic_status status);

/* It reorders the values. */
double median(double *values, size_t count);

/* The time, once the other side's idle threads have stopped spinning. */
double start_clock(void);

enum {
    MOST_REPEATS = 99
};

/* Seconds for photic and for its peer. Round 0 is the warm-up. */
typedef struct timings {
    double own[MOST_REPEATS + 1], peer[MOST_REPEATS + 1];
} timings;

/* Prints a line with the measure and both sides' millions a second, between tabs. */
void print_rates(const char *measure, const char *rays, double count, timings *times, int repeats);

#endif
