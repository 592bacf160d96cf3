#include "scene/changes.h"

photic_status index_list_merge(index_list *list, const index_list *more, photic_error *error) {
    if (more->count == 0)
        return PHOTIC_OK;
    size_t own = list->count, other = more->count, end = own + other, first = end;
    if (!ARRAY_RESERVE(*list, end))
        return FAIL_MEMORY(error);
    uint32_t *items = list->items;
    while (other > 0) {
        uint32_t next = more->items[other - 1];
        next = own > 0 ? MAX(next, items[own - 1]) : next;
        own -= own > 0 && items[own - 1] == next;
        other -= more->items[other - 1] == next;
        items[--first] = next;
    }
    memmove(items + own, items + first, (end - first) * sizeof *items);
    list->count = own + end - first;
    return PHOTIC_OK;
}

static int compare_indices(const void *a, const void *b) {
    uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
    return (x > y) - (x < y);
}

static void put_in_order(index_list *list) {
    if (list->count < 2)
        return;
    qsort(list->items, list->count, sizeof *list->items, compare_indices);
    size_t kept = 1;
    for (size_t i = 1; i < list->count; i++)
        if (list->items[i] != list->items[kept - 1])
            list->items[kept++] = list->items[i];
    list->count = kept;
}

static bool uses_marked(const photic_scene *scene, const instance *placed, const bool *shapes,
                        const bool *materials) {
    for (uint32_t k = placed->first_shape; k < placed->first_shape + placed->run_length; k++)
        if (shapes[k] ||
            (materials && materials[instance_material(placed, &scene->shapes.items[k])]))
            return true;
    return false;
}

/* What is new has only new users, which are listed already. */
static photic_status add_users(const photic_scene *scene, uint64_t since, size_t old_materials,
                               change_lists *changes, photic_error *error) {
    bool by_material = changes->materials.count && changes->materials.items[0] < old_materials;
    if (!by_material && scene->revisions[ASPECT_VERTICES] <= since)
        return PHOTIC_OK;
    bool *shapes = memory_allocate_zeroed(scene->shapes.count + scene->materials.count, 1);
    if (!shapes)
        return FAIL_MEMORY(error);
    bool *materials = shapes + scene->shapes.count, has_room = true;
    for (size_t i = 0; i < changes->shapes.count; i++)
        shapes[changes->shapes.items[i]] = true;
    for (size_t i = 0; i < changes->materials.count; i++)
        materials[changes->materials.items[i]] = true;
    index_list users = {0};
    for (uint32_t i = 0; has_room && i < scene->instances.count; i++)
        if (uses_marked(scene, &scene->instances.items[i], shapes, by_material ? materials : NULL))
            has_room = ARRAY_PUSH(users, i);
    photic_status status =
        has_room ? index_list_merge(&changes->instances, &users, error) : FAIL_MEMORY(error);
    free(shapes);
    free(users.items);
    return status;
}

photic_status changes_list(const photic_scene *scene, uint64_t since, size_t old_materials,
                           change_lists *changes, photic_error *error) {
    *changes = (change_lists){0};
    if (since == 0 || scene->revision - since > JOURNAL_LENGTH)
        return PHOTIC_OK;
    for (uint64_t revision = since + 1; revision <= scene->revision; revision++) {
        scene_change change = scene->journal[revision % JOURNAL_LENGTH];
        if (change.aspect >= ASPECT_LIGHTS)
            continue;
        index_list *list = change.aspect <= ASPECT_POSES      ? &changes->instances
                           : change.aspect <= ASPECT_VERTICES ? &changes->shapes
                                                              : &changes->materials;
        /* Sorting more than this would cost more than the passes that it saves. */
        if (change.end - change.first + list->count > 2 * (size_t)JOURNAL_LENGTH)
            return PHOTIC_OK;
        for (uint32_t i = change.first; i < change.end; i++)
            if (!ARRAY_PUSH(*list, i))
                return FAIL_MEMORY(error);
    }
    changes->is_known = true;
    put_in_order(&changes->instances);
    put_in_order(&changes->shapes);
    put_in_order(&changes->materials);
    return add_users(scene, since, old_materials, changes, error);
}

void changes_release(change_lists *changes) {
    free(changes->instances.items);
    free(changes->shapes.items);
    free(changes->materials.items);
}
