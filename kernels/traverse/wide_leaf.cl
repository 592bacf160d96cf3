/* The leaves of the CPU layout, of four primitives each, and lone rays against those of solids. */
#include "traverse/wide_state.cl"

#if TREE_WIDTH == 8

DEFINE_SOLID_TESTS(float4, int4)

INLINE const __global float4 *block_at(const scene *s, uint child) {
    return (const __global float4 *)s->leaves + (child & CHILD_INDEX);
}

INLINE void fetch_child(const scene *s, uint child) {
    const __global void *node = wide_node_at(s, child), *leaf = block_at(s, child);
    fetch_ahead(is_node(child) ? node : leaf, sizeof(wide_node));
}

INLINE const __global block_ids *ids_of(const __global float4 *leaf, uint kind) {
    return (const __global block_ids *)(leaf + kind_numbers(kind));
}

/* Where primitive `i` of a leaf lies, as a hit's slot. */
INLINE uint slot_in(uint child, uint i) {
    return 4 * (child & CHILD_INDEX) + i;
}

/* Gives `lanes` the primitive of lane `i`. */
INLINE void copy_primitive(const scene *s, const whole slots[2], uint i, truth lanes,
                           primitive_rows *own) {
#pragma unroll
    for (int row = 0; row < 3; row++) {
        const __global float *x =
            (const __global float *)(s->leaves + 3 * row) + LANE(const uint, slots[row / 2], i);
        own->rows[row] = vec_pick(lanes, vec_of(x[0], x[4], x[8]), own->rows[row]);
    }
}

/* Gathers are slow, and rays that run alike mostly hit few primitives. */
#define FEW_PRIMITIVES 3
INLINE primitive_rows leaf_rows(const scene *s, whole slot, whole last_slot) {
    const whole slots[2] = {slot, last_slot};
    primitive_rows own = {{{0.0f}}};
    copy_primitive(s, slots, 0, all_if(true), &own);
    uint left = truth_bits(slot != LANE(const uint, slots[0], 0));
#pragma unroll 1
    for (uint turn = 1; left && turn < FEW_PRIMITIVES; turn++) {
        truth same = slot == LANE(const uint, slots[0], lowest_bit(left));
        copy_primitive(s, slots, lowest_bit(left), same, &own);
        left &= ~truth_bits(same);
    }
    FOR_EACH_BIT (i, left)
        copy_primitive(s, slots, i, LANE_NUMBERS == i, &own);
    return own;
}

/* Sets a solid_test's numbers from primitive `i` of a leaf. */
#define LOAD_SOLID(test, kind, leaf, i)                                                            \
    _Pragma("unroll") for (uint number = 0; number < kind_numbers(kind); number++)(test)           \
        .numbers[number] = ((const __global float *)(leaf))[4 * number + (i)]

INLINE uint meet_solids(uint kind, const __global float4 *leaf, walker w) {
    solid_test_float4 test;
    EACH_AXIS (k)
        test.origin[k] = OWN(float, ray.origin[k]),
        test.direction[k] = OWN(float, ray.direction[k]);
    test.inverse_length2 = 1.0f / DOT(test.direction, test.direction);
#pragma unroll
    for (uint number = 0; number < kind_numbers(kind); number++)
        test.numbers[number] = leaf[number];
    return mask4(meets_solid_float4(kind, &test));
}

INLINE bool offer_solids(const scene *s, const ray *r, walker w, uint kind, uint met, hit *best) {
    uint child = OWN(uint, child);
    const __global block_ids *block = ids_of(block_at(s, child), kind);
    solid_test_float test;
    EACH_AXIS (k)
        test.origin[k] = OWN(float, ray.origin[k]),
        test.direction[k] = OWN(float, ray.direction[k]);
    test.inverse_length2 = 1.0f / DOT(test.direction, test.direction);
    bool found_one = false;
    FOR_EACH_BIT (i, met) {
        LOAD_SOLID(test, kind, block_at(s, child), i);
        hit found = {.part = OWN(uint, first_part) + block->part[i],
                     .primitive = block->primitive[i],
                     .slot = slot_in(child, i)};
        found_one |= offer_solid(s, r, kind, &test, found, best);
    }
    return found_one;
}

/* Drops the stack's entries above `bottom` that lie beyond `reach`, and gives its new top. */
INLINE uint drop_beyond(stacks *all, uint bottom, uint top, int reach) {
    uint kept = bottom + 1;
    for (uint first = kept; first <= top; first += 8) {
        int8 distances = as_int8(LOAD8(all->distances + first));
        int8 dropped = ((distances & ~7) > reach) | (EACH_CHILD > (int)(top - first));
        /* In their order, since the marks that end instances must keep their places. */
        uint8 children = without(LOAD8(all->children + first), dropped);
        STORE8(children, all->children + kept);
        STORE8(without(as_uint8(distances), dropped), (uint *)all->distances + kept);
        kept += count_met(dropped);
    }
    return kept - 1;
}

INLINE ray walker_ray(const group *g, uint lane, walker w) {
    ray r = lane_ray(g, lane);
    r.t_min = OWN(float, t_min);
    return r;
}

INLINE void keep_hit(group *g, uint lane, walker w, hit best, stacks *all, bool any_will_do) {
    uint bottom = lane * WIDE_STACK_SIZE;
    set_lane_hit(g, lane, best);
    int reach = as_int(OWN(float, reach) = REACH(best.t));
    OWN(uint, top) = any_will_do ? bottom : drop_beyond(all, bottom, OWN(uint, top), reach);
}

INLINE void visit_solids(const scene *s, group *g, walk_row *rows, uint kind, lane_set lanes,
                         stacks *all, bool any_will_do) {
    uint met[LANES];
    lane_set meeting = 0;
    FOR_EACH_LANE (lane, lanes) {
        walker w = walker_of(rows, lane);
        met[lane] = meet_solids(kind, block_at(s, OWN(uint, child)), w);
        meeting |= lane_if(met[lane] != 0, lane);
    }
    FOR_EACH_LANE (lane, meeting) {
        walker w = walker_of(rows, lane);
        ray r = walker_ray(g, lane, w);
        hit best = lane_hit(g, lane);
        if (offer_solids(s, &r, w, kind, met[lane], &best))
            keep_hit(g, lane, w, best, all, any_will_do);
    }
}

#endif
