/* The fields of a row of points. */
#include "load/xyz/xyz.h"

static bool is_padding(char c, char separator) {
    return c == '"' || (is_blank(c) && (c != separator || c == ' '));
}

static const char *skip_padding(const char *at, char separator) {
    while (is_padding(*at, separator))
        at++;
    return at;
}

static bool is_field_end(char c, char separator) {
    return separator == ' ' ? is_word_end(c) : c == separator || is_line_end(c);
}

/* From within a field to the start of the next, or to the line's end. */
static inline const char *next_field(const char *at, char separator) {
    for (bool quoted = false; *at != '\n' && (quoted || !is_field_end(*at, separator)); at++)
        quoted ^= *at == '"';
    return at + (*at == separator);
}

/* A spreadsheet's #N/A, #VALUE! or #NAME? looks like a comment, but stands for a lost number. */
static bool is_error_cell(const char *at) {
    text_span cell = {at, strcspn(at, ",;|\t \n")};
    return span_is(cell, "#N/A") ||
           (at[1] >= 'A' && at[1] <= 'Z' && strchr("!?", span_end(cell)[-1]));
}

bool xyz_is_empty(const char *at) {
    while (is_blank(*at) || *at == ',' || *at == ';' || *at == '|' || *at == '"')
        at++;
    if ((*at == '-' || *at == '+' || *at == ':') && at[1] == '-')
        at += strspn(at, "-+:| \t");
    return *at == '\n' || (*at == '#' && !is_error_cell(at)) || *at == '%' ||
           (at[0] == '/' && at[1] == '/');
}

bool xyz_is_count(const char *at, int64_t *count) {
    at = integer_scan(text_skip_blanks(at), count);
    return at && is_line_end(*text_skip_blanks(at)) && *count >= 0;
}

const char *xyz_find_field(const char *at, char separator, int column) {
    for (int i = 0; i < column; i++)
        at = next_field(separator == ' ' ? text_skip_blanks(at) : at, separator);
    return skip_padding(at, separator);
}

int xyz_read_row(const char **cursor, char separator, int count, double *values, uint64_t *words) {
    const char *at = *cursor;
    int column = 0;
    for (*words = 0; column < count; column++) {
        const char *start = skip_padding(at, separator);
        bool is_error = *start == '#' && is_error_cell(start);
        if (is_line_end(*start) && !is_error)
            break;
        const char *end = number_scan(start, separator != ',', &values[column]);
        bool quoted = start > at && start[-1] == '"';
        if (end && quoted && *text_skip_blanks(end) != '"')
            end = NULL;
        const char *after = end ? skip_padding(end, separator) : NULL;
        if (end && (separator == ' ' ? after > end || is_line_end(*end)
                                     : is_field_end(*after, separator))) {
            at = after + (*after == separator);
        } else {
            values[column] = NAN;
            *words |= UINT64_C(1) << column;
            at = separator == ' ' ? text_skip_blanks(at) : at;
            at = next_field(is_error ? start + 1 : at, separator);
        }
    }
    *cursor = at;
    return column;
}
