/* The markers and segments are those of ITU-T T.81, annex B. */
#include "image/jpeg_tables.h"

#include <stdint.h>
#include <string.h>

enum {
    DEFINE_HUFFMAN = 0xC4,
    FIRST_RESTART = 0xD0,
    START_OF_IMAGE = 0xD8,
    END_OF_IMAGE = 0xD9,
    MARK = 0xFF,
    CODE_LENGTHS = 16,
    MOST_CODES = 256
};

/* Zero past the end, as for stb. */
static size_t byte_at(const file_data *file, size_t at) {
    return at < file->size ? (uint8_t)file->bytes[at] : 0;
}

/* Moves past the next marker, over coded data and padding. */
static size_t next_marker(const file_data *file, size_t *at) {
    const char *mark = *at < file->size ? memchr(file->bytes + *at, MARK, file->size - *at) : NULL;
    if (!mark)
        return END_OF_IMAGE;
    *at = (size_t)(mark - file->bytes);
    while (byte_at(file, *at) == MARK)
        ++*at;
    return byte_at(file, (*at)++);
}

/* The last table counts whole, even if it runs past the segment's end. */
static bool segment_fits(const file_data *file, size_t at, size_t end) {
    while (at < end) {
        size_t codes = 0;
        for (size_t length = 1; length <= CODE_LENGTHS; length++)
            codes += byte_at(file, at + length);
        if (codes > MOST_CODES)
            return false;
        at += 1 + CODE_LENGTHS + codes;
    }
    return true;
}

bool jpeg_tables_fit(const file_data *file) {
    size_t at = 0;
    if (byte_at(file, 0) != MARK || next_marker(file, &at) != START_OF_IMAGE)
        return true;
    for (size_t marker; (marker = next_marker(file, &at)) != END_OF_IMAGE;) {
        if (marker == 0 || (marker >= FIRST_RESTART && marker <= START_OF_IMAGE))
            continue;
        size_t end = at + (byte_at(file, at) << 8 | byte_at(file, at + 1));
        if (marker == DEFINE_HUFFMAN && !segment_fits(file, at + 2, end))
            return false;
        at = end;
    }
    return true;
}
