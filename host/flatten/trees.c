/* The still tree, the loose one, and the root above them. */
#include "flatten/flat_scene.h"
#include "scene/identity.h"

enum {
    PARALLEL_INSTANCES = 2048
};

static tree_instance as_placed(const flat_scene *flat, const planned_instance *planned) {
    return (tree_instance){
        planted_box_under(&planned->prototype->tree, flat_placement(flat, planned->placement)),
        planned->placement, .identity = planned->added};
}

static uint64_t owner_of(const flat_scene *flat, const instance *placed) {
    return flat->keeps_objects_whole ? hash_mix(placed->object) : 0;
}

static photic_status build_still(flat_scene *flat, flat_update *update, photic_error *error) {
    const planned_instance *planned = flat->plan.instances.items;
    const instance *instances = flat->scene->instances.items;
    size_t count = flat->plan.instances.count, uses = 0, copied = 0;
    flat->plan.pruned_primitives = 0;
    if (flat->plan.still_primitives == 0)
        return planted_remove(&flat->still, flat_ground(flat), error);
    for (size_t i = 0; i < count; i++) {
        uses += planned[i].prototype && !planned[i].is_loose;
        copied += planned[i].prototype ? 0 : instances[i].shape_count;
    }
    leaf_shape *copies = memory_allocate(copied, sizeof *copies), *copy = copies;
    if (!copies)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < count; i++)
        for (uint32_t k = 0; !planned[i].prototype && k < instances[i].shape_count; k++) {
            *copy = copied_shape(flat, i, k);
            copy++->owner = owner_of(flat, &instances[i]);
        }
    photic_status status = planted_create(&flat->still, tree_layout_of(flat->layout), copies,
                                          copied, uses, false, error);
    free(copies);
    TRY(status);
    tree_instance *next = flat->still.host->instances;
    for (size_t i = 0; i < count; i++)
        if (planned[i].prototype && !planned[i].is_loose) {
            *next = as_placed(flat, &planned[i]);
            next++->identity =
                placed_identity((uintptr_t)planned[i].prototype + owner_of(flat, &instances[i]),
                                &instances[i].to_world, instances[i].material);
        }
    TRY(planted_build(&flat->still, flat_effort(flat), error));
    return flat_note_tree(flat, &flat->still, update, error);
}

static bool has_moved(const flat_scene *flat, uint32_t index) {
    return MAX(flat->scene->instances.items[index].edited,
               flat->plan.instances.items[index].prototype->changed) > flat->revision;
}

/* Whether the loose tree has a leaf for just the placements that are in use. */
static bool loose_tree_fits(const flat_scene *flat) {
    const tree *old = flat->loose.host;
    const scene_plan *plan = &flat->plan;
    bool fits = old && old->input.count == plan->loose.count;
    for (size_t i = 0; fits && i < plan->loose.count; i++)
        fits = old->instances[i].placement == plan->instances.items[plan->loose.items[i]].placement;
    return fits;
}

static photic_status build_loose(flat_scene *flat, flat_update *update, photic_error *error) {
    const scene_plan *plan = &flat->plan;
    if (plan->loose.count == 0)
        return planted_remove(&flat->loose, flat_ground(flat), error);
    bool refits = !update->still && loose_tree_fits(flat);
    if (!refits)
        TRY(planted_create(&flat->loose, tree_layout_of(flat->layout), NULL, 0, plan->loose.count,
                           true, error));
    for (size_t i = 0; i < plan->loose.count; i++) {
        uint32_t index = plan->loose.items[i];
        flat->loose.host->instances[i] = as_placed(flat, &plan->instances.items[index]);
        if (has_moved(flat, index))
            note_moved_emitter(flat, index, update);
    }
    bvh_effort effort = plan->loose.count < PARALLEL_INSTANCES ? BVH_MEDIUM : BVH_QUICK;
    TRY(refits ? planted_refit(&flat->loose, flat_ground(flat), error)
               : planted_build(&flat->loose, effort, error));
    return flat_note_tree(flat, &flat->loose, update, error);
}

/* Gives the loose instances that have moved, or whose trees have, new placements and boxes. */
static photic_status move_loose(flat_scene *flat, flat_update *update, photic_error *error) {
    const scene_plan *plan = &flat->plan;
    size_t moved = 0;
    for (size_t i = 0; i < plan->loose.count; i++) {
        uint32_t index = plan->loose.items[i];
        if (!has_moved(flat, index))
            continue;
        moved++;
        flat_touch(flat, BUFFER_PLACEMENTS, plan->instances.items[index].placement, 1,
                   sizeof(placement_record));
        note_moved_emitter(flat, index, update);
    }
    if (moved == 0)
        return PHOTIC_OK;
    bool failed = false;
#pragma omp parallel for schedule(dynamic, 256) reduction(||                                       \
                                                          : failed)                                \
    num_threads(threads_for_brief_work(moved >= PARALLEL_INSTANCES))
    for (size_t i = 0; i < plan->loose.count; i++) {
        uint32_t index = plan->loose.items[i];
        const planned_instance *planned = &plan->instances.items[index];
        if (!has_moved(flat, index))
            continue;
        failed =
            failed || !write_placement(flat, planned, &flat->scene->instances.items[index].to_world,
                                       flat_placement(flat, planned->placement));
        flat->loose.host->instances[i] = as_placed(flat, planned);
    }
    if (failed)
        return FAIL_TOO_SMALL(error);
    TRY(planted_refit(&flat->loose, flat_ground(flat), error));
    return flat_note_tree(flat, &flat->loose, update, error);
}

/* Placements are written before their prototypes are planted, as the trees above need them.
 * Revisions do not tell which are new, since a job's poses bring new ones without an edit. */
static void link_prototypes(flat_scene *flat, index_set changed) {
    for (size_t n = 0; n < changed.count; n++) {
        const planned_instance *planned = &flat->plan.instances.items[index_at(changed, n)];
        if (planned->prototype)
            buffer_put(&flat->buffers[BUFFER_PLACEMENTS],
                       planned->placement * sizeof(placement_record) +
                           offsetof(placement_record, root),
                       &planned->prototype->tree.root, sizeof(uint32_t));
    }
}

photic_status flat_join(flat_scene *flat, const planted_tree *loose, byte_range *node,
                        uint32_t *root, photic_error *error) {
    const planted_tree *still = &flat->still;
    tree_ground ground = flat_ground(flat);
    TRY(buffer_give_back(ground.nodes, node, error));
    *root = still->is_planted ? still->root : loose->is_planted ? loose->root : CHILD_EMPTY;
    if (!still->is_planted || !loose->is_planted)
        return PHOTIC_OK;
    TRY(buffer_take(ground.nodes, ground.layout->node_size, node, error));
    ground.layout->pack_node((bvh_node[]){{.box = still->box}, {.box = loose->box}},
                             (uint32_t[]){still->root, loose->root}, 2,
                             buffer_at(ground.nodes, node->start));
    *root = (uint32_t)(node->start / ground.layout->node_size);
    return PHOTIC_OK;
}

photic_status flatten_trees(flat_scene *flat, flat_update *update, photic_error *error) {
    if (update->layout || flat_is_behind(flat, ASPECT_VERTICES))
        TRY(flatten_prototypes(flat, update, error));
    bool has_new_prototypes = update->unplanted.count > 0;
    if (update->layout)
        TRY(flatten_placements(flat, update, error));
    if (update->still)
        TRY(build_still(flat, update, error));
    else if (update->thawed.count)
        TRY(prune_still(flat, update, error));
    TRY(update->layout ? build_loose(flat, update, error) : move_loose(flat, update, error));
    TRY(plant_trees(update->unplanted.items, update->unplanted.count, flat_ground(flat), error));
    if (has_new_prototypes)
        link_prototypes(flat, changed_instances(flat, update));
    return flat_join(flat, &flat->loose, &flat->join, &flat->root, error);
}
