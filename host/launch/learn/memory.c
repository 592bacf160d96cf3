#include "launch/learn/memory.h"

#include <string.h>

photic_status learned_tables_send(device *device, learned_tables *tables, photic_error *error) {
    return device_buffer_create(device, tables->memory.bytes, tables->memory.size, &tables->buffer,
                                error);
}

void learned_tables_release(learned_tables *tables) {
    device_buffer_destroy(tables->buffer);
    free(tables->memory.bytes);
    *tables = (learned_tables){0};
}

static void forget_view(learned_view *view) {
    for (int i = 0; i < COURSES; i++)
        learned_tables_release(&view->for_pictures[i]);
    learned_tables_release(&view->for_pilots);
    free(view->key.bytes);
    *view = (learned_view){0};
}

void learned_forget(learned_views *all) {
    for (int i = 0; i < REMEMBERED_VIEWS; i++)
        forget_view(&all->views[i]);
}

static bool is_of(const learned_view *view, memory_block key, const float_image *sky) {
    return view->key.bytes && view->sky == sky && view->key.size == key.size &&
           memcmp(view->key.bytes, key.bytes, key.size) == 0;
}

photic_status learned_recall(learned_views *all, memory_block key, const float_image *sky,
                             photic_error *error) {
    size_t place = 0;
    while (place + 1 < REMEMBERED_VIEWS && !is_of(&all->views[place], key, sky))
        place++;
    learned_view found = all->views[place];
    memmove(all->views + 1, all->views, place * sizeof found);
    all->views[0] = found;
    if (is_of(&found, key, sky))
        return PHOTIC_OK;
    forget_view(all->views);
    all->views[0] =
        (learned_view){.key = {memory_duplicate(key.bytes, key.size, 1), key.size}, .sky = sky};
    return all->views[0].key.bytes ? PHOTIC_OK : FAIL_MEMORY(error);
}
