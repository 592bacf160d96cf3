#include "load/cif/syntax.h"

#include <math.h>

typedef enum token_kind {
    TOKEN_VALUE,
    TOKEN_NAME,
    TOKEN_LOOP,
    TOKEN_BLOCK, /* data_, or the like save_ and global_ */
    TOKEN_END,
    TOKEN_UNCLOSED
} token_kind;

/* A quote closes only before a blank, so 'O5'' is a value. */
static token_kind scan_quoted(const char **cursor, text_span *token) {
    const char *start = *cursor, *at = start + 1;
    while (*at != '\n' && !(*at == *start && is_space(at[1])))
        at++;
    if (*at == '\n')
        return TOKEN_UNCLOSED;
    *token = (text_span){start + 1, (size_t)(at - start) - 1};
    *cursor = at + 1;
    return TOKEN_VALUE;
}

/* From a semicolon that starts a line to the next. */
static token_kind scan_lines(const text_file *text, const char **cursor, text_span *token) {
    const char *start = *cursor + 1, *end = memmem(start, (size_t)(text->end - start), "\n;", 2);
    if (!end)
        return TOKEN_UNCLOSED;
    *token = (text_span){start, (size_t)(end - start)};
    *cursor = end + 2;
    return TOKEN_VALUE;
}

static inline token_kind scan(const text_file *text, const char **cursor, text_span *token) {
    const char *start = *cursor = text_next_word(*cursor, text->end), *at = start;
    *token = (text_span){start, 0};
    if (start == text->end)
        return TOKEN_END;
    if (*start == '\'' || *start == '"')
        return scan_quoted(cursor, token);
    if (*start == ';' && (start == text->start || start[-1] == '\n'))
        return scan_lines(text, cursor, token);
    while (!is_space(*at))
        at++;
    *cursor = at;
    token->length = (size_t)(at - start);
    if (token->length == 1 && (*start == '.' || *start == '?'))
        token->length = 0;
    else if (*start == '_')
        return TOKEN_NAME;
    else if (token->length >= 5 && start[4] == '_')
        return span_is(*token, "loop_") ? TOKEN_LOOP
               : span_starts_with(*token, "data_") || span_starts_with(*token, "save_")
                   ? TOKEN_BLOCK
                   : TOKEN_VALUE;
    return TOKEN_VALUE;
}

static photic_status fail_token(const cif_table *table, token_kind kind, text_span token,
                                const char *expected, photic_error *error) {
    if (kind == TOKEN_UNCLOSED)
        return FAIL_LINE(table->text, token.start, error, "a quoted value is not closed");
    return FAIL_EXPECTED(table->text, token.start, expected, error);
}

/* Counts the values of the row at `at` as its writer will have meant them: up to the last line end
 * within its columns, or else the first after them. */
static size_t count_meant_values(const cif_table *table, const char *at) {
    size_t count = 0, meant = 0;
    text_span token;
    while ((!meant || count < table->names.count) && scan(table->text, &at, &token) == TOKEN_VALUE)
        if (count++, is_line_end(*text_skip_blanks(at)))
            meant = count;
    return meant;
}

/* Line ends mean nothing to CIF, so a row that lacks a value takes the next one's, and the fault
 * shows only later. Writers end a line with each row, which tells where the slip began. */
static photic_status check_rows_so_far(const cif_table *table, photic_error *error) {
    size_t meant = table->ragged ? count_meant_values(table, table->ragged) : 0;
    if (!meant || meant % table->names.count == 0)
        return PHOTIC_OK;
    return FAIL_LINE(table->text, text_next_word(table->ragged, table->text->end), error,
                     "the row has %zu value%s, but %.*s has %zu columns", meant,
                     meant == 1 ? "" : "s", SPAN_QUOTED(table->category), table->names.count);
}

bool cif_next_row(cif_table *table) {
    if (!table->is_loop)
        return !table->row_given && (table->row_given = true);
    const char *start = table->at, *at = start;
    for (size_t i = 0; i < table->names.count && !table->is_broken; i++) {
        token_kind kind = scan(table->text, &at, &table->values.items[i]);
        if (kind == TOKEN_VALUE)
            continue;
        table->is_broken = i || kind == TOKEN_UNCLOSED;
        table->at = table->values.items[i].start;
        if (!table->ragged && i && kind != TOKEN_UNCLOSED)
            table->ragged = start;
        return false;
    }
    if (!table->ragged && !table->is_broken && !is_line_end(*text_skip_blanks(at)))
        table->ragged = start;
    table->at = at;
    return !table->is_broken;
}

/* Reads the names that follow, and outside a loop their values, as long as they are the table's. */
static photic_status read_columns(cif_table *table, photic_error *error) {
    text_span name, value = {table->at, 0};
    for (const char *at = table->at; scan(table->text, &at, &name) == TOKEN_NAME; table->at = at) {
        const char *point = memchr(name.start, '.', name.length);
        text_span category = {name.start, point ? (size_t)(point - name.start) : name.length};
        if (!table->names.count)
            table->category = category;
        else if (!table->is_loop && !span_equals(category, table->category))
            break;
        token_kind kind = table->is_loop ? TOKEN_VALUE : scan(table->text, &at, &value);
        if (kind != TOKEN_VALUE)
            return fail_token(table, kind, value, "a value", error);
        if (point)
            name = (text_span){point + 1, name.length - category.length - 1};
        if (!ARRAY_PUSH(table->names, name) || !ARRAY_PUSH(table->values, value))
            return FAIL_MEMORY(error);
    }
    if (!table->names.count)
        return FAIL_EXPECTED(table->text, name.start, "a name such as _atom_site.id", error);
    return ARRAY_PUSH(table->values, (text_span){table->at, 0}) ? PHOTIC_OK : FAIL_MEMORY(error);
}

photic_status cif_table_at(cif_table *table, const char *start, photic_error *error) {
    table->names.count = table->values.count = 0;
    table->starts_block = table->row_given = false;
    table->ragged = NULL;
    const char *at = table->at = start;
    text_span token;
    token_kind kind;
    for (; (kind = scan(table->text, &at, &token)) == TOKEN_BLOCK; table->at = at)
        table->starts_block = true;
    table->start = table->at;
    table->is_loop = kind == TOKEN_LOOP;
    if (table->is_loop)
        table->at = at;
    return kind == TOKEN_END ? PHOTIC_OK : read_columns(table, error);
}

photic_status cif_finish_table(cif_table *table, photic_error *error) {
    while (cif_next_row(table))
        continue;
    if (!table->is_broken)
        return PHOTIC_OK;
    TRY(check_rows_so_far(table, error));
    text_span token;
    token_kind kind = scan(table->text, &table->at, &token);
    return fail_token(table, kind, token, "the rest of a row", error);
}

photic_status cif_next_table(cif_table *table, photic_error *error) {
    TRY(cif_finish_table(table, error));
    return cif_table_at(table, table->at, error);
}

void cif_table_release(cif_table *table) {
    free(table->names.items);
    free(table->values.items);
}

size_t cif_column(const cif_table *table, const char *names) {
    size_t best = table->names.count;
    int best_rank = INT32_MAX;
    for (size_t i = 0; i < table->names.count; i++) {
        int rank = span_find_listed(table->names.items[i], names);
        if (rank >= 0 && rank < best_rank)
            best = i, best_rank = rank;
    }
    return best;
}

photic_status cif_number(const cif_table *table, size_t column, double *value,
                         photic_error *error) {
    text_span text = table->values.items[column];
    const char *end = text.length ? number_scan(text.start, false, value) : NULL;
    if (end && (end == span_end(text) || *end == '(') && isfinite(*value))
        return PHOTIC_OK;
    TRY(check_rows_so_far(table, error));
    return FAIL_EXPECTED(table->text, text.start, "a number", error);
}
