/* Which indices of one of the scene's lists are in use. An index lasts as long as its item, and is
 * then given out again, so a scene that keeps changing does not grow. */
#ifndef PHOTIC_SCENE_SLOTS_H
#define PHOTIC_SCENE_SLOTS_H

#include "base/error.h"
#include "base/memory.h"

typedef enum slot_state {
    SLOT_VACANT,
    SLOT_HELD,
    SLOT_RELEASED, /* lives only while something uses it */
    SLOT_UNUSED    /* released, and not found in use so far by scene_tidy */
} slot_state;

/* Its last slot is never vacant. */
typedef struct slot_list {
    ARRAY(uint8_t) states;
    size_t vacant;
    size_t search_start; /* no slot below it is vacant */
} slot_list;

/* Finds the lowest `count` vacant slots in a row, and makes room for them. */
photic_status slots_find(slot_list *slots, const char *things, size_t count, size_t limit,
                         uint32_t *first, photic_error *error);
/* These two give the list's new length. */
size_t slots_fill(slot_list *slots, uint32_t index);
size_t slots_vacate(slot_list *slots, uint32_t index);

static inline bool slot_is_filled(const slot_list *slots, size_t index) {
    return index < slots->states.count && slots->states.items[index] != SLOT_VACANT;
}

static inline size_t slots_filled(const slot_list *slots) {
    return slots->states.count - slots->vacant;
}

/* That `index` is one of the things called `noun`. */
photic_status slot_check(const slot_list *slots, const char *noun, size_t index,
                         photic_error *error);

#endif
