#include "flatten/flat_scene.h"
#include "scene/reach.h"

enum {
    /* A copy of this many primitives is no bigger than a placement, and is quicker to trace. */
    ALWAYS_COPIED = 2,
    /* A scene whose thaws keep costing a new still tree is better off without one. */
    MOST_REBUILDS = 3,
    /* The still tree is built again, to free its memory, once it has lost so much more than it has.
     */
    PRUNED_PER_KEPT = 3,
    /* Device space is looked at again when the scene's reach has changed by the first factor, and
     * its unit may be off by the second. */
    REACH_SLACK = 4,
    UNIT_SLACK = 256,
    FAR_VIEWS = 16
};

/* The instances of one run of shapes. Runs that start at the same shape form a list. */
typedef struct run {
    uint32_t shape_count, uses, next;
} run;

typedef struct run_table {
    run *runs; /* one for each shape, then the rest of the lists */
    uint32_t count;
} run_table;

static run *run_of(run_table *table, const instance *instance) {
    run *found = &table->runs[instance->first_shape];
    while (found->shape_count && found->shape_count != instance->run_length) {
        if (!found->next)
            found->next = table->count++;
        found = &table->runs[found->next];
    }
    found->shape_count = instance->run_length;
    return found;
}

static uint64_t primitives_of(const photic_scene *scene, const instance *instance) {
    return run_primitives(scene, instance->first_shape, instance->run_length);
}

static box3 visible_bounds(const photic_scene *scene, const instance *instance) {
    return transform_box(&instance->to_world,
                         run_bounds(scene, instance->first_shape, instance->shape_count));
}

static bool needs_own_tree(const photic_scene *scene, const instance *instance, uint32_t uses) {
    for (uint32_t i = 0; i < instance->run_length; i++)
        if (scene->shapes.items[instance->first_shape + i].radii &&
            transform_stretch(&instance->to_world) > 1e-7)
            return true;
    return uses > 1 && primitives_of(scene, instance) > ALWAYS_COPIED;
}

static bool has_changed(const photic_scene *scene, const instance *instance) {
    return instance->edited || instance->run_length == 0 ||
           (scene->revisions[ASPECT_VERTICES] &&
            run_edited(scene, instance->first_shape, instance->run_length));
}

static photic_status thaw(scene_plan *plan, planned_instance *planned, flat_update *update,
                          photic_error *error) {
    if (planned->is_loose)
        return PHOTIC_OK;
    planned->is_loose = plan->has_thawed = update->layout = true;
    plan->still_primitives -= planned->primitives;
    plan->pruned_primitives += planned->primitives;
    return ARRAY_PUSH(update->thawed,
                      (part_run){planned->first_part, planned->part_count, planned->bounds})
               ? PHOTIC_OK
               : FAIL_MEMORY(error);
}

/* Lines the plan up with the scene's instances. Both lists are in the order of adding. */
static photic_status follow_instances(flat_scene *flat, flat_update *update, photic_error *error) {
    const photic_scene *scene = flat->scene;
    planned_instance *planned = flat->plan.instances.items;
    /* None leaves the list unless the changes are unknown. */
    size_t old_count = flat->plan.instances.count, old = update->changes.is_known ? old_count : 0;
    for (size_t i = old; i <= scene->instances.count; i++) {
        uint64_t added = i < scene->instances.count ? scene->instances.items[i].added : UINT64_MAX;
        for (; old < old_count && planned[old].added < added; old++) {
            update->emitters |= planned[old].glow != 0;
            TRY(thaw(&flat->plan, &planned[old], update, error));
        }
        if (added != UINT64_MAX)
            planned[i] = old < old_count ? planned[old++]
                                         : (planned_instance){.added = added, .is_loose = true};
    }
    flat->plan.instances.count = scene->instances.count;
    return PHOTIC_OK;
}

static photic_status thaw_changed(flat_scene *flat, flat_update *update, photic_error *error) {
    planned_instance *planned = flat->plan.instances.items;
    index_set changed = changed_instances(flat, update);
    for (size_t n = 0; flat->plan.still_primitives && n < changed.count; n++) {
        uint32_t i = index_at(changed, n);
        const instance *instance = &flat->scene->instances.items[i];
        /* Another material may open holes in what hid a repeat. */
        bool uncovers = flat->still.lacks_repeats && instance->material != planned[i].material;
        if (!planned[i].is_loose &&
            (uncovers || planned[i].is_posed || has_changed(flat->scene, instance)))
            TRY(thaw(&flat->plan, &planned[i], update, error));
    }
    return PHOTIC_OK;
}

/* Whether unchanged newcomers outweigh the still tree, so that building it again costs little more
 * than their own trees would. That is how a scene that is filled late gets the best tree too. */
static bool newcomers_should_settle(const flat_scene *flat, index_set changed) {
    const scene_plan *plan = &flat->plan;
    uint64_t primitives = 0;
    for (size_t n = 0; !plan->has_thawed && n < changed.count; n++) {
        uint32_t i = index_at(changed, n);
        const instance *instance = &flat->scene->instances.items[i];
        if (plan->instances.items[i].is_loose && !plan->instances.items[i].is_posed &&
            !has_changed(flat->scene, instance))
            primitives += primitives_of(flat->scene, instance);
    }
    return primitives > plan->still_primitives;
}

static photic_status find_prototype(flat_scene *flat, const instance *instance, prototype **found,
                                    photic_error *error) {
    prototype **link = &flat->shapes.items[instance->first_shape].prototypes;
    while (*link && (*link)->shape_count != instance->run_length)
        link = &(*link)->next;
    prototype fresh = {.first_shape = instance->first_shape, .shape_count = instance->run_length};
    if (!*link)
        *link = memory_duplicate(&fresh, 1, sizeof fresh);
    *found = *link;
    return *found ? PHOTIC_OK : FAIL_MEMORY(error);
}

static photic_status number_instance(flat_scene *flat, size_t index, bool is_copied,
                                     photic_error *error) {
    scene_plan *plan = &flat->plan;
    const instance *instance = &flat->scene->instances.items[index];
    planned_instance *planned = &plan->instances.items[index];
    if (instance->run_length > CHILD_INDEX - plan->part_count)
        return FAIL_INPUT(error, "the scene places more than %u shapes", CHILD_INDEX);
    planned->first_part = plan->part_count;
    planned->placement = plan->placement_count;
    planned->material = instance->material;
    planned->prototype = NULL;
    plan->part_count += instance->run_length;
    if (instance->run_length == 0)
        return PHOTIC_OK;
    plan->placement_count +=
        !planned->is_loose && (!is_copied || !keeps_directions(&instance->to_world));
    return is_copied ? PHOTIC_OK : find_prototype(flat, instance, &planned->prototype, error);
}

/* Chooses the still instances, and numbers everything. */
static photic_status settle(flat_scene *flat, photic_error *error) {
    const photic_scene *scene = flat->scene;
    const instance *instances = scene->instances.items;
    scene_plan *plan = &flat->plan;
    run_table table = {
        memory_allocate_zeroed(scene->shapes.count + scene->instances.count, sizeof(run)),
        (uint32_t)scene->shapes.count};
    if (!table.runs)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < scene->instances.count; i++)
        if (instances[i].run_length)
            run_of(&table, &instances[i])->uses++;
    plan->part_count = plan->placement_count = 0;
    plan->still_primitives = 0;
    photic_status status = PHOTIC_OK;
    for (size_t i = 0; i < scene->instances.count && status == PHOTIC_OK; i++) {
        planned_instance *planned = &plan->instances.items[i];
        planned->is_loose = planned->is_posed || has_changed(scene, &instances[i]) ||
                            (plan->has_thawed && planned->is_loose) ||
                            plan->rebuilds > MOST_REBUILDS;
        if (!planned->is_loose) {
            planned->part_count = instances[i].run_length;
            plan->still_primitives += planned->primitives = primitives_of(scene, &instances[i]);
            planned->bounds = visible_bounds(scene, &instances[i]);
        }
        bool is_copied = !planned->is_loose &&
                         !needs_own_tree(scene, &instances[i], run_of(&table, &instances[i])->uses);
        status = number_instance(flat, i, is_copied, error);
    }
    free(table.runs);
    plan->settled_at = scene->revision;
    plan->settled_parts = plan->part_count;
    plan->settled_placements = plan->placement_count;
    return status;
}

/* Those that have thawed keep their parts, and need only a tree. */
static photic_status number_newcomers(flat_scene *flat, index_set changed, photic_error *error) {
    scene_plan *plan = &flat->plan;
    plan->part_count = plan->settled_parts;
    plan->placement_count = plan->settled_placements;
    for (size_t n = 0; n < changed.count; n++) {
        uint32_t i = index_at(changed, n);
        const instance *instance = &flat->scene->instances.items[i];
        planned_instance *planned = &plan->instances.items[i];
        if (planned->added > plan->settled_at)
            TRY(number_instance(flat, i, false, error));
        else if (planned->is_loose && !planned->prototype && instance->run_length)
            TRY(find_prototype(flat, instance, &planned->prototype, error));
    }
    return PHOTIC_OK;
}

static photic_status list_loose(flat_scene *flat, index_set changed, photic_error *error) {
    scene_plan *plan = &flat->plan;
    plan->loose.count = plan->all_loose.count = 0;
    for (size_t n = 0; n < changed.count; n++) {
        uint32_t i = index_at(changed, n);
        const instance *instance = &flat->scene->instances.items[i];
        if (instance->run_length == 0)
            plan->instances.items[i].prototype = NULL;
        if (plan->instances.items[i].is_loose &&
            (!ARRAY_PUSH(plan->all_loose, i) ||
             (instance->shape_count && !ARRAY_PUSH(plan->loose, i))))
            return FAIL_MEMORY(error);
    }
    return PHOTIC_OK;
}

/* Loose instances' placements follow the still ones, and those of the posed come last. */
static void place_loose(flat_scene *flat) {
    scene_plan *plan = &flat->plan;
    for (int posed = 0; posed < 2; posed++)
        for (size_t i = 0; i < plan->all_loose.count; i++) {
            planned_instance *planned = &plan->instances.items[plan->all_loose.items[i]];
            if (planned->prototype && planned->is_posed == posed)
                planned->placement = plan->placement_count++;
        }
}

/* Says whether the posed instances are others than before. */
static bool mark_posed(flat_scene *flat, const posing *posing) {
    bool differs = false;
    for (size_t i = 0, next = 0; i < flat->plan.instances.count; i++) {
        bool is_posed = next < posing->posed.count && posing->posed.items[next].index == i;
        next += is_posed;
        differs |= flat->plan.instances.items[i].is_posed != is_posed;
        flat->plan.instances.items[i].is_posed = is_posed;
    }
    flat->plan.posed_count = (uint32_t)posing->posed.count;
    return differs;
}

/* Of the visible instances that are loose, or else of those that are still. */
static double reach_of(const flat_scene *flat, bool loose) {
    const scene_plan *plan = &flat->plan;
    box3 bounds = box3_empty();
    for (size_t i = 0; i < (loose ? plan->loose.count : plan->instances.count); i++) {
        const instance *instance = &flat->scene->instances.items[loose ? plan->loose.items[i] : i];
        if (loose || !plan->instances.items[i].is_loose)
            bounds = box3_join(bounds, visible_bounds(flat->scene, instance));
    }
    return fmax(space_reach(flat->space, bounds), 0);
}

static bool is_near(double a, double b, double factor) {
    return a <= factor * b && b <= factor * a;
}

static bool has_far_detail(const flat_scene *flat) {
    scene_detail detail = flat_detail(flat);
    return detail.spread > 0 &&
           vec3_length(vec3_sub(detail.center, flat->space.center)) > UNIT_SLACK * detail.spread;
}

/* A job's views may lie anywhere, but seldom so far off that a new still tree is worth making. */
static void choose_space_for_views(flat_scene *flat, const photic_scene *shown,
                                   flat_update *update) {
    double size = box3_diagonal(shown->bounds) * flat->space.scale;
    if (!update->still && space_reach(flat->space, shown->bounds) <= FAR_VIEWS * size &&
        is_near(size, 1, UNIT_SLACK * UNIT_SLACK))
        return;
    flat->space = space_for(shown, shown->instances.items, 0, shown->instances.count);
    update->still = update->layout = update->materials = true;
    flat->plan.still_reach = reach_of(flat, false);
    /* Unless the scene's own poses lie among the views', it will want its own space back. */
    double own = fmax(flat->plan.still_reach, reach_of(flat, true));
    flat->plan.reach = fmin(own, FAR_VIEWS * space_reach(flat->space, shown->bounds));
}

/* A new space needs a new still tree, so the old one stays while it serves about as well. */
static void choose_space(flat_scene *flat, flat_update *update) {
    const photic_scene *scene = flat->scene;
    scene_plan *plan = &flat->plan;
    if (!update->still && !(update->layout && has_far_detail(flat)) &&
        is_near(fmax(plan->still_reach, reach_of(flat, true)), plan->reach, REACH_SLACK))
        return;
    space best = space_for(scene, scene->instances.items, 0, scene->instances.count);
    if (update->still || vec3_length(vec3_sub(best.center, flat->space.center)) > 0 ||
        !is_near(best.scale, flat->space.scale, UNIT_SLACK)) {
        flat->space = best;
        update->still = update->layout = update->materials = true;
        plan->still_reach = reach_of(flat, false);
    }
    plan->reach = fmax(plan->still_reach, reach_of(flat, true));
}

photic_status plan_update(flat_scene *flat, flat_update *update, photic_error *error) {
    scene_plan *plan = &flat->plan;
    if (!ARRAY_RESERVE(plan->instances, flat->scene->instances.count))
        return FAIL_MEMORY(error);
    if (update->layout)
        TRY(follow_instances(flat, update, error));
    if (flat->window.posing)
        update->layout |= mark_posed(flat, flat->window.posing);
    TRY(thaw_changed(flat, update, error));
    if (update->layout && update->changes.is_known)
        TRY(index_list_merge(&update->changes.instances, &plan->all_loose, error));
    /* A tree that left repeats out may now need them. */
    bool rebuilds = update->thawed.count &&
                    (flat->still.lacks_repeats ||
                     plan->pruned_primitives > PRUNED_PER_KEPT * plan->still_primitives);
    plan->rebuilds += rebuilds;
    update->still |= rebuilds || (update->layout &&
                                  newcomers_should_settle(flat, changed_instances(flat, update)));
    update->layout |= update->still;
    update->changes.is_known &= !update->still;
    if (update->layout) {
        index_set changed = changed_instances(flat, update);
        TRY(update->still ? settle(flat, error) : number_newcomers(flat, changed, error));
        TRY(list_loose(flat, changed, error));
        place_loose(flat);
    }
    if (flat->window.posing)
        choose_space_for_views(flat, &flat->window.posing->shown, update);
    else
        choose_space(flat, update);
    update->changes.is_known &= !update->still;
    return PHOTIC_OK;
}
