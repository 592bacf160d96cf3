/* When the digits and the power of ten are both exact, one multiplication or division rounds
 * correctly (Clinger, 1990). Nearly every number in a model file is of that kind. */
#include "load/common/number.h"

#include "base/memory.h"
#include "load/common/text.h"

#include <float.h>
#include <math.h>

enum {
    WORD_DIGITS = 19,      /* fit 64 bits */
    DOUBLE_POWER = 22,     /* the largest power of ten that a double holds exactly */
    EXTENDED_POWER = 27,   /* and a 64-bit mantissa */
    DECIDING_DIGITS = 770, /* after these, only whether any digit is not 0 affects a double */
    EXPONENT_LIMIT = 1 << 30
};

static const double powers_of_ten[DOUBLE_POWER + 1] = {
    1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/* For the 17 to 19 digits that Python and NumPy write. Rounding twice errs only when the first
 * result lies exactly between two doubles. */
__attribute__((noinline)) static bool scale_extended(uint64_t digits, int64_t exponent,
                                                     double *value) {
    int64_t size = llabs(exponent);
    if (LDBL_MANT_DIG < 64 || size > EXTENDED_POWER)
        return false;
    long double power = (long double)powers_of_ten[size / 2] * powers_of_ten[size - size / 2];
    long double wide = exponent < 0 ? (long double)digits / power : (long double)digits * power;
    *value = (double)wide;
    long double beyond = wide + (wide - *value);
    return wide == *value || beyond != (double)beyond;
}

/* strtod gets the digits without their point, which is all that a locale changes. */
__attribute__((noinline)) static double scale_slowly(const char *at, const char *end,
                                                     int64_t exponent) {
    char text[DECIDING_DIGITS + 32] = "0";
    size_t length = 1;
    for (; at < end; at++) {
        if (!is_digit(*at) || (length == 1 && *at == '0'))
            continue;
        if (length <= DECIDING_DIGITS) {
            text[length++] = *at;
            continue;
        }
        exponent++;
        if (*at != '0')
            text[length - 1] = '1';
    }
    snprintf(text + length, sizeof text - length, "e%lld", (long long)exponent);
    return strtod(text, NULL);
}

static size_t significant_digits(const char *at, const char *end) {
    size_t count = 0;
    for (; at < end; at++)
        count += is_digit(*at) && (count || *at != '0');
    return count;
}

/* nan, -nan(ind), Infinity, 1.#QNAN0 and the like. */
__attribute__((noinline)) static const char *scan_not_finite(const char *at, double *value) {
    while (is_letter(*at) || is_digit(*at) || *at == '(' || *at == ')')
        at++;
    *value = NAN;
    return at;
}

static bool starts_with_one_of(const char *at, const char *first, const char *second) {
    text_span start = {at, 3};
    return span_is(start, first) || span_is(start, second);
}

const char *number_scan(const char *at, bool decimal_comma, double *value) {
    bool negative = *at == '-';
    const char *first = at + (negative | (*at == '+'));
    uint64_t digits = 0;
    /* Few digits come before the point, and a plain loop is quicker for those. */
    for (at = first; is_digit(*at); at++)
        digits = digits * 10 + (uint64_t)(*at - '0');
    ptrdiff_t count = at - first;
    int64_t exponent = 0;
    if (*at == '.' || (*at == ',' && decimal_comma && is_digit(at[1]))) {
        const char *fraction = at + 1;
        if (*fraction == '#' && is_letter(fraction[1]))
            return scan_not_finite(fraction + 1, value);
        at = digits_scan(fraction, &digits);
        exponent = fraction - at;
        count -= exponent;
    }
    if (count == 0)
        return starts_with_one_of(first, "nan", "inf") ? scan_not_finite(first, value) : NULL;

    const char *digits_end = at;
    if (ascii_lower(*at) == 'e' || ascii_lower(*at) == 'd') {
        int64_t written;
        if (!(at = integer_scan(at + 1, &written)))
            return NULL;
        exponent += MAX(MIN(written, EXPONENT_LIMIT), -EXPONENT_LIMIT);
    }
    bool fits = count <= WORD_DIGITS || significant_digits(first, digits_end) <= WORD_DIGITS;
    double magnitude;
    if (fits && digits <= UINT64_C(1) << DBL_MANT_DIG && exponent >= -DOUBLE_POWER &&
        exponent <= DOUBLE_POWER)
        magnitude = exponent < 0 ? (double)(int64_t)digits / powers_of_ten[-exponent]
                                 : (double)(int64_t)digits * powers_of_ten[exponent];
    else if (!fits || !scale_extended(digits, exponent, &magnitude))
        magnitude = scale_slowly(first, digits_end, exponent);
    *value = copysign(magnitude, 0.5 - negative);
    return at;
}
