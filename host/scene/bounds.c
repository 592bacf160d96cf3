/* The scene's bounds, which shrink only when an instance that touches them changes. */
#include "base/threads.h"
#include "scene/changes.h"
#include "scene/reach.h"
#include "scene/store.h"

void scene_hold(photic_scene *scene, uint32_t instance) {
    box3 before = scene->bounds_hold_anything ? scene->bounds : box3_empty();
    box3 bounds =
        instance_room(scene, &scene->instances.items[instance], before, &scene->vertices_measured);
    for (int axis = 0; axis < 3; axis++) {
        if (vec3_at(bounds.low, axis) < vec3_at(before.low, axis))
            scene->outermost[axis] = instance;
        if (vec3_at(bounds.high, axis) > vec3_at(before.high, axis))
            scene->outermost[3 + axis] = instance;
    }
    scene->bounds_hold_anything = vec3_is_finite(bounds.low);
    scene->bounds = scene->bounds_hold_anything ? bounds : (box3){0};
}

static bool has_outermost(const photic_scene *scene, const index_list *instances) {
    for (size_t i = 0; i < instances->count; i++)
        for (size_t side = 0; side < COUNT_OF(scene->outermost); side++)
            if (instances->items[i] == scene->outermost[side])
                return true;
    return false;
}

static void measure_anew(photic_scene *scene) {
    change_lists changes;
    if (changes_list(scene, scene->measured, 0, &changes, NULL) != PHOTIC_OK ||
        has_outermost(scene, &changes.instances))
        changes.is_known = false;
    scene->bounds_hold_anything &= changes.is_known;
    scene->bounds = scene->bounds_hold_anything ? scene->bounds : (box3){0};
    scene->vertices_measured = 0;
    index_set changed = changes_among(&changes, &changes.instances, scene->instances.count);
    for (size_t i = 0; i < changed.count; i++)
        scene_hold(scene, index_at(changed, i));
    changes_release(&changes);
    scene->measured = scene->revision;
    scene->bounds_are_stale = false;
}

/* Readers may come together, and the first does the work. */
void scene_measure(const photic_scene *scene) {
    threads_lock(&scene->memo->lock);
    if (scene->bounds_are_stale)
        measure_anew((photic_scene *)scene);
    threads_unlock(&scene->memo->lock);
}
