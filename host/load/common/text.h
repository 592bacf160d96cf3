/* Scanning the text of model files: lines, words and numbers, the same in every locale.
 *
 * After text_prepare every line ends in a line feed, and no scanner here moves past one unless its
 * name says so. */
#ifndef PHOTIC_LOAD_COMMON_TEXT_H
#define PHOTIC_LOAD_COMMON_TEXT_H

#include "base/file.h"
#include "base/threads.h"
#include "load/common/number.h"

#include <string.h>

typedef struct text_span {
    const char *start;
    size_t length;
} text_span;

typedef struct text_file {
    const char *path;
    const char *origin; /* where line 1 starts */
    const char *start, *end;
    bool unterminated; /* the file itself did not end its last line */
} text_file;

/* What a worker found wrong, kept until the threads have joined. */
typedef struct text_fault {
    const char *at; /* NULL: nothing */
    const char *expected;
} text_fault;

enum {
    TEXT_CHUNKS = 64,
    PARALLEL_BYTES = 1 << 18, /* less is not worth waking threads for */
    QUOTED_LENGTH = 60        /* the most of a file's text that a message shows */
};

/* Counts as a blank, and as a line in messages. It stands where a line was continued. */
#define TEXT_JOINED_LINE '\v'

/* The arguments for "%.*s". */
#define SPAN_QUOTED(span)                                                                          \
    (int)((span).length < QUOTED_LENGTH ? (span).length : QUOTED_LENGTH), (span).start

static inline int threads_for_bytes(size_t bytes) {
    return threads_for_brief_work(bytes > PARALLEL_BYTES);
}

/* Readies the file from byte `offset` on: skips a byte-order mark, turns lone carriage returns into
 * line feeds and ends the last line. Fails on bytes that are not text. */
photic_status text_prepare(const char *path, file_data *file, size_t offset, text_file *text,
                           photic_error *error);

/* Joins each line that ends in a backslash to the next, unless it holds a comment. */
void text_join_continued_lines(file_data *file, const text_file *text);

/* Cuts the text from `start` on into runs of whole lines. Chunk i ends where chunk i + 1 starts. */
void text_split(const text_file *text, const char *start, const char *starts[TEXT_CHUNKS + 1]);

size_t text_line_number(const text_file *text, const char *at);

/* Puts "file:line" before the error's message. */
void text_locate(const text_file *text, const char *at, photic_error *error);

#define FAIL_LINE(text, at, error, ...)                                                            \
    (error_format(error, PHOTIC_ERROR_INPUT, __VA_ARGS__), text_locate(text, at, error),           \
     PHOTIC_ERROR_INPUT)

/* Says "file:line: expected this, found that". */
void text_describe_fault(const text_file *text, text_fault fault, photic_error *error);

#define FAIL_EXPECTED(text, at, expected, error)                                                   \
    (text_describe_fault(text, (text_fault){at, expected}, error), PHOTIC_ERROR_INPUT)

/* The rest of the line as a name, without quotes or a comment. "Material #25" is one name. */
text_span text_name(const char *at);

text_span span_unquoted(text_span span);

/* A string to be freed, or NULL when memory runs out. */
char *span_duplicate(text_span span);

/* Adds to the string in a buffer of `size` bytes, as far as there is room. */
__attribute__((format(printf, 3, 4))) void text_append(char *text, size_t size, const char *format,
                                                       ...);

/* Reads `count` pairs of hexadecimal digits. False at anything else. */
bool text_hex_bytes(const char *digits, size_t count, uint8_t *bytes);

/* Undoes a URI's %XX escapes into `decoded`, which is as large as `text`. Gives the length. */
size_t text_decode_percents(const char *text, char *decoded);

/* A blank or a line feed. */
static inline bool is_space(char c) {
    return (unsigned char)c <= ' ';
}

static inline bool is_blank(char c) {
    return is_space(c) && c != '\n';
}

/* The line ends here, or its comment starts. */
static inline bool is_line_end(char c) {
    return c == '\n' || c == '#';
}

static inline bool is_word_end(char c) {
    return is_space(c) || c == '#';
}

/* Compares in any letter case. */
static inline bool span_is(text_span span, const char *word) {
    for (size_t i = 0; i < span.length; i++)
        if (!word[i] || ascii_lower(span.start[i]) != ascii_lower(word[i]))
            return false;
    return word[span.length] == 0;
}

static inline const char *span_end(text_span span) {
    return span.start + span.length;
}

static inline text_span span_of(const char *text) {
    return (text_span){text, strlen(text)};
}

/* Exactly. Meant for a few bytes. */
static inline bool span_equals(text_span a, text_span b) {
    bool equal = a.length == b.length;
    for (size_t i = 0; equal && i < a.length; i++)
        equal = a.start[i] == b.start[i];
    return equal;
}

/* In any letter case. */
static inline bool span_starts_with(text_span span, const char *word) {
    return span.length >= strlen(word) && span_is((text_span){span.start, strlen(word)}, word);
}

/* Whether it is one finite number. It may touch other text, or lack the file's padding. */
bool span_number(text_span span, double *value);

/* The position of `span` among the blank-separated words of `list`, in any letter case, or -1. */
int span_find_listed(text_span span, const char *list);

/* The position of `span` among `count` words, or -1. */
int span_find(text_span span, const char *const *words, size_t count);

static inline const char *text_skip_blanks(const char *at) {
    while (is_blank(*at))
        at++;
    return at;
}

static inline const char *text_next_line(const char *at, const char *end) {
    return *at == '\n' ? at + 1 : (const char *)memchr(at, '\n', (size_t)(end - at)) + 1;
}

/* Moves over lines to the next word, or to `end`. */
static inline const char *text_next_word(const char *at, const char *end) {
    while (at < end && is_line_end(*(at = text_skip_blanks(at))))
        at = text_next_line(at, end);
    return at;
}

/* Empty at the end of the line. */
static inline text_span text_word(const char **cursor) {
    const char *start = text_skip_blanks(*cursor), *at = start;
    while (!is_word_end(*at))
        at++;
    *cursor = at;
    return (text_span){start, (size_t)(at - start)};
}

/* Reads the next word if it is a number, finite or not. Otherwise the cursor stays. */
static inline bool text_number(const char **cursor, double *value) {
    const char *end = number_scan(text_skip_blanks(*cursor), true, value);
    if (!end || !is_word_end(*end))
        return false;
    *cursor = end;
    return true;
}

/* Reads three finite numbers. Otherwise the cursor stops before the first word that is not one. */
bool text_position(const char **cursor, double position[3]);

#endif
