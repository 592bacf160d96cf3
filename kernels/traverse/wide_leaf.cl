/* Rays that walk apart against their leaves of the CPU layout, of four primitives each. */
#include "traverse/wide_state.cl"

#if TREE_WIDTH == 8

/* A vector holds the leaves of several rays. */
#if ROW_WIDTH == 16
#define AT_ONCE 4
typedef float16 fours;
typedef int16 fours_truth;
#define FOURS(X) (fours)(X(0), X(1), X(2), X(3))
#define fours_bits mask16
#else
#define AT_ONCE 2
typedef float8 fours;
typedef int8 fours_truth;
#define FOURS(X) (fours)(X(0), X(1))
#define fours_bits mask8
#endif

DEFINE_TRIANGLE_TEST(fours, fours_truth)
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

/* Where the rays of a round cross the triangles of their leaves, in batches of AT_ONCE. */
#define BATCHES ((LANES + AT_ONCE - 1) / AT_ONCE)
typedef struct leaf_crossings {
    fours t[BATCHES], u[BATCHES], v[BATCHES];
    uint crossed[BATCHES], backs[BATCHES];
} leaf_crossings;

/* A float of each of the rays, four times over. `offset` is its place in a row. */
INLINE fours spread(walk_row *rows, const uint lanes[AT_ONCE], size_t offset) {
#if ROW_WIDTH == 16 && defined(__clang__) && defined(__AVX512F__)
    uint packed = lanes[0] | lanes[1] << 8 | lanes[2] << 16 | lanes[3] << 24;
    return __builtin_ia32_vpermi2varps512(*(real *)((char *)&rows[0] + offset),
                                          as_truth((whole)(packed) >> LANE_NUMBERS / 4 * 8),
                                          *(real *)((char *)&rows[1] + offset));
#else
#define FIELD(i) (float4)(*(float *)(walker_of(rows, lanes[i]) + offset))
    return FOURS(FIELD);
#undef FIELD
#endif
}

#define SPREAD(field) spread(rows, lanes, (size_t) & ((walk_row *)0)->field)

/* Tests some rays, which may repeat, as batch `n`. Gives the triangles that they cross in range. */
INLINE uint cross_triangles(const scene *s, walk_row *rows, const uint lanes[AT_ONCE], uint n,
                            leaf_crossings *c) {
    const __global float4 *along[AT_ONCE][3];
#pragma unroll
    for (int i = 0; i < AT_ONCE; i++) {
        walker w = walker_of(rows, lanes[i]);
        EACH_AXIS (k)
            along[i][k] =
                &AT_OFFSET(float4, block_at(s, OWN(uint, child)), OWN(uint, turned_axis[k]));
    }
    triangle_test_fours test;
    EACH_AXIS (k) {
#define A(i) along[i][k][0]
#define B(i) along[i][k][3]
#define C(i) along[i][k][6]
        test.origin[k] = SPREAD(ray.turned_origin[k]);
        test.a[k] = FOURS(A), test.b[k] = FOURS(B), test.c[k] = FOURS(C);
#undef A
#undef B
#undef C
    }
    test.shear[0] = SPREAD(ray.shear[0]), test.shear[1] = SPREAD(ray.shear[1]);
    test.inverse = SPREAD(ray.turned_inverse);
    fours_truth crosses = crosses_triangle_fours(&test);
    locate_crossing_fours(&test);
    if (CULLS_EARLY)
        crosses &= (test.t > SPREAD(t_min)) & (test.t <= SPREAD(reach));
    c->t[n] = test.t, c->u[n] = test.u, c->v[n] = test.v;
    c->backs[n] = fours_bits(test.is_back);
    return c->crossed[n] = fours_bits(crosses);
}

/* `place` counts the rays of the round. */
INLINE bool offer_triangles(const scene *s, const ray *r, walker w, const leaf_crossings *c,
                            uint place, hit *best) {
    uint child = OWN(uint, child), n = place / AT_ONCE, first = place % AT_ONCE * 4;
    const __global block_ids *block = ids_of(block_at(s, child), KIND_TRIANGLE);
    bool found_one = false;
    FOR_EACH_BIT (i, c->crossed[n] >> first & 15) {
        hit found = {LANE(const float, c->t, 4 * place + i),
                     LANE(const float, c->u, 4 * place + i),
                     LANE(const float, c->v, 4 * place + i),
                     0.0f,
                     (OWN(uint, first_part) + block->part[i]) | c->backs[n] >> (first + i) << 31,
                     block->primitive[i],
                     slot_in(child, i)};
        found_one |= offer_hit(s, r, found, best);
    }
    return found_one;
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

INLINE void visit_triangles(const scene *s, group *g, walk_row *rows, uint lanes, stacks *all,
                            bool any_will_do) {
    leaf_crossings c;
    uint lane_at[BATCHES * AT_ONCE], crossing = 0, last = highest_bit_alone(lanes);
    for (uint n = 0, left = lanes; left; n++) {
        uint *own = lane_at + AT_ONCE * n;
#pragma unroll
        for (int i = 0; i < AT_ONCE; i++, left &= left - 1)
            own[i] = lowest_bit(left | last);
        uint crossed = cross_triangles(s, rows, own, n, &c);
        /* From four bits a ray to one. */
        crossed |= crossed >> 2;
        crossing |= (((crossed | crossed >> 1) & 0x1111) * 0x1248 >> 12 & 15) << AT_ONCE * n;
    }
    FOR_EACH_BIT (place, crossing & 0xFFFFFFFFU >> (32 - popcount(lanes))) {
        uint lane = lane_at[place];
        walker w = walker_of(rows, lane);
        ray r = walker_ray(g, lane, w);
        hit best = lane_hit(g, lane);
        if (offer_triangles(s, &r, w, &c, place, &best))
            keep_hit(g, lane, w, best, all, any_will_do);
    }
}

INLINE void visit_solids(const scene *s, group *g, walk_row *rows, uint kind, uint lanes,
                         stacks *all, bool any_will_do) {
    uint met[LANES], meeting = 0;
    FOR_EACH_LANE (lane, lanes) {
        walker w = walker_of(rows, lane);
        met[lane] = meet_solids(kind, block_at(s, OWN(uint, child)), w);
        meeting |= (uint)(met[lane] != 0) << lane;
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
