/* Scanning the text of model files: words, lines and numbers, the same in every locale.
 *
 * A cursor points into a file_data, whose padding ends the last line. */
#ifndef PHOTIC_LOAD_TEXT_H
#define PHOTIC_LOAD_TEXT_H

#include "base/file.h"

#include <string.h>

typedef struct text_span {
    const char *start;
    size_t length;
} text_span;

static inline char ascii_lower(char c) {
    return (char)(c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c);
}

/* Compares in any letter case. */
static inline bool span_is(text_span span, const char *word) {
    for (size_t i = 0; i < span.length; i++)
        if (!word[i] || ascii_lower(span.start[i]) != ascii_lower(word[i]))
            return false;
    return word[span.length] == 0;
}

#endif
