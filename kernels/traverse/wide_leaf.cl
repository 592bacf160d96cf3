/* One ray against the four primitives of a leaf of the CPU layout, in stages. */
#include "traverse/wide_state.cl"

#if TREE_WIDTH == 8

DEFINE_TRIANGLE_TEST(float4, int4)
DEFINE_SOLID_TESTS(float4, int4)

INLINE const __global float4 *block_at(const scene *s, uint child) {
    return (const __global float4 *)s->leaves + (child & CHILD_INDEX);
}

INLINE const __global block_ids *ids_of(const __global float4 *leaf, uint kind) {
    return (const __global block_ids *)(leaf + kind_numbers(kind));
}

/* Where primitive `i` of a leaf lies, as a hit's slot. */
INLINE uint slot_in(uint child, uint i) {
    return 4 * (child & CHILD_INDEX) + i;
}

INLINE vec leaf_row(const scene *s, whole slot, int row) {
#define COLUMN(k) gather(s->leaves + 3 * row + (k), slot, sizeof(float))
    return vec_of(COLUMN(0), COLUMN(1), COLUMN(2));
#undef COLUMN
}

/* Sets a solid_test's numbers from primitive `i` of a leaf. */
#define LOAD_SOLID(test, kind, leaf, i)                                                            \
    _Pragma("unroll") for (uint number = 0; number < kind_numbers(kind); number++)(test)           \
        .numbers[number] = ((const __global float *)(leaf))[4 * number + (i)]

INLINE void load_triangles(const __global float4 *leaf, walker w, triangle_test_float4 *test) {
#pragma unroll
    for (int k = 0; k < 3; k++) {
        const __global float4 *along = &AT_OFFSET(float4, leaf, OWN(uint, turned_axis[k]));
        test->origin[k] = OWN(float, ray.turned_origin[k]);
        test->a[k] = along[0], test->b[k] = along[3], test->c[k] = along[6];
    }
    test->shear[0] = OWN(float, ray.shear[0]), test->shear[1] = OWN(float, ray.shear[1]);
    test->inverse = OWN(float, ray.turned_inverse);
}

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

/* A ray whose line crosses some of a leaf's primitives. */
typedef struct crossing {
    float4 values[3]; /* of triangles: the edge functions, and then t, u and v */
    uint crossed, backs;
} crossing;

/* Finds where the triangles are crossed, and keeps those within the ray's range. */
INLINE void locate_triangles(const __global float4 *leaf, walker w, crossing *c) {
    triangle_test_float4 test;
    load_triangles(leaf, w, &test);
#pragma unroll
    for (int k = 0; k < 3; k++)
        test.edges[k] = c->values[k];
    locate_crossing_float4(&test);
    c->values[0] = test.t, c->values[1] = test.u, c->values[2] = test.v;
    if (CULLS_EARLY)
        c->crossed &= mask4((test.t > OWN(float, t_min)) & (test.t <= OWN(float, reach)));
    c->backs = mask4(test.is_back);
}

INLINE bool offer_triangles(const scene *s, const ray *r, walker w, uint child, const crossing *c,
                            hit *best) {
    const __global block_ids *block = ids_of(block_at(s, child), KIND_TRIANGLE);
    bool found_one = false;
    FOR_EACH_BIT (i, c->crossed) {
        hit found = {LANE(const float, c->values[0], i),
                     LANE(const float, c->values[1], i),
                     LANE(const float, c->values[2], i),
                     0.0f,
                     (OWN(uint, first_part) + block->part[i]) | (c->backs >> i) << 31,
                     block->primitive[i],
                     slot_in(child, i)};
        found_one |= offer_hit(s, r, found, best);
    }
    return found_one;
}

INLINE bool offer_solids(const scene *s, const ray *r, walker w, uint kind, uint child,
                         const crossing *c, hit *best) {
    const __global block_ids *block = ids_of(block_at(s, child), kind);
    solid_test_float test;
    EACH_AXIS (k)
        test.origin[k] = OWN(float, ray.origin[k]),
        test.direction[k] = OWN(float, ray.direction[k]);
    test.inverse_length2 = 1.0f / DOT(test.direction, test.direction);
    bool found_one = false;
    FOR_EACH_BIT (i, c->crossed) {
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
        int8 dropped = ((distances & ~7) > reach) | (EACH_LANE > (int)(top - first));
        /* The marks that end instances must keep their places. */
        int8 keys =
            sort_keys(child_keys(HAS(INSTANCES) ? 8 * (7 - EACH_LANE) : distances, dropped));
        uint8 children = permute(LOAD8(all->children + first), keys);
        STORE8(children, all->children + kept);
        STORE8(HAS(INSTANCES) ? as_int8(permute(as_uint8(distances), keys)) : keys,
               all->distances + kept);
        kept += count_met(dropped);
    }
    return kept - 1;
}

INLINE void offer_crossing(const scene *s, group *g, uint lane, walker w, uint child,
                           const crossing *c, stacks *all, bool any_will_do) {
    uint bottom = lane * WIDE_STACK_SIZE;
    ray r = lane_ray(g, lane);
    r.t_min = OWN(float, t_min);
    hit best = lane_hit(g, lane);
    bool found_one =
        CHILD_KIND(child) == KIND_TRIANGLE && offer_triangles(s, &r, w, child, c, &best);
    FOR_SOLID_IN (child, kind)
        found_one = offer_solids(s, &r, w, kind, child, c, &best);
    if (!found_one)
        return;
    set_lane_hit(g, lane, best);
    int reach = OWN(int, reach) = as_int(REACH(best.t));
    OWN(uint, top) = any_will_do ? bottom : drop_beyond(all, bottom, OWN(uint, top), reach);
}

#endif
