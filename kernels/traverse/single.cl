/* One ray's walk through the GPU layout: an inner loop over nodes, then one leaf (Aila and Laine,
 * "Understanding the Efficiency of Ray Traversal on GPUs", 2009). */
#include "base/vendor.cl"
#include "traverse/pair.cl"
#include "traverse/quad.cl"

#if TREE_WIDTH != 8

/* Its stack is kept apart, or a GPU would hold all of this in slow memory. */
typedef struct walk {
    ray given;
    hit best;
    walk_float own; /* the ray in the space of the tree that it is in */
    uint first_part, child;
    stack_entry *top;
} walk;

/* Takes the ray into a placement's space, or else into the world's. */
INLINE void change_space(walk *w, const __global placement_record *placement, bool is_inside) {
    float origin[3] = ARRAY_OF(w->given.origin), direction[3] = ARRAY_OF(w->given.direction);
    EACH_AXIS (k)
        w->own.origin[k] = origin[k], w->own.direction[k] = direction[k];
    w->first_part = 0;
    if (is_inside) {
        ENTER_INSTANCE(placement, origin, direction, w->own.origin, w->own.direction)
        w->first_part = placement->first_part;
    }
    prepare_walk_float(&w->own);
}

INLINE void start_walk(const scene *s, const group *g, float t_min, walk *w, stack_entry *stack) {
    w->given = lane_ray(g, 0);
    w->given.t_min = t_min;
    w->best = miss_within(g->t[0]);
    change_space(w, s->placements, false);
    w->child = s->root;
    w->top = stack;
    push_child(&w->top, AT_NO_DISTANCE, FINISHED);
}

INLINE int reach_of(const walk *w) {
    return as_int(REACH(w->best.t));
}

INLINE void step_node(const scene *s, uint octant, walk *w) {
    int2 range = (int2)(as_int(w->given.t_min), reach_of(w));
    w->child = visit_node(s->nodes + 4 * (size_t)w->child, &w->own, octant, range, &w->top);
}

/* For any child but a node or FINISHED. */
INLINE void step_leaf(const scene *s, bool any_will_do, bool takes_turns, walk *w) {
    if (HAS(INSTANCES) && w->child >= CHILD_INSTANCE) {
        /* A ray goes from one instance straight into the next. */
        uint next = w->child == LEAVE_INSTANCE ? pop_child_within(&w->top, reach_of(w)) : w->child;
        const __global placement_record *placement = s->placements + (next & CHILD_INDEX);
        bool enters = (next & ~CHILD_INDEX) == CHILD_INSTANCE;
        change_space(w, placement, enters);
        if (enters)
            push_child(&w->top, AT_NO_DISTANCE, LEAVE_INSTANCE);
        w->child = enters ? placement->root : next;
        return;
    }
    bool found_one =
        test_leaf(s, &w->given, &w->own, w->first_part, takes_turns, &w->child, &w->best);
    if (any_will_do && found_one)
        w->child = FINISHED;
    else if (!takes_turns || w->child == FINISHED)
        w->child = pop_child_within(&w->top, reach_of(w));
}

#ifndef USES_OCTANTS
#define USES_OCTANTS (TREE_WIDTH == 2 && !HAS(INSTANCES)) /* an instance turns the ray */
#endif

/* The octant that all of a warp's rays share, as those from a camera or to a light mostly do. */
INLINE uint shared_octant(const walk *w) {
    uint octant = 0;
    EACH_AXIS (k)
        octant |= (uint)(w->own.inverse[k] < 0.0f) << k;
    return USES_OCTANTS && is_same_in_warp(octant) ? octant : ANY_OCTANT;
}

INLINE void walk_nodes(const scene *s, uint octant, walk *w) {
    switch (octant) {
#define WALK(known)                                                                                \
    while (is_node(w->child))                                                                      \
        step_node(s, known, w);                                                                    \
    break
    case 0:
        WALK(0);
    case 1:
        WALK(1);
    case 2:
        WALK(2);
    case 3:
        WALK(3);
    case 4:
        WALK(4);
    case 5:
        WALK(5);
    case 6:
        WALK(6);
    case 7:
        WALK(7);
    default:
        WALK(ANY_OCTANT);
#undef WALK
    }
}

INLINE void trace_apart(const scene *s, group *g, lane_set lanes, const float *t_min,
                        bool any_will_do) {
    stack_entry stack[STACK_SIZE];
    walk w;
    start_walk(s, g, t_min ? *t_min : 0.0f, &w, stack);
    if (!lanes)
        return;
    for (uint octant = shared_octant(&w);; step_leaf(s, any_will_do, false, &w)) {
        walk_nodes(s, octant, &w);
        if (w.child == FINISHED)
            break;
    }
    set_lane_hit(g, 0, w.best);
}

#endif
