/* Builds or refits the trees of the prototypes that visible instances use. */
#include "flatten/flat_scene.h"
#include "scene/reach.h"

/* A mesh that has drifted, grown or shrunk this far in its own space needs a new one. */
enum {
    OWN_SPACE_SLACK = 16
};

/* Rays a primitive from which a better tree repays its build. A GPU traces so much faster than its
 * host builds that it needs many times more. */
enum {
    RAYS_FOR_MEDIUM = 8,
    RAYS_FOR_THOROUGH = 40
};

bvh_effort flat_effort(const flat_scene *flat) {
    double rays = flat->expected_rays;
    double primitives =
        (double)kinds_total(flat->scene->stored) * tree_layout_of(flat->layout)->speed;
    if (rays == 0 || rays >= RAYS_FOR_THOROUGH * primitives)
        return BVH_THOROUGH;
    return rays >= RAYS_FOR_MEDIUM * primitives ? BVH_MEDIUM : BVH_QUICK;
}

photic_status flat_note_tree(flat_scene *flat, planted_tree *tree, flat_update *update,
                             photic_error *error) {
    if (!tree->is_planted)
        return ARRAY_PUSH(update->unplanted, tree) ? PHOTIC_OK : FAIL_MEMORY(error);
    buffer_touch(&flat->buffers[BUFFER_NODES], tree->nodes);
    buffer_touch(&flat->buffers[BUFFER_LEAVES], tree->leaves);
    return PHOTIC_OK;
}

static bool can_refit(const photic_scene *scene, const prototype *prototype) {
    if (!prototype->tree.host)
        return false;
    double reach = space_reach(prototype->space,
                               run_bounds(scene, prototype->first_shape, prototype->shape_count));
    return reach <= OWN_SPACE_SLACK && reach * OWN_SPACE_SLACK >= 1;
}

static photic_status renew_from(flat_scene *flat, prototype *prototype, leaf_shape *shapes,
                                photic_error *error) {
    const photic_scene *scene = flat->scene;
    bool refits = can_refit(scene, prototype);
    if (!refits)
        prototype->space = space_for(scene, NULL, prototype->first_shape, prototype->shape_count);
    for (uint32_t i = 0; i < prototype->shape_count; i++)
        shapes[i] = prototype_shape(scene, prototype, i);
    if (refits) {
        TRY(tree_gather(prototype->tree.host, shapes, error));
        return planted_refit(&prototype->tree, flat_ground(flat), error);
    }
    TRY(planted_create(&prototype->tree, tree_layout_of(flat->layout), shapes,
                       prototype->shape_count, 0,
                       run_edited(scene, prototype->first_shape, prototype->shape_count), error));
    return planted_build(&prototype->tree, flat_effort(flat), error);
}

static photic_status renew(flat_scene *flat, prototype *prototype, photic_error *error) {
    leaf_shape *shapes = memory_allocate(prototype->shape_count, sizeof *shapes);
    photic_status status = shapes ? renew_from(flat, prototype, shapes, error) : FAIL_MEMORY(error);
    free(shapes);
    return status;
}

static uint64_t primitives_in(const flat_scene *flat, const prototype *prototype) {
    return run_primitives(flat->scene, prototype->first_shape, prototype->shape_count);
}

typedef ARRAY(prototype *) prototype_list;

/* Small prototypes get a thread each, and large ones get all threads in turn. */
static photic_status renew_all(flat_scene *flat, const prototype_list *stale, flat_update *update,
                               photic_error *error) {
    bool out_of_memory = false; /* the only way for a small one to fail */
#pragma omp parallel for schedule(dynamic) reduction(||                                            \
                                                     : out_of_memory)                              \
    num_threads(threads_for_brief_work(stale->count > 1))
    for (size_t i = 0; i < stale->count; i++)
        if (primitives_in(flat, stale->items[i]) < PARALLEL_ITEMS &&
            renew(flat, stale->items[i], NULL) != PHOTIC_OK)
            out_of_memory = true;
    if (out_of_memory)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < stale->count; i++) {
        if (primitives_in(flat, stale->items[i]) >= PARALLEL_ITEMS)
            TRY(renew(flat, stale->items[i], error));
        TRY(flat_note_tree(flat, &stale->items[i]->tree, update, error));
    }
    return PHOTIC_OK;
}

photic_status flatten_prototypes(flat_scene *flat, flat_update *update, photic_error *error) {
    const photic_scene *scene = flat->scene;
    const scene_plan *plan = &flat->plan;
    prototype_list stale = {0};
    photic_status status = PHOTIC_OK;
    for (size_t i = 0; i < (update->still ? plan->instances.count : plan->loose.count); i++) {
        size_t index = update->still ? i : plan->loose.items[i];
        prototype *used = plan->instances.items[index].prototype;
        if (!used || used->checked == scene->revision || !scene->instances.items[index].shape_count)
            continue;
        used->checked = scene->revision;
        if (used->changed &&
            used->changed >= run_edited(scene, used->first_shape, used->shape_count))
            continue;
        used->changed = scene->revision;
        if (!ARRAY_PUSH(stale, used))
            status = FAIL_MEMORY(error);
    }
    if (status == PHOTIC_OK)
        status = renew_all(flat, &stale, update, error);
    free(stale.items);
    return status;
}
