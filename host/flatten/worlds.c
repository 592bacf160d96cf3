/* One world a view. Each has its own placements for the posed instances, and its own loose tree;
 * all share every other tree. */
#include "flatten/flat_scene.h"

enum {
    /* The worlds that are made at a time hold about this many loose instances in all. */
    WINDOW_INSTANCES = 1 << 18,
    PARALLEL_WORLD_INSTANCES = 1024
};

uint32_t flat_window_views(const posing *posing) {
    /* Any instance may be loose, but those that have been edited are a good guess. */
    size_t loose = posing->posed.count + 1;
    for (size_t i = 0; i < posing->scene->instances.count; i++)
        loose += posing->scene->instances.items[i].edited > 0;
    return (uint32_t)MAX(WINDOW_INSTANCES / loose, 1);
}

photic_status flat_drop_worlds(flat_scene *flat, photic_error *error) {
    /* From the end, so that each gap joins the one after it. */
    while (flat->worlds.count) {
        flat_world *world = &flat->worlds.items[flat->worlds.count - 1];
        TRY(buffer_give_back(&flat->buffers[BUFFER_NODES], &world->join, error));
        TRY(planted_remove(&world->loose, flat_ground(flat), error));
        flat->worlds.count--;
    }
    return PHOTIC_OK;
}

void flat_scene_plan_worlds(flat_scene *flat, const view_window *window) {
    flat->window = *window;
}

static photic_status place_world(flat_scene *flat, const posing *posing, uint32_t view,
                                 photic_error *error) {
    for (size_t i = 0; i < posing->posed.count; i++) {
        const planned_instance *planned = &flat->plan.instances.items[posing->posed.items[i].index];
        transform to_world = posing_transform(posing, view, i);
        if (!write_placement(
                flat, planned, &to_world,
                flat_placement(flat, planned->placement + flat_world_shift(flat, view))))
            return FAIL_TOO_SMALL(error);
    }
    return PHOTIC_OK;
}

static photic_status build_world(flat_scene *flat, const posing *posing, uint32_t view,
                                 photic_error *error) {
    const scene_plan *plan = &flat->plan;
    TRY(place_world(flat, posing, view, error));
    if (plan->loose.count == 0)
        return PHOTIC_OK;
    planted_tree *tree = &flat->worlds.items[view - flat->window.first].loose;
    TRY(planted_create(tree, tree_layout_of(flat->layout), NULL, 0, plan->loose.count, false,
                       error));
    for (size_t i = 0; i < plan->loose.count; i++) {
        const planned_instance *planned = &plan->instances.items[plan->loose.items[i]];
        tree_instance *item = &tree->host->instances[i];
        *item = flat->loose.host->instances[i];
        if (!planned->is_posed)
            continue;
        item->placement += flat_world_shift(flat, view);
        item->box =
            planted_box_under(&planned->prototype->tree, flat_placement(flat, item->placement));
    }
    return planted_build(tree, BVH_QUICK, error);
}

static photic_status make_room(flat_scene *flat, size_t views, photic_error *error) {
    const scene_plan *plan = &flat->plan;
    size_t count = views * plan->posed_count, size = sizeof(placement_record);
    if (count > CHILD_INDEX - plan->placement_count)
        return FAIL_INPUT(error, "the views pose too many instances");
    flat_buffer *placements = &flat->buffers[BUFFER_PLACEMENTS];
    placements->size = plan->placement_count * size;
    TRY(buffer_take(placements, count * size, &(byte_range){0}, error));
    return ARRAY_RESERVE(flat->worlds, views) ? PHOTIC_OK : FAIL_MEMORY(error);
}

photic_status flatten_worlds(flat_scene *flat, flat_update *update, photic_error *error) {
    const view_window *window = &flat->window;
    const posing *posing = window->posing;
    uint32_t count = window->end - window->first, first_bad = window->end;
    /* The flow of the last view needs the placements of the next. */
    bool has_next = window->end < posing->job->view_count;
    TRY(make_room(flat, (size_t)count + has_next, error));
    for (; flat->worlds.count < count; flat->worlds.count++)
        flat->worlds.items[flat->worlds.count] = (flat_world){0};
    if (has_next)
        TRY(place_world(flat, posing, window->end, error));
#pragma omp parallel for schedule(guided) reduction(min                                            \
                                                    : first_bad)                                   \
    num_threads(threads_for_brief_work(count > 1 && count * flat->plan.loose.count >=              \
                                                        PARALLEL_WORLD_INSTANCES))
    for (uint32_t view = window->first; view < window->end; view++)
        if (build_world(flat, posing, view, NULL) != PHOTIC_OK)
            first_bad = MIN(first_bad, view);
    for (uint32_t view = first_bad; view < window->end; view++)
        TRY(build_world(flat, posing, view, error));
    update->unplanted.count = 0;
    for (uint32_t i = 0; flat->plan.loose.count && i < count; i++)
        TRY(flat_note_tree(flat, &flat->worlds.items[i].loose, update, error));
    TRY(plant_trees(update->unplanted.items, update->unplanted.count, flat_ground(flat), error));
    for (flat_world *world = flat->worlds.items; world < flat->worlds.items + count; world++)
        TRY(flat_join(flat, &world->loose, &world->join, &world->root, error));
    return PHOTIC_OK;
}
