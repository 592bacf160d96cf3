/* An assembly's rows each apply an expression to a list of chains. It names operators, as in 1,2 or
 * (1-60), or their products, as in (1-60)(61-88), where the right one acts first. */
#include "load/cif/cif.h"

enum {
    MOST_FACTORS = 8,
    PRODUCT_LENGTH = 2048
};

typedef struct assembly_reader {
    molecule *molecule;
    cif_table table;
    name_table ids;
    ARRAY(transform) operators; /* by the number of the id */
} assembly_reader;

static photic_status read_operators(assembly_reader *reader, photic_error *error) {
    cif_table *table = &reader->table;
    size_t id = cif_column(table, "id"), columns[12];
    for (int i = 0; i < 12; i++) {
        char name[32];
        if (i % 4 == 3)
            snprintf(name, sizeof name, "vector[%d]", i / 4 + 1);
        else
            snprintf(name, sizeof name, "matrix[%d][%d]", i / 4 + 1, i % 4 + 1);
        columns[i] = cif_column(table, name);
    }
    while (cif_next_row(table)) {
        transform placement;
        uint32_t number;
        for (int i = 0; i < 12; i++)
            TRY(cif_number(table, columns[i], &placement.m[i / 4][i % 4], error));
        TRY(name_table_add(&reader->ids, table->values.items[id], 0, &number, error));
        if (number == reader->operators.count && !ARRAY_PUSH(reader->operators, placement))
            return FAIL_MEMORY(error);
    }
    return PHOTIC_OK;
}

static photic_status expand(assembly_reader *reader, const char *at, const char *end, int depth,
                            const transform *outer, photic_error *error);

/* Goes on with the factors from `rest`. */
static photic_status apply(assembly_reader *reader, text_span id, const char *rest, const char *end,
                           int depth, const transform *outer, photic_error *error) {
    int64_t number = name_table_find(&reader->ids, id, 0);
    if (number < 0)
        return FAIL_INPUT(error, "there is no operator '%.*s'", SPAN_QUOTED(id));
    transform product = transform_compose(outer, &reader->operators.items[number]);
    return expand(reader, rest, end, depth + 1, &product, error);
}

static bool is_mark(char c) {
    return is_space(c) || c == ',' || c == '(' || c == ')';
}

/* Adds a copy for each product of `outer` and the factors from `at` on. */
static photic_status expand(assembly_reader *reader, const char *at, const char *end, int depth,
                            const transform *outer, photic_error *error) {
    while (at < end && is_mark(*at))
        at++;
    if (at == end)
        return depth ? assembly_add_copy(reader->molecule, outer, error) : PHOTIC_OK;
    if (depth == MOST_FACTORS)
        return FAIL_INPUT(error, "a product has more than %d factors", MOST_FACTORS);
    const char *rest = memchr(at, ')', (size_t)(end - at));
    for (rest = rest ? rest : end; at < rest; at++) {
        text_span id = {at, 0};
        for (; at < rest && !is_mark(*at); at++)
            id.length++;
        int64_t first, last;
        const char *dash = id.length ? integer_scan(id.start, &first) : NULL;
        bool is_range = dash && *dash == '-' && integer_scan(dash + 1, &last) == at &&
                        first <= last && last < INT64_MAX;
        if (id.length && !is_range)
            TRY(apply(reader, id, rest, end, depth, outer, error));
        for (; is_range && first <= last; first++) {
            char digits[24];
            snprintf(digits, sizeof digits, "%lld", (long long)first);
            TRY(apply(reader, span_of(digits), rest, end, depth, outer, error));
        }
    }
    return PHOTIC_OK;
}

static photic_status add_group(assembly_reader *reader, text_span expression, text_span parts,
                               photic_error *error) {
    while (expression.length && is_mark(span_end(expression)[-1]))
        expression.length--;
    /* A product's later factors are scanned again for each copy. */
    if (expression.length > PRODUCT_LENGTH && memchr(expression.start, ')', expression.length))
        return FAIL_INPUT(error, "a product of operators is longer than %d bytes", PRODUCT_LENGTH);
    transform identity = transform_identity();
    TRY(assembly_start_group(reader->molecule, error));
    TRY(assembly_add_parts(reader->molecule, parts, error));
    return expand(reader, expression.start, span_end(expression), 0, &identity, error);
}

static photic_status read_groups(assembly_reader *reader, photic_error *error) {
    cif_table *table = &reader->table;
    size_t id = cif_column(table, "assembly_id"), parts = cif_column(table, "asym_id_list");
    size_t expression = cif_column(table, "oper_expression");
    text_span first = {0};
    while (cif_next_row(table)) {
        const text_span *values = table->values.items;
        first = first.start ? first : values[id];
        photic_status status = span_equals(values[id], first)
                                   ? add_group(reader, values[expression], values[parts], error)
                                   : PHOTIC_OK;
        if (status == PHOTIC_ERROR_INPUT)
            text_locate(table->text, values[expression].start, error);
        TRY(status);
    }
    return PHOTIC_OK;
}

static photic_status read_tables(assembly_reader *reader, cif_assembly_tables tables,
                                 photic_error *error) {
    if (tables.operators) {
        TRY(cif_table_at(&reader->table, tables.operators, error));
        TRY(read_operators(reader, error));
    }
    TRY(cif_table_at(&reader->table, tables.groups, error));
    return read_groups(reader, error);
}

photic_status cif_assembly_read(const text_file *text, cif_assembly_tables tables,
                                molecule *molecule, photic_error *error) {
    assembly_reader reader = {molecule, .table.text = text};
    photic_status status = tables.groups ? read_tables(&reader, tables, error) : PHOTIC_OK;
    cif_table_release(&reader.table);
    name_table_release(&reader.ids);
    free(reader.operators.items);
    return status;
}
