/* The walk through the CPU layout: eight boxes or four primitives in each vector.
 *
 * A lone ray keeps a CPU waiting, on loads and on branches that it cannot predict. So all of a
 * group's rays advance one step at a time, in loops that have no such branches: those at a node,
 * then those at a leaf, then the few that crossed a primitive. One ray's step then overlaps the
 * next one's. A node's children are sorted in a vector and pushed with a single store. */
#include "traverse/wide_triangles.cl"

#if TREE_WIDTH == 8

/* The child_keys of a node for one ray. */
INLINE int8 cross_node(const __global wide_node *node, walker w) {
    int8 enter = as_int(OWN(float, t_min)), leave = as_int(OWN(float, reach));
#pragma unroll
    for (int k = 0; k < 3; k++) {
        size_t near = OWN(uint, near_plane[k]);
        float inverse = OWN(float, ray.inverse[k]);
        enter = latest(enter, as_int8(AT_OFFSET(float8, node, near) * inverse +
                                      OWN(float, ray.near_offset[k])));
        leave = earliest(leave, as_int8(AT_OFFSET(float8, node, near ^ 32) * inverse +
                                        OWN(float, ray.far_offset[k])));
    }
    return child_keys(enter, enter > leave);
}

/* Takes a ray into the instance that it is at, or out again. Its row needs preparing anew. */
INLINE void change_space(const scene *s, const group *g, uint lane, walker w, stacks *all) {
    uint top = OWN(uint, top), child = OWN(uint, child);
    ray r = lane_ray(g, lane);
    float origin[3] = ARRAY_OF(r.origin), direction[3] = ARRAY_OF(r.direction);
    float own_origin[3] = ARRAY_OF(r.origin), own_direction[3] = ARRAY_OF(r.direction);
    OWN(uint, first_part) = 0;
    if (child != LEAVE_INSTANCE) {
        const __global placement_record *placement = s->placements + (child & CHILD_INDEX);
        ENTER_INSTANCE(placement, origin, direction, own_origin, own_direction)
        OWN(uint, first_part) = placement->first_part;
        OWN(uint, top) = top + 2;
        all->children[top + 1] = LEAVE_INSTANCE, all->distances[top + 1] = 0;
        all->children[top + 2] = placement->root;
    }
    EACH_AXIS (k)
        OWN(float, ray.origin[k]) = own_origin[k], OWN(float, ray.direction[k]) = own_direction[k];
}

/* Takes a ray to the child on top of its stack, which is fetched while other rays move. */
INLINE void pop_child(const scene *s, walker w, const stacks *all) {
    fetch_child(s, OWN(uint, child) = all->children[OWN(uint, top)--]);
}

INLINE void stack_children(uint *place, uint8 children, int8 keys) {
    STORE8(permute(children, keys), place);
    STORE8(as_uint8(keys), place + LANES * WIDE_STACK_SIZE);
}

/* Sorts and stacks the children of AT_ONCE rays, whose keys have their misses last. Few rays meet
 * more than four. */
INLINE void stack_batch(uint *const *places, const __global uint8 *const *children, int8 *keys) {
#define FIRST_FOUR(n) as_float4(keys[n].lo)
    fours_truth sorted = sort_fours(as_fours_truth(FOURS(FIRST_FOUR)));
#undef FIRST_FOUR
    int fifths = -1;
#pragma unroll
    for (int n = 0; n < AT_ONCE; n++) {
        int4 own = LANE(int4, sorted, n);
        STORE4(permute(*children[n], (int8)(own, (int4)(0))).lo, places[n]);
        STORE4(as_uint4(own), places[n] + LANES * WIDE_STACK_SIZE);
        fifths &= LANE(int, keys[n], 4);
    }
    if (__builtin_expect(fifths < 0, 1))
        return;
#pragma unroll
    for (int n = 0; n < AT_ONCE; n++)
        stack_children(places[n], *children[n], sort_keys(keys[n]));
}

/* Short loops let a processor look ahead through more rays than one long one would. */
INLINE void visit_nodes(const scene *s, walk_row *rows, lane_set lanes, stacks *all) {
    int8 keys[LANES + AT_ONCE];
    const __global uint8 *children[LANES + AT_ONCE];
    uint *places[LANES + AT_ONCE];
    walker walkers[LANES];
    size_t count = 0;
    FOR_EACH_LANE (lane, lanes) {
        walker w = walkers[count] = walker_of(rows, lane);
        const __global wide_node *node = wide_node_at(s, OWN(uint, child));
        int8 own = cross_node(node, w);
        places[count] = all->children + OWN(uint, top) + 1;
        OWN(uint, top) += count_met(own);
        children[count] = (const __global uint8 *)node->children;
        keys[count++] = as_int8(without(as_uint8(own), own));
    }
    /* The last ray fills up its batch. */
#pragma unroll
    for (size_t i = 0; i < AT_ONCE - 1; i++) {
        keys[count + i] = keys[count - 1];
        children[count + i] = children[count - 1], places[count + i] = places[count - 1];
    }
    for (size_t i = 0; i < count; i += AT_ONCE)
        stack_batch(places + i, children + i, keys + i);
    for (size_t i = 0; i < count; i++)
        pop_child(s, walkers[i], all);
}

/* Where any hit will do, order is not worth sorting for. */
INLINE void visit_nodes_unsorted(const scene *s, walk_row *rows, lane_set lanes, stacks *all) {
    FOR_EACH_LANE (lane, lanes) {
        walker w = walker_of(rows, lane);
        const __global wide_node *node = wide_node_at(s, OWN(uint, child));
        int8 keys = cross_node(node, w);
        STORE8(without(*(const __global uint8 *)node->children, keys),
               all->children + OWN(uint, top) + 1);
        OWN(uint, top) += count_met(keys);
    }
    FOR_EACH_LANE (lane, lanes)
        pop_child(s, walker_of(rows, lane), all);
}

/* A few rays cannot hide each other's waits, and do better to have their branches guessed. This
 * takes one through nodes until it is at something else. Its order is that of the two functions
 * above, so that a ray's hit does not depend on the rays beside it. */
#define FEW_RAYS 4
INLINE void descend_alone(const scene *s, walker w, stacks *all, bool any_will_do) {
    uint child = OWN(uint, child), *top = all->children + OWN(uint, top);
    while (is_node(child)) {
        const __global wide_node *node = wide_node_at(s, child);
        int8 keys = cross_node(node, w);
        uint met = mask8(keys >= 0);
        if (popcount(met) == 1) {
            child = node->children[lowest_bit(met)];
            continue;
        }
        if (met) {
            stack_children(top + 1, *(const __global uint8 *)node->children,
                           any_will_do ? as_int8(without(as_uint8(keys), keys)) : sort_keys(keys));
            top += popcount(met);
        }
        child = *top--;
    }
    OWN(uint, child) = child, OWN(uint, top) = (uint)(top - all->children);
}

/* The lanes whose child words are `least` or more. */
INLINE lane_set lanes_from(const walk_row *rows, uint least) {
    lane_set lanes = 0;
#pragma unroll
    for (uint row = 0; row < ROWS; row++)
        lanes |= row_bits(rows[row].child >= least, row);
    return lanes;
}

INLINE void visit_leaves(const scene *s, group *g, walk_row *rows, lane_set lanes, stacks *all,
                         bool any_will_do) {
    lane_set rest = lanes & lanes_from(rows, CHILD_LEAF(KIND_TRIANGLE + 1));
    if (lanes != rest)
        visit_triangles(s, g, rows, lanes ^ rest, all, any_will_do);
#pragma unroll
    for (uint kind = 1; kind < KINDS; kind++)
        if (HAS_KIND(kind) && rest) {
            lane_set own = rest & ~lanes_from(rows, CHILD_LEAF(kind + 1));
            visit_solids(s, g, rows, kind, own, all, any_will_do);
            rest ^= own;
        }
    FOR_EACH_LANE (lane, HAS(INSTANCES) ? rest : 0)
        change_space(s, g, lane, walker_of(rows, lane), all);
    FOR_EACH_LANE (lane, lanes)
        pop_child(s, walker_of(rows, lane), all);
    FOR_EACH_ROW (row, HAS(INSTANCES) ? rest : 0) {
        prepare_walk_real(&rows[row].ray);
        set_offsets(&rows[row]);
    }
}

/* Walks the subtree under `child` with prepared rows, which it may change. */
SHARED void walk_apart(const scene *world, group *g, walk_row *rows, lane_set lanes,
                       const float *t_min, uint child, uint first_part, bool any_will_do) {
    /* Walkers may point anywhere, so a compiler would read the scene anew after each store. */
    const scene own = *world, *s = &own;
    for (uint row = 0; row < ROWS; row++) {
        set_offsets(&rows[row]);
        rows[row].t_min = t_min ? IN_ROW(const real, t_min, row) : 0.0f;
        rows[row].reach = REACH_FOR(any_will_do, IN_ROW(real, g->t, row));
        rows[row].child = child;
        rows[row].top = (LANE_NUMBERS + ROW_WIDTH * row) * WIDE_STACK_SIZE;
        rows[row].first_part = first_part;
    }
    stacks all;
#pragma unroll
    for (uint lane = 0; lane < LANES; lane++)
        all.children[lane * WIDE_STACK_SIZE] = FINISHED;
    while (lanes) {
        lane_set at_leaves = lanes & lanes_from(rows, CHILD_LEAF(0));
        if (count_lanes(lanes) <= FEW_RAYS) {
            FOR_EACH_LANE (lane, lanes) {
                walker w = walker_of(rows, lane);
                descend_alone(s, w, &all, any_will_do);
                lanes ^= lane_if(OWN(uint, child) == FINISHED, lane);
            }
            at_leaves = lanes;
        } else if (any_will_do) {
            visit_nodes_unsorted(s, rows, lanes ^ at_leaves, &all);
        } else if (at_leaves != lanes) {
            visit_nodes(s, rows, lanes ^ at_leaves, &all);
        }
        /* Leaves wait for half of the rays, and meanwhile arrive in the cache. */
        if (at_leaves && 2 * count_lanes(at_leaves) >= count_lanes(lanes))
            visit_leaves(s, g, rows, at_leaves, &all, any_will_do);
        lanes &= ~lanes_from(rows, FINISHED);
    }
}

INLINE void trace_apart(const scene *s, group *g, lane_set lanes, const float *t_min,
                        bool any_will_do) {
    walk_row rows[ROWS];
    start_rows(g, lanes, false, rows);
    walk_apart(s, g, rows, lanes, t_min, s->root, 0, any_will_do);
}

#endif
