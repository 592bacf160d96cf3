/* Which geometry goes into which tree.
 *
 * Instances that have never changed are *still*. One tree holds them all: a copy of each shape that
 * is placed once, and an instance of each that repeats. The others are *loose*: always instances,
 * in a second tree that is cheap to refit. A still one that changes *thaws*: it is pruned from the
 * first tree, and becomes loose. A scene that is never edited has only the first. */
#ifndef PHOTIC_FLATTEN_PLAN_H
#define PHOTIC_FLATTEN_PLAN_H

#include "flatten/planted.h"
#include "scene/changes.h"

/* A run of shapes with a tree of its own. It lasts as long as its first shape. */
typedef struct prototype {
    planted_tree tree;
    struct prototype *next; /* that starts at the same shape */
    uint32_t first_shape, shape_count;
    space space;
    uint64_t checked, changed; /* the scene's revision when it was last looked at, and made anew */
} prototype;

static inline leaf_shape prototype_shape(const photic_scene *scene, const prototype *prototype,
                                         uint32_t index) {
    const shape *shape = &scene->shapes.items[prototype->first_shape + index];
    return (leaf_shape){shape, space_transform(prototype->space), index,
                        .material = shape->material};
}

typedef struct planned_instance {
    uint64_t added;                 /* as the instance's, by which it is known again */
    prototype *prototype;           /* NULL for a copy */
    uint32_t first_part, placement; /* a copy has a placement only if it is turned */
    int32_t material;               /* as the instance had it then */
    uint64_t glow; /* a hash of all that its tables as an emitter were made from, or 0 */
    /* Of a still one, for when it has gone. */
    uint32_t part_count;
    uint64_t primitives;
    box3 bounds;
    bool is_loose;
    bool is_posed; /* by the views of the latest job that posed any */
} planned_instance;

typedef struct part_run {
    uint32_t first, count;
    box3 bounds; /* in the world */
} part_run;

typedef struct scene_plan {
    ARRAY(planned_instance) instances; /* beside the scene's */
    index_list all_loose, loose;       /* the second has the visible ones */
    uint32_t part_count, placement_count;
    uint32_t posed_count;

    /* The still tree holds the numbers of parts and placements. So the instances that there were
     * when it was planned keep their parts, and later ones are numbered after them. */
    uint64_t settled_at;
    uint32_t settled_parts, settled_placements;
    uint64_t still_primitives, pruned_primitives;
    bool has_thawed;           /* a still instance has changed or gone */
    uint32_t rebuilds;         /* of the still tree, which that has caused */
    double still_reach, reach; /* in device space, when that was last chosen */
} scene_plan;

#endif
