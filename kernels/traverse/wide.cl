/* The walk through the CPU layout: eight boxes or four primitives in each vector.
 *
 * A lone ray keeps a CPU waiting, on loads and on branches that it cannot predict. So all of a
 * group's rays advance one step at a time, in loops that have no such branches: those at a node,
 * then those at a leaf, then the few that crossed a primitive. One ray's step then overlaps the
 * next one's. A node's children are sorted in a vector and pushed with a single store. */
#include "traverse/wide_leaf.cl"

#if TREE_WIDTH == 8

/* The child_keys of a node for one ray. */
INLINE int8 cross_node(const __global wide_node *node, walker w) {
    int8 enter = OWN(int, t_min), leave = OWN(int, reach);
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

/* Takes a ray into the instance on top of its stack, or out again. Its row needs preparing anew. */
INLINE void change_space(const scene *s, const group *g, uint lane, walker w, stacks *all) {
    uint top = OWN(uint, top), child = all->children[top];
    ray r = lane_ray(g, lane);
    float origin[3] = ARRAY_OF(r.origin), direction[3] = ARRAY_OF(r.direction);
    float own_origin[3] = ARRAY_OF(r.origin), own_direction[3] = ARRAY_OF(r.direction);
    OWN(uint, first_part) = 0;
    OWN(uint, top) = top - 1;
    if (child != LEAVE_INSTANCE) {
        const __global placement_record *placement = s->placements + (child & CHILD_INDEX);
        ENTER_INSTANCE(placement, origin, direction, own_origin, own_direction)
        OWN(uint, first_part) = placement->first_part;
        OWN(uint, top) = top + 1;
        all->children[top] = LEAVE_INSTANCE, all->distances[top] = 0;
        all->children[top + 1] = placement->root;
    }
    EACH_AXIS (k)
        OWN(float, ray.origin[k]) = own_origin[k], OWN(float, ray.direction[k]) = own_direction[k];
}

/* The rays of a walk, and the child that each is at. */
typedef struct walkers {
    walker of[LANES];
    uint child[LANES];
} walkers;

INLINE void visit_nodes(const __global wide_node *nodes, const walkers *rays, uint lanes,
                        stacks *all) {
    int8 keys[LANES];
    FOR_EACH_LANE (lane, lanes)
        keys[lane] = cross_node(nodes + rays->child[lane], rays->of[lane]);
    FOR_EACH_LANE (lane, lanes) {
        walker w = rays->of[lane];
        size_t top = OWN(uint, top);
        OWN(uint, top) = top + count_met(keys[lane]) - 1;
        int8 sorted = sort_keys(keys[lane]);
        STORE8(sorted, all->distances + top);
        STORE8(permute(*(const __global uint8 *)nodes[rays->child[lane]].children, sorted),
               all->children + top);
    }
}

INLINE void visit_leaves(const scene *s, group *g, walk_row *rows, const walkers *rays, uint lanes,
                         stacks *all, bool any_will_do) {
    crossing crossings[LANES];
    uint on_triangles = 0, in_range = 0, changed = 0;
    FOR_EACH_LANE (lane, lanes) {
        walker w = rays->of[lane];
        uint child = rays->child[lane];
        if (HAS(INSTANCES) && child >= CHILD_INSTANCE) {
            change_space(s, g, lane, w, all);
            changed |= 1U << lane;
            continue;
        }
        OWN(uint, top)--;
        const __global float4 *leaf = block_at(s, child);
        crossing *c = &crossings[lane];
        if (child < CHILD_LEAF(KIND_TRIANGLE + 1)) {
            triangle_test_float4 test;
            load_triangles(leaf, w, &test);
            c->crossed = mask4(crosses_triangle_float4(&test));
            c->values[0] = test.edges[0], c->values[1] = test.edges[1],
            c->values[2] = test.edges[2];
            on_triangles |= (uint)(c->crossed != 0) << lane;
        } else {
            FOR_SOLID_IN (child, kind) {
                c->crossed = meet_solids(kind, leaf, w);
                in_range |= (uint)(c->crossed != 0) << lane;
            }
        }
    }
    FOR_EACH_LANE (lane, on_triangles) {
        locate_triangles(block_at(s, rays->child[lane]), rays->of[lane], &crossings[lane]);
        in_range |= (uint)(crossings[lane].crossed != 0) << lane;
    }
    FOR_EACH_LANE (lane, in_range)
        offer_crossing(s, g, lane, rays->of[lane], rays->child[lane], &crossings[lane], all,
                       any_will_do);
    FOR_EACH_ROW (row, changed)
        prepare_row(&rows[row]);
}

/* Walks the subtree under `child` with prepared rows, which it may change. */
SHARED void walk_apart(const scene *s, group *g, walk_row *rows, uint lanes, const float *t_min,
                       uint child, uint first_part, bool any_will_do) {
    FOR_EACH_ROW (row, lanes) {
        rows[row].t_min = t_min ? as_int8(ROW(float8, t_min, row)) : 0;
        rows[row].reach = as_int8(REACH(ROW(float8, g->t, row)));
        rows[row].top = (as_uint8(EACH_LANE) + 8 * row) * WIDE_STACK_SIZE + 1;
        rows[row].first_part = first_part;
    }
    stacks all;
    walkers rays;
    FOR_EACH_LANE (lane, lanes) {
        all.children[lane * WIDE_STACK_SIZE] = FINISHED;
        all.children[lane * WIDE_STACK_SIZE + 1] = rays.child[lane] = child;
        rays.of[lane] = (walker)&rows[lane / 8] + lane % 8 * sizeof(float);
    }
    for (uint at_leaves = is_node(child) ? 0 : lanes; lanes;) {
        bool takes_nodes = 2 * popcount(at_leaves) < popcount(lanes);
        uint moving = takes_nodes ? lanes & ~at_leaves : at_leaves;
        if (takes_nodes)
            visit_nodes(wide_node_at(s, 0), &rays, moving, &all);
        else
            visit_leaves(s, g, rows, &rays, moving, &all, any_will_do);
        at_leaves &= ~moving;
        FOR_EACH_LANE (lane, moving) {
            walker w = rays.of[lane];
            uint next = rays.child[lane] = all.children[OWN(uint, top)];
            at_leaves |= (uint)!is_node(next) << lane;
            lanes ^= (uint)(next == FINISHED) << lane;
        }
        at_leaves &= lanes;
    }
}

INLINE void trace_apart(const scene *s, group *g, uint lanes, const float *t_min,
                        bool any_will_do) {
    walk_row rows[ROWS];
    start_rows(g, lanes, false, rows);
    walk_apart(s, g, rows, lanes, t_min, s->root, 0, any_will_do);
}

#endif
