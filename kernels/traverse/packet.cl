/* Rays that run alike share one walk through the CPU layout. Their beam rules out most of a node's
 * children, and they meet the remaining boxes and primitives a row at a time. */
#include "traverse/packet_leaf.cl"

#if GROUPED

/* With fewer rays than this, sharing costs more than it saves. */
#define FEWEST_TO_SHARE 4
/* Once this many rays have found too few like them, the rest are taken to scatter too. */
#define MOST_FAILURES 2
/* Among primitives far smaller than pixels, few rays meet each leaf. Once the leaves have fallen
 * short of this many rays each by more than the credit, the rays start again apart. */
#define WORTH_A_LEAF 2
#define FIRST_CREDIT 4
/* Up to this many rays at a leaf are quicker packed into vectors of their own than in their rows.
 */
#define MOST_TO_PACK (3 * AT_ONCE)

/* The bits of the farthest that any of `lanes` still reaches. */
INLINE int farthest_reach(const group *g, lane_set lanes) {
    real most = 0.0f;
#pragma unroll
    for (uint row = 0; row < ROWS; row++)
        most = at_least(or_zero(row_truth(lanes, row), IN_ROW(const real, g->t, row)), most);
#if ROW_WIDTH == 16
    float8 eight = GREATER(most.lo, most.hi);
#else
    float8 eight = most;
#endif
    float4 four = GREATER(eight.lo, eight.hi);
    float2 two = GREATER(four.lo, four.hi);
    return as_int(REACH(greater(two.x, two.y)));
}

/* Those of `lanes` that meet the box of one child. `own` points to its first plane. */
INLINE lane_set cross_child(const packet *p, const group *g, const __global float *own,
                            lane_set lanes) {
    lane_set misses = 0;
#pragma unroll
    for (uint row = 0; row < ROWS; row++) {
        const walk_real *ray = &p->rows[row].ray;
        truth enter = 0, leave = as_truth(REACH(IN_ROW(real, g->t, row)));
        EACH_AXIS (k) {
            float near = AT_OFFSET(float, own, p->near_plane[k]);
            float far = AT_OFFSET(float, own, p->near_plane[k] ^ 32);
            truth a = as_truth(near * ray->inverse[k] + ray->near_offset[k]);
            truth b = as_truth(far * ray->inverse[k] + ray->far_offset[k]);
            enter = GREATER(enter, a), leave = LESSER(leave, b);
        }
        misses |= row_bits(enter > leave, row);
    }
    return lanes & ~misses;
}

INLINE lane_set lanes_without_hit(const group *g) {
    lane_set lanes = 0;
    for (uint row = 0; row < ROWS; row++)
        lanes |= row_bits(IN_ROW(whole, g->part, row) == NONE, row);
    return lanes;
}

INLINE void enter_instance(const __global placement_record *placement, const packet *world,
                           packet *inner) {
    for (uint row = 0; row < ROWS; row++) {
        const walk_real *ray = &world->rows[row].ray;
        walk_real *own = &inner->rows[row].ray;
        ENTER_INSTANCE(placement, ray->origin, ray->direction, own->origin, own->direction)
        prepare_walk_real(own);
    }
}

/* Children whose boxes are yet to be tested. */
typedef struct packet_stack {
    uint children[WIDE_STACK_SIZE];
    uint places[WIDE_STACK_SIZE];     /* the parent's index times 8, plus their own */
    lane_set askers[WIDE_STACK_SIZE]; /* the rays that reached the parent; none end an instance */
    int distances[WIDE_STACK_SIZE];
} packet_stack;

/* Stacks the children that have keys, with the one to visit first on top. */
INLINE void stack_for_packet(const scene *s, uint parent, int8 keys, lane_set lanes,
                             bool any_will_do, packet_stack *stack, size_t top) {
    keys = any_will_do ? as_int8(without(as_uint8(keys), keys)) : sort_keys(keys);
    STORE8(permute(*(const __global uint8 *)wide_node_at(s, parent)->children, keys),
           stack->children + top);
    STORE8(8 * parent + as_uint8(keys & 7), stack->places + top);
    STORE8(keys & ~7, (uint *)stack->distances + top);
#pragma unroll
    for (int i = 0; i < 8; i++)
        stack->askers[top + i] = lanes;
}

/* How many children a packet meets is hard to guess, so the first four take no branch. */
INLINE void fetch_children(const scene *s, const __global wide_node *node, uint met) {
#pragma unroll
    for (int i = 0; i < 4; i++, met &= met - 1)
        fetch_child(s, node->children[lowest_bit(met | 0x80)]);
    FOR_EACH_BIT (i, met)
        fetch_child(s, node->children[i]);
}

/* Gives the rays that are better off starting again apart. */
INLINE lane_set walk_together(const scene *s, group *g, packet *world, lane_set lanes,
                              bool any_will_do) {
    packet inner;
    bound_packet(world, lanes, 0);
    const packet *p = world;
    packet_stack stack;
    size_t top = 0;
    lane_set open = lanes;
    int credit = FIRST_CREDIT, reach = farthest_reach(g, lanes);
    for (uint child = s->root;;) {
        KEEP_IN_MEMORY(p);
        if (is_node(child)) {
            const __global wide_node *node = wide_node_at(s, child);
            uint met;
            int8 keys = cull_children(p, node, reach, &met);
            if (met) {
                fetch_children(s, node, met);
                stack_for_packet(s, child, keys, lanes, any_will_do, &stack, top);
                /* The top one is found apart, so that the walk does not wait for the sort. */
                uint first = any_will_do ? 31 - clz(met) : nearest_child(keys);
                top += popcount(met) - 1;
                child = node->children[first];
                if ((lanes = cross_child(p, g, node->planes[0][0] + first, lanes)))
                    continue;
            }
        } else {
            credit += child < CHILD_INSTANCE ? (int)count_lanes(lanes) - WORTH_A_LEAF : 0;
            if (credit < 0)
                return open;
            bool changed = true;
            if (CHILD_KIND(child) == KIND_TRIANGLE) {
                changed = count_lanes(lanes) <= MOST_TO_PACK
                              ? pack_triangles(s, p, g, child, lanes, any_will_do)
                              : share_triangles(s, p, g, child, lanes, any_will_do);
            } else if (!HAS(INSTANCES) || child < CHILD_INSTANCE) {
                FOR_SOLID_IN (child, kind)
                    share_solids(s, p, g, kind, child, lanes);
            } else {
                const __global placement_record *placement = s->placements + (child & CHILD_INDEX);
                child = placement->root;
                enter_instance(placement, world, &inner);
                if (count_lanes(lanes) >= FEWEST_TO_SHARE && lanes_alike(&inner, lanes) == lanes) {
                    bound_packet(&inner, lanes, placement->first_part);
                    stack.askers[top++] = 0;
                    p = &inner;
                    continue;
                }
                walk_apart(s, g, inner.rows, lanes, 0, child, placement->first_part, any_will_do);
            }
            if (changed && !any_will_do)
                reach = farthest_reach(g, open);
            else if (changed && !(open &= lanes_without_hit(g)))
                return 0;
        }
        for (lanes = 0; !lanes;) {
            if (top-- == 0)
                return 0;
            if (HAS(INSTANCES) && !stack.askers[top]) {
                p = world;
                continue;
            }
            if (stack.distances[top] > reach)
                continue;
            uint place = stack.places[top];
            child = stack.children[top];
            lanes = cross_child(p, g, wide_node_at(s, place / 8)->planes[0][0] + place % 8,
                                stack.askers[top] & open);
        }
    }
}

/* A tile that straddles an axis, an edge or a rim of glass makes several packets. */
SHARED void trace_packet(const scene *s, group *g, lane_set lanes, bool any_will_do) {
    packet world;
    start_rows(g, lanes, true, world.rows);
    lane_set apart = 0;
    for (uint failures = 0; lanes && failures < MOST_FAILURES;) {
        lane_set alike = lanes_alike(&world, lanes);
        lanes ^= alike;
        if (count_lanes(alike) < FEWEST_TO_SHARE)
            apart |= alike, failures++;
        else if (any_will_do) /* each kind gets code, and guesses at its branches, of its own */
            apart |= walk_together(s, g, &world, alike, true);
        else
            apart |= walk_together(s, g, &world, alike, false);
    }
    if (apart | lanes)
        walk_apart(s, g, world.rows, apart | lanes, 0, s->root, 0, any_will_do);
}

#endif
