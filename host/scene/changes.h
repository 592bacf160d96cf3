/* Which of a scene's things have changed, so that a small edit needs no pass over them all. */
#ifndef PHOTIC_SCENE_CHANGES_H
#define PHOTIC_SCENE_CHANGES_H

#include "scene/scene.h"

typedef ARRAY(uint32_t) index_list;

/* Some indices in order, or with `items` NULL, all below the count. */
typedef struct index_set {
    const uint32_t *items;
    size_t count;
} index_set;

static inline uint32_t index_at(index_set set, size_t place) {
    return set.items ? set.items[place] : (uint32_t)place;
}

/* Each list is in order. The instances include those whose shapes or materials have changed. */
typedef struct change_lists {
    bool is_known; /* or else anything may have changed */
    index_list instances, shapes, materials;
} change_lists;

/* Since a revision at which the scene had `old_materials`. Release them even after a failure. */
photic_status changes_list(const photic_scene *scene, uint64_t since, size_t old_materials,
                           change_lists *changes, photic_error *error);
void changes_release(change_lists *changes);

/* One of the lists, or all of `total`. */
static inline index_set changes_among(const change_lists *changes, const index_list *list,
                                      size_t total) {
    return changes->is_known ? (index_set){list->items, list->count} : (index_set){NULL, total};
}

/* Adds to a list those of another. Both are in order. */
photic_status index_list_merge(index_list *list, const index_list *more, photic_error *error);

#endif
