#include "load/common/name_table.h"

#include "base/hash.h"

enum {
    FIRST_SLOTS = 16
};

/* The slot that holds the name, or the empty one where it belongs. */
static uint32_t *find_slot(const name_table *table, text_span name, uint32_t scope) {
    for (size_t place = hash_bytes(scope, name.start, name.length);; place++) {
        uint32_t *slot = &table->slots[place % table->slot_count];
        if (!*slot)
            return slot;
        const table_name *entry = &table->names.items[*slot - 1];
        if (entry->scope == scope && entry->name.length == name.length &&
            (!name.length || memcmp(entry->name.start, name.start, name.length) == 0))
            return slot;
    }
}

static bool grow(name_table *table) {
    size_t count = MAX(2 * table->slot_count, FIRST_SLOTS);
    uint32_t *slots = memory_allocate_zeroed(count, sizeof *slots);
    if (!slots)
        return false;
    free(table->slots);
    table->slots = slots;
    table->slot_count = count;
    for (uint32_t i = 0; i < table->names.count; i++)
        *find_slot(table, table->names.items[i].name, table->names.items[i].scope) = i + 1;
    return true;
}

int64_t name_table_find(const name_table *table, text_span name, uint32_t scope) {
    return table->slot_count ? (int64_t)*find_slot(table, name, scope) - 1 : -1;
}

photic_status name_table_add(name_table *table, text_span name, uint32_t scope, uint32_t *number,
                             photic_error *error) {
    if (2 * table->names.count >= table->slot_count && !grow(table))
        return FAIL_MEMORY(error);
    uint32_t *slot = find_slot(table, name, scope);
    if (!*slot) {
        if (!ARRAY_PUSH(table->names, (table_name){name, scope, 0}))
            return FAIL_MEMORY(error);
        *slot = (uint32_t)table->names.count;
    }
    *number = *slot - 1;
    return PHOTIC_OK;
}

void name_table_release(name_table *table) {
    free(table->names.items);
    free(table->slots);
}
