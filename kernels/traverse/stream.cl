/* Kernels that only trace: rays come from the includer, and hits go back to it.
 *
 *     DEFINE_RAY_STREAM(name, context, load, store)
 *
 * defines name(scene, context *, count, counter, any_will_do), which traces rays 0 to count - 1.
 * Any number of work-items may call it. `counter` is a word that is 0 before the launch. Lane i of
 * a group is ray first + i, and `lanes` are those below the count.
 *
 *     lane_set load(scene, context *, first, lanes, group *, real t_min[ROWS])
 *     void store(scene, context *, first, lanes, hitting, group *)
 *
 * `load` calls set_row_rays, sets from_camera, may raise t_min from 0 or enter another world, and
 * gives the lanes that are worth tracing. `store` is called for all of `lanes`. The context is the
 * work-item's own, and what `store` reads of it or of the group's rays holds registers throughout
 * the walk. */
#include "traverse/traverse.cl"

/* With REFILL, a warp does not wait for its slowest ray: lanes that have finished take new ones
 * (Aila and Laine, 2009). That pays only where lanes can be counted. */
#ifndef REFILL
#define REFILL (TREE_WIDTH == 4)
#endif
/* With fewer lanes than these at nodes, those at leaves get their turn. */
#ifndef LEAST_AT_NODES
#define LEAST_AT_NODES 14
#endif
/* With fewer than these tracing, the others refill. */
#ifndef LEAST_TRACING
#define LEAST_TRACING 22
#endif

#if REFILL

/* Walks until the ray is finished or too few others are still on their way. */
INLINE void advance_walk(const scene *s, bool any_will_do, walk *w) {
    do {
        while (is_node(w->child)) {
            step_node(s, ANY_OCTANT, w);
            if (busy_lanes(w->child) < LEAST_AT_NODES)
                break;
        }
        if (!is_node(w->child) && w->child != FINISHED)
            step_leaf(s, any_will_do, true, w);
    } while (w->child != FINISHED && busy_lanes(w->child) >= LEAST_TRACING);
}

#define DEFINE_RAY_STREAM(name, context, load, store)                                              \
    INLINE void name(scene *s, context *own, uint count, __global uint *counter,                   \
                     bool any_will_do) {                                                           \
        stack_entry stack[STACK_SIZE];                                                             \
        uint index = NONE;                                                                         \
        group g;                                                                                   \
        walk w;                                                                                    \
        for (w.child = FINISHED;; advance_walk(s, any_will_do, &w)) {                              \
            if (w.child != FINISHED)                                                               \
                continue;                                                                          \
            if (index != NONE) {                                                                   \
                set_lane_hit(&g, 0, w.best);                                                       \
                store(s, own, index, 1, w.best.part != NONE, &g);                                  \
            }                                                                                      \
            if ((index = atomic_add(counter, 1)) >= count)                                         \
                return;                                                                            \
            float t_min = 0.0f;                                                                    \
            lane_set sound = load(s, own, index, 1, &g, &t_min);                                   \
            start_walk(s, &g, t_min, &w, stack);                                                   \
            w.child = sound ? w.child : FINISHED;                                                  \
        }                                                                                          \
    }

#else

INLINE void trace_loaded(const scene *s, group *g, lane_set lanes, const real *t_min,
                         bool any_will_do) {
    lane_set starting_late = 0;
    FOR_EACH_ROW (row, lanes)
        starting_late |= row_bits(t_min[row] > 0.0f, row);
    if (lanes && GROUPED && !starting_late)
        trace_group(s, g, lanes, any_will_do);
    else if (lanes)
        trace_apart(s, g, lanes, (const float *)t_min, any_will_do);
}

#define DEFINE_RAY_STREAM(name, context, load, store)                                              \
    INLINE void name(scene *s, context *own, uint count, __global uint *counter,                   \
                     bool any_will_do) {                                                           \
        group g;                                                                                   \
        uint items = count / LANES + (count % LANES != 0);                                         \
        for (uint item = GROUPED ? next_in_run(counter, NONE, items) : (uint)get_global_id(0);     \
             item < items; item = GROUPED ? next_in_run(counter, item, items)                      \
                                          : item + (uint)get_global_size(0)) {                     \
            uint first = item * LANES;                                                             \
            real t_min[ROWS] = {(real)(0.0f)};                                                     \
            lane_set lanes = FIRST_LANES(min((uint)LANES, count - first));                         \
            lane_set sound = load(s, own, first, lanes, &g, t_min);                                \
            trace_loaded(s, &g, sound, t_min, any_will_do);                                        \
            store(s, own, first, lanes, lanes_that_hit(&g, sound), &g);                            \
        }                                                                                          \
    }

#endif
