#include "scene/slots.h"

#include "scene/check.h"

photic_status slots_find(slot_list *slots, const char *things, size_t count, size_t limit,
                         uint32_t *first, photic_error *error) {
    size_t length = slots->states.count;
    if (slots->vacant == 0)
        slots->search_start = length;
    while (slot_is_filled(slots, slots->search_start))
        slots->search_start++;
    size_t start = slots->search_start;
    for (size_t next = start; next < MIN(start + count, length); next++)
        if (slot_is_filled(slots, next))
            start = next + 1;
    TRY(check_count(things, start + count, limit, error));
    *first = (uint32_t)start;
    return ARRAY_RESERVE(slots->states, start + count) ? PHOTIC_OK : FAIL_MEMORY(error);
}

size_t slots_fill(slot_list *slots, uint32_t index) {
    if (index < slots->states.count)
        slots->vacant--;
    else
        slots->states.count++;
    slots->states.items[index] = SLOT_HELD;
    return slots->states.count;
}

size_t slots_vacate(slot_list *slots, uint32_t index) {
    slots->states.items[index] = SLOT_VACANT;
    slots->vacant++;
    for (; slots->states.count && !slot_is_filled(slots, slots->states.count - 1); slots->vacant--)
        slots->states.count--;
    slots->search_start = MIN(slots->search_start, MIN(index, slots->states.count));
    return slots->states.count;
}

photic_status slot_check(const slot_list *slots, const char *noun, size_t index,
                         photic_error *error) {
    TRY(check_index(noun, index, slots->states.count, error));
    return slot_is_filled(slots, index) ? PHOTIC_OK
                                        : FAIL_INPUT(error, "%s %zu has been removed", noun, index);
}
