/* Decimal numbers, rounded correctly and the same in every locale. */
#ifndef PHOTIC_LOAD_COMMON_NUMBER_H
#define PHOTIC_LOAD_COMMON_NUMBER_H

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static inline bool is_digit(char c) {
    return (unsigned char)(c - '0') < 10;
}

static inline char ascii_lower(char c) {
    return (char)(c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c);
}

static inline bool is_letter(char c) {
    return (unsigned char)(ascii_lower(c) - 'a') < 26;
}

/* Reads a number and returns its end, or NULL when there is none. It takes Fortran's D exponent,
 * and C libraries' many spellings of infinity and NaN, which all become NaN. With `decimal_comma`,
 * a comma before a digit serves as the point. */
const char *number_scan(const char *at, bool decimal_comma, double *value);

/* Appends a run of digits to `sum`, which wraps around, and returns the run's end. Taking eight
 * bytes at once (Lemire, 2021) saves a branch on each digit; it needs the file's padding. */
static inline const char *digits_scan(const char *at, uint64_t *sum) {
    static const uint32_t scales[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000};
    const uint64_t each_byte = 0x0101010101010101;
    for (;; at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, at, sizeof word);
        word = le64toh(word) ^ '0' * each_byte;
        uint64_t others = ((word + (0x80 - 10) * each_byte) | word) & 0x80 * each_byte;
        unsigned count = others ? (unsigned)__builtin_ctzll(others) / 8 : 8;
        word = word << (32 - 4 * count) << (32 - 4 * count);
        word = (word * (10 << 8 | 1) >> 8) & 0x00ff00ff00ff00ff;
        word = (word * (100 << 16 | 1) >> 16) & 0x0000ffff0000ffff;
        word = word * (UINT64_C(10000) << 32 | 1) >> 32;
        *sum = *sum * (others ? scales[count] : 100000000) + word;
        if (others)
            return at + count;
    }
}

/* Reads a whole number like number_scan. One of more than 18 digits becomes +-INT64_MAX. */
static inline const char *integer_scan(const char *at, int64_t *value) {
    bool negative = *at == '-';
    if (negative || *at == '+')
        at++;
    uint64_t magnitude = 0;
    const char *end = digits_scan(at, &magnitude);
    if (end - at > 18)
        magnitude = INT64_MAX;
    *value = negative ? -(int64_t)magnitude : (int64_t)magnitude;
    return end > at ? end : NULL;
}

#endif
