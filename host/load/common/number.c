/* When the digits and the power of ten are both exact, one multiplication or division rounds
 * correctly (Clinger, 1990). Nearly every number in a model file is of that kind. Those that were
 * printed with all their digits take one operation on integers of 128 bits. */
#include "load/common/number.h"

#include "base/memory.h"

#include <float.h>
#include <locale.h>
#include <math.h>
#include <stddef.h>

enum {
    WORD_DIGITS = 19,      /* fit 64 bits */
    DOUBLE_POWER = 22,     /* the largest power of ten that a double holds exactly */
    WORD_POWER = 27,       /* the largest power of five that fits 63 bits */
    LONGEST_NUMBER = 2048, /* any double can be written exactly in fewer characters */
    EXPONENT_LIMIT = 1 << 30
};

static const double powers_of_ten[DOUBLE_POWER + 1] = {
    1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/* The C library knows neither a decimal comma nor a D exponent, so it gets a mended copy. */
__attribute__((noinline)) static const char *scan_slowly(const char *at, const char *end,
                                                         double *value) {
    char text[LONGEST_NUMBER + 1];
    size_t length = (size_t)(end - at);
    if (length > LONGEST_NUMBER)
        return NULL;
    for (size_t i = 0; i < length; i++)
        text[i] = (char)(at[i] == ',' ? '.' : ascii_lower(at[i]) == 'd' ? 'e' : at[i]);
    text[length] = 0;
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0); /* allocates nothing */
    *value = strtod_l(text, NULL, plain);
    freelocale(plain);
    return end;
}

__extension__ typedef unsigned __int128 double_word;

/* The quotient has more bits than a double, and its last says whether anything remained, so the
 * conversion rounds as if it were exact. */
__attribute__((noinline)) static double scale_exactly(uint64_t digits, int exponent) {
    static const uint64_t low_fives[] = {1, 5, 25, 125, 625, 3125, 15625, 78125};
    static const uint64_t high_fives[] = {1, 390625, 152587890625, 59604644775390625};
    uint64_t fives = low_fives[abs(exponent) % 8] * high_fives[abs(exponent) / 8];
    if (exponent >= 0 || digits == 0)
        return ldexp((double)((double_word)digits * fives), exponent);
    int shift = __builtin_clzll(digits) + 62 - __builtin_clzll(fives);
    double_word dividend = (double_word)digits << shift;
    uint64_t quotient = (uint64_t)(dividend / fives);
    quotient |= quotient * fives != (uint64_t)dividend;
    uint64_t bits = (uint64_t)(DBL_MAX_EXP - 1 + exponent - shift) << (DBL_MANT_DIG - 1);
    double power_of_two;
    memcpy(&power_of_two, &bits, sizeof bits);
    return (double)(int64_t)quotient * power_of_two;
}

/* nan, -nan(ind), Infinity, 1.#QNAN0 and the like. */
__attribute__((noinline)) static const char *scan_not_finite(const char *at, double *value) {
    while (is_letter(*at) || is_digit(*at) || *at == '(' || *at == ')')
        at++;
    *value = NAN;
    return at;
}

static bool starts_with(const char *at, const char *word) {
    while (*word && ascii_lower(*at++) == *word)
        word++;
    return !*word;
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
        return starts_with(first, "nan") || starts_with(first, "inf")
                   ? scan_not_finite(first, value)
                   : NULL;

    if (ascii_lower(*at) == 'e' || ascii_lower(*at) == 'd') {
        int64_t written;
        if (!(at = integer_scan(at + 1, &written)))
            return NULL;
        exponent += MAX(MIN(written, EXPONENT_LIMIT), -EXPONENT_LIMIT);
    }
    if (count > WORD_DIGITS || digits > UINT64_C(1) << DBL_MANT_DIG || exponent < -DOUBLE_POWER ||
        exponent > DOUBLE_POWER) {
        for (const char *lead = first; count > WORD_DIGITS && *lead <= '0'; lead++)
            count -= *lead == '0';
        if (count > WORD_DIGITS || exponent < -WORD_POWER || exponent > WORD_POWER)
            return scan_slowly(first - negative, at, value);
        *value = copysign(scale_exactly(digits, (int)exponent), 0.5 - negative);
        return at;
    }
    double magnitude = exponent < 0 ? (double)(int64_t)digits / powers_of_ten[-exponent]
                                    : (double)(int64_t)digits * powers_of_ten[exponent];
    *value = copysign(magnitude, 0.5 - negative);
    return at;
}
