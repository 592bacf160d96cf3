#include "scene/access.h"

#include <stdatomic.h>

/* `users` counts the readers, or is this. */
enum {
    BEING_EDITED = -1
};

static photic_status fail_in_use(int users, photic_error *error) {
    if (users == BEING_EDITED)
        return FAIL_INPUT(error, "another thread is editing the scene");
    return FAIL_INPUT(error, "the scene cannot be edited while a render or a query is reading it");
}

photic_status scene_begin_edit(photic_scene *scene, photic_error *error) {
    int users = 0;
    return atomic_compare_exchange_strong(&scene->users, &users, BEING_EDITED)
               ? PHOTIC_OK
               : fail_in_use(users, error);
}

photic_status scene_end_edit(photic_scene *scene, photic_status status) {
    atomic_store_explicit(&scene->users, 0, memory_order_release);
    return status;
}

photic_status scene_begin_reading(const photic_scene *scene, photic_error *error) {
    atomic_int *count = (atomic_int *)&scene->users;
    int users = atomic_load(count);
    while (users != BEING_EDITED)
        if (atomic_compare_exchange_weak(count, &users, users + 1))
            return PHOTIC_OK;
    return fail_in_use(users, error);
}

photic_status scene_end_reading(const photic_scene *scene, photic_status status) {
    atomic_fetch_sub((atomic_int *)&scene->users, 1);
    return status;
}

photic_status scene_turn_to_editing(photic_scene *scene, photic_error *error) {
    int users = 1;
    return atomic_compare_exchange_strong(&scene->users, &users, BEING_EDITED)
               ? PHOTIC_OK
               : fail_in_use(users, error);
}

photic_status scene_return_to_reading(photic_scene *scene, photic_status status) {
    atomic_store_explicit(&scene->users, 1, memory_order_release);
    return status;
}
