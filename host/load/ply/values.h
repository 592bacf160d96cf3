/* Reads the values of PLY records one by one, from text or binary. */
#ifndef PHOTIC_LOAD_PLY_VALUES_H
#define PHOTIC_LOAD_PLY_VALUES_H

#include "load/ply/ply.h"

typedef struct ply_cursor {
    const char *at, *end;
    ply_layout layout;
    bool swapped;
    const char *expected; /* after a failure, what should be at the cursor */
} ply_cursor;

static inline bool ply_expect(ply_cursor *cursor, const char *expected) {
    cursor->expected = expected;
    return false;
}

static inline bool ply_start_record(ply_cursor *cursor) {
    if (cursor->layout != PLY_BINARY)
        cursor->at = text_next_word(cursor->at, cursor->end);
    return cursor->at < cursor->end || ply_expect(cursor, "a number");
}

/* It loads eight bytes whatever the type, which the file's padding allows. */
static inline double ply_decode(const char *at, ply_type type, bool swapped) {
    union {
        int8_t int8;
        uint8_t uint8;
        int16_t int16;
        uint16_t uint16;
        int32_t int32;
        uint32_t uint32;
        int64_t int64;
        uint64_t uint64;
        float float32;
        double float64;
    } value;
    memcpy(&value, swapped ? at + ply_type_size(type) - sizeof value : at, sizeof value);
    if (swapped)
        value.uint64 = __builtin_bswap64(value.uint64);
    switch (type) {
    case PLY_INT8:
        return value.int8;
    case PLY_UINT8:
        return value.uint8;
    case PLY_INT16:
        return value.int16;
    case PLY_UINT16:
        return value.uint16;
    case PLY_INT32:
        return value.int32;
    case PLY_UINT32:
        return value.uint32;
    case PLY_INT64:
        return (double)value.int64;
    case PLY_UINT64:
        return (double)value.uint64;
    case PLY_FLOAT32:
        return value.float32;
    default:
        return value.float64;
    }
}

static inline bool ply_read_text(ply_cursor *cursor, double *value) {
    if (cursor->layout == PLY_FREE_TEXT)
        cursor->at = text_next_word(cursor->at, cursor->end);
    const char *at = cursor->at;
    if (at == cursor->end || !text_number(&at, value))
        return ply_expect(cursor, "a number");
    cursor->at = at;
    return true;
}

static inline bool ply_read_value(ply_cursor *cursor, ply_type type, double *value) {
    if (cursor->layout != PLY_BINARY)
        return ply_read_text(cursor, value);
    size_t size = ply_type_size(type);
    if ((size_t)(cursor->end - cursor->at) < size) {
        cursor->at = cursor->end;
        return ply_expect(cursor, "a number");
    }
    *value = ply_decode(cursor->at, type, cursor->swapped);
    cursor->at += size;
    return true;
}

/* The usual spellings of an integer, which need not pass through a double. Returns its end. */
static inline const char *ply_peek_integer(const ply_cursor *cursor, ply_type type,
                                           int64_t *value) {
    const char *at = cursor->at;
    if (cursor->layout == PLY_LINES) {
        at = integer_scan(text_skip_blanks(at), value);
        return at && is_word_end(*at) ? at : NULL;
    }
    if (cursor->layout != PLY_BINARY || cursor->end - at < (ptrdiff_t)sizeof(int32_t))
        return NULL;
    if (type == PLY_UINT8) {
        *value = (uint8_t)*at;
        return at + 1;
    }
    int32_t word;
    memcpy(&word, at, sizeof word);
    *value = cursor->swapped ? (int32_t)__builtin_bswap32((uint32_t)word) : word;
    return type == PLY_INT32 || (type == PLY_UINT32 && *value >= 0) ? at + sizeof word : NULL;
}

/* Reads a whole number from `lowest` to `highest`. */
static inline bool ply_read_integer(ply_cursor *cursor, ply_type type, int64_t lowest,
                                    int64_t highest, const char *expected, int64_t *integer) {
    const char *start = cursor->at, *end = ply_peek_integer(cursor, type, integer);
    if (end) {
        cursor->at = end;
    } else {
        double value;
        if (!ply_read_value(cursor, type, &value))
            return false;
        *integer = fabs(value) <= UINT32_MAX && value == floor(value) ? (int64_t)value : INT64_MIN;
    }
    if (*integer >= lowest && *integer <= highest)
        return true;
    cursor->at = start;
    return ply_expect(cursor, expected);
}

/* The length of a list. In a binary file, all its items are known to be there. */
static inline bool ply_read_length(ply_cursor *cursor, const ply_property *list, size_t *length) {
    int64_t integer;
    if (!ply_read_integer(cursor, list->length_type, 0, INT32_MAX, "the length of a list",
                          &integer))
        return false;
    *length = (size_t)integer;
    size_t least_size = cursor->layout == PLY_BINARY ? ply_type_size(list->type) : 1;
    if (*length * least_size <= (size_t)(cursor->end - cursor->at))
        return true;
    cursor->at = cursor->end;
    return ply_expect(cursor, "the rest of a list");
}

static inline bool ply_skip_values(ply_cursor *cursor, ply_type type, size_t count) {
    if (cursor->layout == PLY_BINARY && count != 1) {
        cursor->at += count * ply_type_size(type);
        return true;
    }
    double value;
    for (size_t i = 0; i < count; i++)
        if (!ply_read_value(cursor, type, &value))
            return false;
    return true;
}

#endif
