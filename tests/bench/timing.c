#include "timing.h"

#include "base/memory.h"
#include "base/vector.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

enum {
    SETTLE_MICROSECONDS = 15000
};

photic_error failure;

void check(photic_status status) {
    if (status == PHOTIC_OK)
        return;
    fprintf(stderr, "%s: %s\n", program_invocation_short_name, failure.message);
    exit(EXIT_FAILURE);
}

double median(double *values, size_t count) {
    qsort(values, count, sizeof *values, compare_doubles);
    return values[count / 2];
}

double start_clock(void) {
    usleep(SETTLE_MICROSECONDS);
    return clock_seconds();
}

void print_rates(const char *measure, const char *rays, double count, timings *times, int repeats) {
    printf("%s %s\t%.2f\t%.2f\n", measure, rays,
           1e-6 * count / median(times->own + 1, (size_t)repeats),
           1e-6 * count / median(times->peer + 1, (size_t)repeats));
}
