#include "load/common/text.h"

#include "base/memory.h"

#include <math.h>
#include <stdarg.h>

enum {
    DOS_END_OF_FILE = 0x1a,
    NUMBER_LENGTH = 400
};

static void mend_carriage_returns(char *at, const char *end) {
    while ((at = memchr(at, '\r', (size_t)(end - at)))) {
        if (at[1] != '\n')
            *at = '\n';
        at++;
    }
}

/* ZBrush closes a file with a zero byte. An editor may then end that line, and a second file may
 * follow. A run of zeros, or one within a line, is damage. */
static bool is_closing_zero(const char *at, const char *start, const char *end) {
    const char *next = at + 1 + strspn(at + 1, " \t\r\n");
    bool starts_line = at > start && (at[-1] == '\n' || at[-1] == '\r');
    return next >= end || (starts_line && (at[1] == '#' || at[1] == '\r' || at[1] == '\n'));
}

photic_status text_prepare(const char *path, file_data *file, size_t offset, text_file *text,
                           photic_error *error) {
    char *start = file->bytes + offset, *end = file->bytes + file->size;
    start += byte_order_mark_length(start, file->size - offset);
    if (end > start && (end[-1] == DOS_END_OF_FILE || end[-1] == 0))
        *--end = 0;
    for (char *zero = start; (zero = memchr(zero, 0, (size_t)(end - zero))); *zero = ' ')
        if (!is_closing_zero(zero, start, file->bytes + file->size))
            return FAIL_INPUT(error,
                              "%s: byte %zu is zero: the file is damaged, or is not UTF-8 text",
                              path, (size_t)(zero - file->bytes));
    mend_carriage_returns(start, end);
    bool unterminated = end == start || end[-1] != '\n';
    if (unterminated)
        *end++ = '\n';
    *text = (text_file){path, file->bytes, start, end, unterminated};
    return PHOTIC_OK;
}

static bool follows_comment_sign(const char *at, const char *start) {
    for (; at > start && at[-1] != '\n' && at[-1] != TEXT_JOINED_LINE; at--)
        if (at[-1] == '#')
            return true;
    return false;
}

void text_join_continued_lines(file_data *file, const text_file *text) {
    const char *at = text->start;
    while ((at = memchr(at, '\\', (size_t)(text->end - at)))) {
        const char *after = text_skip_blanks(at + 1);
        if (*after == '\n' && after + 1 < text->end && !follows_comment_sign(at, text->start)) {
            file->bytes[at - file->bytes] = ' ';
            file->bytes[after - file->bytes] = TEXT_JOINED_LINE;
        }
        at = after;
    }
}

void text_split(const text_file *text, const char *start, const char *starts[TEXT_CHUNKS + 1]) {
    size_t size = (size_t)(text->end - start);
    starts[0] = start;
    for (size_t i = 1; i < TEXT_CHUNKS; i++) {
        const char *at = start + size * i / TEXT_CHUNKS;
        starts[i] = at <= starts[i - 1] ? starts[i - 1] : text_next_line(at - 1, text->end);
    }
    starts[TEXT_CHUNKS] = text->end;
}

size_t text_line_number(const text_file *text, const char *at) {
    size_t line = 1;
    for (const char *c = text->origin; c < at && c + 1 < text->end; c++)
        line += *c == '\n' || *c == TEXT_JOINED_LINE;
    return line;
}

void text_locate(const text_file *text, const char *at, photic_error *error) {
    error_prefix(error, "%s:%zu", text->path, text_line_number(text, at));
}

void text_describe_fault(const text_file *text, text_fault fault, photic_error *error) {
    const char *at = fault.at;
    text_span word = at < text->end ? text_word(&at) : (text_span){0};
    if (word.length)
        error_format(error, PHOTIC_ERROR_INPUT, "expected %s, found '%.*s'", fault.expected,
                     SPAN_QUOTED(word));
    else
        error_format(error, PHOTIC_ERROR_INPUT, "expected %s, but the %s ends", fault.expected,
                     at + 1 < text->end ? "line" : "file");
    text_locate(text, at, error);
}

static bool is_quote(char c) {
    return c == '"' || c == '\'';
}

text_span text_name(const char *at) {
    const char *start = text_skip_blanks(at), *end = start;
    /* No comment starts between quotes. */
    const char *closing = is_quote(*start) ? strpbrk(start + 1, (char[]){*start, '\n', 0}) : NULL;
    for (at = closing && *closing == *start ? closing : start; *at != '\n'; at++) {
        if (*at == '#' && (at == start ? is_space(at[1]) : is_blank(at[-1]) && !is_digit(at[1])))
            break;
        if (!is_blank(*at))
            end = at + 1;
    }
    return span_unquoted((text_span){start, (size_t)(end - start)});
}

text_span span_unquoted(text_span span) {
    bool quoted = span.length >= 2 && is_quote(span.start[0]) &&
                  memchr(span.start + 1, span.start[0], span.length - 1) == span_end(span) - 1;
    return quoted ? (text_span){span.start + 1, span.length - 2} : span;
}

char *span_duplicate(text_span span) {
    char *copy = memory_allocate(span.length + 1, 1);
    if (copy) {
        memcpy(copy, span.start, span.length);
        copy[span.length] = 0;
    }
    return copy;
}

static int hex_digit(char character) {
    char letter = ascii_lower(character);
    return is_digit(letter)                 ? letter - '0'
           : letter >= 'a' && letter <= 'f' ? letter - 'a' + 10
                                            : -1;
}

bool text_hex_bytes(const char *digits, size_t count, uint8_t *bytes) {
    for (size_t i = 0; i < count; i++) {
        int high = hex_digit(digits[2 * i]), low = high < 0 ? -1 : hex_digit(digits[2 * i + 1]);
        if (low < 0)
            return false;
        bytes[i] = (uint8_t)(16 * high + low);
    }
    return true;
}

size_t text_decode_percents(const char *text, char *decoded) {
    size_t size = 0;
    while (*text) {
        uint8_t byte = (uint8_t)*text;
        bool escaped = *text == '%' && text_hex_bytes(text + 1, 1, &byte);
        decoded[size++] = (char)byte;
        text += escaped ? 3 : 1;
    }
    decoded[size] = 0;
    return size;
}

int span_find(text_span span, const char *const *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (span_is(span, words[i]))
            return (int)i;
    return -1;
}

int span_find_listed(text_span span, const char *list) {
    for (int index = 0; *list; index++) {
        size_t same = 0;
        while (same < span.length && list[same] > ' ' &&
               ascii_lower(list[same]) == ascii_lower(span.start[same]))
            same++;
        if (same == span.length && is_space(list[same]))
            return index;
        for (list += same; *list && *list++ != ' ';)
            continue;
    }
    return -1;
}

bool span_number(text_span span, double *value) {
    char padded[NUMBER_LENGTH + FILE_PADDING];
    if (span.length == 0 || span.length > NUMBER_LENGTH)
        return false;
    memcpy(padded, span.start, span.length);
    memset(padded + span.length, 0, FILE_PADDING);
    return number_scan(padded, true, value) == padded + span.length && isfinite(*value);
}

bool text_position(const char **cursor, double position[3]) {
    for (int axis = 0; axis < 3; axis++) {
        const char *at = *cursor;
        if (!text_number(&at, &position[axis]) || !isfinite(position[axis]))
            return false;
        *cursor = at;
    }
    return true;
}

void text_append(char *text, size_t size, const char *format, ...) {
    size_t used = strlen(text);
    va_list values;
    va_start(values, format);
    vsnprintf(text + used, size - used, format, values);
    va_end(values);
}
