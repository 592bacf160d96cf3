/* Numbers the distinct names in a file, in order of first appearance. */
#ifndef PHOTIC_LOAD_COMMON_NAME_TABLE_H
#define PHOTIC_LOAD_COMMON_NAME_TABLE_H

#include "base/memory.h"
#include "load/common/text.h"

typedef struct table_name {
    text_span name;
    uint32_t scope; /* equal names in different scopes are distinct */
    uint32_t value; /* for the table's user; 0 at first */
} table_name;

/* Empty when zeroed. It points into the file's text. */
typedef struct name_table {
    ARRAY(table_name) names;
    uint32_t *slots; /* a name's number plus 1, or 0 */
    size_t slot_count;
} name_table;

/* The name's number, or -1. */
int64_t name_table_find(const name_table *table, text_span name, uint32_t scope);

/* Finds or adds the name. */
photic_status name_table_add(name_table *table, text_span name, uint32_t scope, uint32_t *number,
                             photic_error *error);

void name_table_release(name_table *table);

#endif
