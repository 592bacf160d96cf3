/* One ray's walk through the GPU layout: an inner loop over nodes, then one leaf (Aila and Laine,
 * "Understanding the Efficiency of Ray Traversal on GPUs", 2009). */
#include "traverse/pair.cl"
#include "traverse/quad.cl"

#if TREE_WIDTH != 8

/* Its stack is kept apart, or a GPU would hold all of this in slow memory. */
typedef struct walk {
    ray given;
    hit best;
    walk_float own; /* the ray in the space of the tree that it is in */
    uint first_part, child;
    uint *top; /* past the stack's last entry */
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

INLINE void start_walk(const scene *s, const group *g, float t_min, walk *w, uint *stack) {
    w->given = lane_ray(g, 0);
    w->given.t_min = t_min;
    w->best = miss_within(g->t[0]);
    change_space(w, s->placements, false);
    w->child = s->root;
    stack[0] = FINISHED;
    w->top = stack + 1;
}

INLINE void step_node(const scene *s, walk *w) {
    int2 range = (int2)(as_int(w->given.t_min), as_int(REACH(w->best.t)));
    w->child = visit_node(s->nodes + 4 * (size_t)w->child, &w->own, range, &w->top);
}

/* For any child but a node or FINISHED. */
INLINE void step_leaf(const scene *s, bool any_will_do, walk *w) {
    if (HAS(INSTANCES) && w->child >= CHILD_INSTANCE) {
        /* A ray goes from one instance straight into the next. */
        uint next = w->child == LEAVE_INSTANCE ? *--w->top : w->child;
        const __global placement_record *placement = s->placements + (next & CHILD_INDEX);
        bool enters = (next & ~CHILD_INDEX) == CHILD_INSTANCE;
        change_space(w, placement, enters);
        if (enters)
            *w->top++ = LEAVE_INSTANCE;
        w->child = enters ? placement->root : next;
        return;
    }
    bool found_one = test_leaf(s, &w->given, &w->own, w->first_part, w->child, &w->best);
    w->child = any_will_do && found_one ? FINISHED : *--w->top;
}

INLINE void trace_apart(const scene *s, group *g, uint lanes, const float *t_min,
                        bool any_will_do) {
    uint stack[STACK_SIZE];
    walk w;
    start_walk(s, g, t_min ? *t_min : 0.0f, &w, stack);
    while (lanes) {
        while (is_node(w.child))
            step_node(s, &w);
        if (w.child == FINISHED)
            break;
        step_leaf(s, any_will_do, &w);
    }
    if (lanes)
        set_lane_hit(g, 0, w.best);
}

#endif
