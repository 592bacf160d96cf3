/* cmocka, and the assertions and scratch files that all C tests use. */
#ifndef PHOTIC_TESTS_TESTING_H
#define PHOTIC_TESTS_TESTING_H

#include "base/hash.h"
#include "photic.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

/* The error that tests pass to the library. */
extern photic_error test_error;

#define assert_ok(call) check_status(call, PHOTIC_OK, "", __FILE__, __LINE__)
/* The call fails with `status`, and `text` is in its message. */
#define assert_fails(call, status, text) check_status(call, status, text, __FILE__, __LINE__)
#define assert_near(actual, expected, tolerance)                                                   \
    check_near(actual, expected, tolerance, __FILE__, __LINE__)

void check_status(photic_status actual, photic_status expected, const char *text, const char *file,
                  int line);
void check_near(double actual, double expected, double tolerance, const char *file, int line);

/* A path in a folder that is removed at exit. It stays valid for the next 15 calls. */
const char *scratch_path(const char *name);
const char *scratch_write(const char *name, const void *bytes, size_t size);
const char *scratch_text(const char *name, const char *text);

/* Uniform in [0, 1). */
static inline double test_random(uint64_t *state) {
    *state += 0x9e3779b97f4a7c15U;
    return (double)(hash_mix(*state) >> 11) * 0x1p-53;
}

#endif
