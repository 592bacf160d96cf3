/* Decimal numbers, rounded correctly and the same in every locale. */
#ifndef PHOTIC_LOAD_NUMBER_H
#define PHOTIC_LOAD_NUMBER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline bool is_digit(char c) {
    return (unsigned char)(c - '0') < 10;
}

/* Reads a number and returns its end, or NULL when there is none. It takes Fortran's D exponent,
 * and C libraries' many spellings of infinity and NaN, which all become NaN. With `decimal_comma`,
 * a comma before a digit serves as the point. */
const char *number_scan(const char *at, bool decimal_comma, double *value);

/* The same for a whole number. One of more than 18 digits becomes +-INT64_MAX. */
static inline const char *integer_scan(const char *at, int64_t *value) {
    bool negative = *at == '-';
    at += negative || *at == '+';
    const char *first = at;
    uint64_t magnitude = 0;
    for (; is_digit(*at); at++)
        magnitude = magnitude * 10 + (uint64_t)(*at - '0');
    if (at - first > 18)
        magnitude = INT64_MAX;
    *value = negative ? -(int64_t)magnitude : (int64_t)magnitude;
    return at > first ? at : NULL;
}

#endif
