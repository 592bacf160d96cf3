/* Rays that walk apart against their leaves of triangles, several rays in a vector. */
#include "traverse/wide_leaf.cl"

#if TREE_WIDTH == 8

DEFINE_TRIANGLE_TEST(fours, fours_truth)

/* Where the rays of a round cross the triangles of their leaves, in batches of AT_ONCE. */
#define BATCHES ((LANES + AT_ONCE - 1) / AT_ONCE)
typedef struct leaf_crossings {
    fours t[BATCHES], u[BATCHES], v[BATCHES];
    uint crossed[BATCHES], backs[BATCHES];
} leaf_crossings;

/* A float of each of the rays, four times over, from rows that lie `stride` bytes apart. */
INLINE fours spread(const void *first, size_t stride, const uint lanes[AT_ONCE]) {
#define IN_ROW_AT(row) (*(const real *)((const char *)first + (row)*stride))
#if ROW_WIDTH == 16 && defined(__clang__) && defined(__AVX512F__)
    uint packed = lanes[0] | lanes[1] << 8 | lanes[2] << 16 | lanes[3] << 24;
    truth index = as_truth((whole)(packed) >> LANE_NUMBERS / 4 * 8);
    return (index & 32) == 0 ? __builtin_ia32_vpermi2varps512(IN_ROW_AT(0), index, IN_ROW_AT(1))
                             : __builtin_ia32_vpermi2varps512(IN_ROW_AT(2), index, IN_ROW_AT(3));
#else
#define FIELD(i) (float4)(LANE(const float, IN_ROW_AT(lanes[i] / ROW_WIDTH), lanes[i] % ROW_WIDTH))
    return FOURS(FIELD);
#undef FIELD
#endif
#undef IN_ROW_AT
}

#define SPREAD(field) spread(&rows->field, sizeof *rows, lanes)

INLINE void aim_fours(const walk_row *rows, const uint lanes[AT_ONCE], triangle_test_fours *test) {
    EACH_AXIS (k)
        test->origin[k] = SPREAD(ray.turned_origin[k]);
    test->shear[0] = SPREAD(ray.shear[0]), test->shear[1] = SPREAD(ray.shear[1]);
    test->inverse = SPREAD(ray.turned_inverse);
}

/* Takes the next AT_ONCE of `left`, which is some of `all`. The last of those fills up the batch.
 */
INLINE void take_batch(lane_set all, lane_set *left, uint lanes[AT_ONCE]) {
    lane_set last = ~(~(lane_set)0 >> 1) >> clz(all);
#pragma unroll
    for (int i = 0; i < AT_ONCE; i++, *left &= *left - 1)
        lanes[i] = lowest_bit(*left | last);
}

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
        test.a[k] = FOURS(A), test.b[k] = FOURS(B), test.c[k] = FOURS(C);
#undef A
#undef B
#undef C
    }
    aim_fours(rows, lanes, &test);
    fours_truth crosses = crosses_triangle_fours(&test);
    if (!fours_bits(crosses))
        return c->crossed[n] = 0;
    locate_crossing_fours(&test);
    if (CULLS_EARLY)
        crosses &= (test.t > SPREAD(t_min)) & (test.t <= SPREAD(reach));
    c->t[n] = test.t, c->u[n] = test.u, c->v[n] = test.v;
    c->backs[n] = fours_bits(test.is_back);
    return c->crossed[n] = fours_bits(crosses);
}

/* Triangle `i` of the leaf of a round's ray number `place`. */
INLINE hit crossing_at(const scene *s, walker w, const leaf_crossings *c, uint place, uint i) {
    uint child = OWN(uint, child), n = 4 * place + i;
    const __global block_ids *block = ids_of(block_at(s, child), KIND_TRIANGLE);
    hit found = {LANE(const float, c->t, n),
                 LANE(const float, c->u, n),
                 LANE(const float, c->v, n),
                 0.0f,
                 (OWN(uint, first_part) + block->part[i]) |
                     c->backs[place / AT_ONCE] >> n % (4 * AT_ONCE) << 31,
                 block->primitive[i],
                 slot_in(child, i)};
    return found;
}

INLINE uint crossed_at(const leaf_crossings *c, uint place) {
    return c->crossed[place / AT_ONCE] >> place % AT_ONCE * 4 & 15;
}

/* Crossings of cut-outs, which wait to have their maps read a row at a time. */
typedef struct doubts {
    whole part, primitive, number;
    vec uvw;
    uint count;
} doubts;

INLINE void settle_doubts(const scene *s, doubts *d, leaf_crossings *c) {
    FOR_EACH_TRUE (i, are_cut_out(s, LANE_NUMBERS < d->count, d->part, d->primitive, d->uvw)) {
        uint n = LANE(uint, d->number, i);
        c->crossed[n / (4 * AT_ONCE)] &= ~(1U << n % (4 * AT_ONCE));
    }
    d->count = 0;
}

INLINE void drop_holes(const scene *s, walk_row *rows, const uint *lane_at, lane_set places,
                       leaf_crossings *c) {
    doubts d = {.count = 0};
    FOR_EACH_LANE (place, places)
        FOR_EACH_BIT (i, crossed_at(c, place)) {
            hit found = crossing_at(s, walker_of(rows, lane_at[place]), c, place, i);
            LANE(uint, d.part, d.count) = found.part,
                               LANE(uint, d.primitive, d.count) = found.primitive;
            LANE(float, d.uvw.x, d.count) = found.u, LANE(float, d.uvw.y, d.count) = found.v;
            LANE(uint, d.number, d.count) = 4 * place + i;
            d.count += skips_holes(s->parts[found.part & ~HIT_BACK].flags);
            if (d.count == ROW_WIDTH)
                settle_doubts(s, &d, c);
        }
    if (d.count)
        settle_doubts(s, &d, c);
}

INLINE bool offer_triangles(const scene *s, const ray *r, walker w, const leaf_crossings *c,
                            uint place, hit *best) {
    bool found_one = false;
    FOR_EACH_BIT (i, crossed_at(c, place))
        found_one |=
            offer_filtered(s, r, HIT_FILTERS & ~PART_CUT_OUT, crossing_at(s, w, c, place, i), best);
    return found_one;
}

INLINE void visit_triangles(const scene *s, group *g, walk_row *rows, lane_set lanes, stacks *all,
                            bool any_will_do) {
    leaf_crossings c;
    uint lane_at[BATCHES * AT_ONCE], n = 0;
    lane_set crossing = 0;
    for (lane_set left = lanes; left; n++) {
        uint *own = lane_at + AT_ONCE * n;
        take_batch(lanes, &left, own);
        uint crossed = cross_triangles(s, rows, own, n, &c);
        /* From four bits a ray to one. */
        crossed |= crossed >> 2;
        crossing |= (lane_set)(((crossed | crossed >> 1) & 0x1111) * 0x1248 >> 12 & 15)
                    << AT_ONCE * n;
    }
    crossing &= FIRST_LANES(count_lanes(lanes));
    if (HAS(CUT_OUTS))
        drop_holes(s, rows, lane_at, crossing, &c);
    FOR_EACH_LANE (place, crossing) {
        uint lane = lane_at[place];
        walker w = walker_of(rows, lane);
        ray r = walker_ray(g, lane, w);
        hit best = lane_hit(g, lane);
        if (offer_triangles(s, &r, w, &c, place, &best))
            keep_hit(g, lane, w, best, all, any_will_do);
    }
}

#endif
