/* A packet against a leaf of the CPU layout: one primitive and a row of rays at a time. */
#include "traverse/beam.cl"

#if GROUPED

DEFINE_TRIANGLE_TEST(float4, int4)
DEFINE_TRIANGLE_TEST(real, truth)
DEFINE_SOLID_TESTS(real, truth)

/* A hit for each ray of a row. */
typedef struct row_hits {
    real t, u, v, w;
    whole part, primitive, slot;
} row_hits;

DEFINE_OFFER(offer_many, row_hits, real, whole, truth, truth_bits, )
DEFINE_ANCHORED(many, row_hits, real)

INLINE void offer_row(const scene *s, group *g, uint row, truth crosses, uint part, row_hits hits) {
#define EACH_FIELD(DO)                                                                             \
    DO(real, t), DO(real, u), DO(real, v), DO(real, w), DO(whole, part), DO(whole, primitive),     \
        DO(whole, slot)
#define LOAD(type, field) IN_ROW(type, g->field, row)
#define STORE(type, field) IN_ROW(type, g->field, row) = best.field
    real origin[3], direction[3];
    EACH_AXIS (k)
        origin[k] = IN_ROW(real, g->origin[k], row),
        direction[k] = IN_ROW(real, g->direction[k], row);
    hits.t = anchored_many(s, origin, direction, part, hits.primitive.s0, &hits);
    row_hits best = {EACH_FIELD(LOAD)};
    if (some(offer_many(s, crosses, 0.0f, row_truth(g->from_camera, row), HIT_FILTERS, part, hits,
                        &best)))
        EACH_FIELD(STORE);
#undef STORE
#undef LOAD
#undef EACH_FIELD
}

/* Triangle `i` of four, against a row. */
INLINE triangle_test_real pair_up(const triangle_test_float4 *four, uint i, const walk_real *ray) {
    triangle_test_real test;
#define TAKE(field) test.field = LANE(const float, four->field, i)
    EACH_AXIS (k) {
        TAKE(a[k]), TAKE(b[k]), TAKE(c[k]), TAKE(normal[k]);
        test.origin[k] = ray->turned_origin[k];
    }
    TAKE(least_z), TAKE(most_z);
#undef TAKE
    test.shear[0] = ray->shear[0], test.shear[1] = ray->shear[1];
    test.inverse = ray->turned_inverse;
    return test;
}

/* Four bits for each quarter that has some of `lanes`. */
INLINE uint quarters_of(lane_set lanes) {
    uint found = 0;
#pragma unroll
    for (uint q = 0; q < 4; q++)
        found |= (ushort)(lanes >> QUARTER * q) ? 15U << 4 * q : 0;
    return found;
}

/* Offers triangle `i` of a leaf to the rays of a row that cross it in range. `hits` lack its ids.
 * Whether any does is hard to guess, so a hit that is neither filtered nor tied takes no branch.
 * Where any hit will do, its part is all that counts. */
INLINE void offer_triangle(const scene *s, const packet *p, group *g, uint child, uint i, uint row,
                           truth crosses, row_hits hits, bool any_will_do) {
    const __global block_ids *block = ids_of(block_at(s, child), KIND_TRIANGLE);
    uint part = p->first_part + block->part[i];
    hits.part |= part, hits.primitive = block->primitive[i], hits.slot = slot_in(child, i);
    real held = IN_ROW(real, g->t, row);
    bool is_plain = CULLS_EARLY && !(s->parts[part].flags & HIT_FILTERS);
#define KEEP(type, field)                                                                          \
    IN_ROW(type, g->field, row) = crosses ? hits.field : IN_ROW(type, g->field, row)
    if (is_plain && any_will_do) {
        crosses &= hits.t < held;
        KEEP(whole, part);
    } else if (is_plain && !some(crosses & (held <= REACH(hits.t)))) {
        KEEP(real, t), KEEP(real, u), KEEP(real, v), KEEP(real, w), KEEP(whole, part),
            KEEP(whole, primitive), KEEP(whole, slot);
    } else if (some(crosses)) {
        offer_row(s, g, row, crosses, part, hits);
    }
#undef KEEP
}

/* A few rays meet all four triangles at once. Says whether one may have a new hit. */
INLINE bool pack_triangles(const scene *s, const packet *p, group *g, uint child, lane_set few,
                           bool any_will_do) {
    triangle_test_fours test;
    EACH_AXIS (k) {
        const __global float4 *along = &AT_OFFSET(float4, block_at(s, child), p->turned_axis[k]);
#define A(i) along[0]
#define B(i) along[3]
#define C(i) along[6]
        test.a[k] = FOURS(A), test.b[k] = FOURS(B), test.c[k] = FOURS(C);
#undef A
#undef B
#undef C
    }
    bool found_one = false;
    for (lane_set left = few; left;) {
        uint lanes[AT_ONCE], own = 0xFFFFU >> (16 - 4 * min(count_lanes(left), (uint)AT_ONCE));
        take_batch(few, &left, lanes);
        aim_fours(p->rows, lanes, &test);
        fours_truth crosses = crosses_triangle_fours(&test);
        locate_crossing_fours(&test);
        if (CULLS_EARLY)
            crosses &= (test.t > 0.0f) &
                       (test.t <= REACH_FOR(any_will_do, spread(g->t, sizeof(real), lanes)));
        fours found[3] = {test.t, test.u, test.v};
        uint backs = fours_bits(test.is_back);
        FOR_EACH_BIT (n, fours_bits(crosses) & own) {
            row_hits hits = {LANE(float, found[0], n), LANE(float, found[1], n),
                             LANE(float, found[2], n), 0.0f, backs >> n << 31};
            uint lane = lanes[n / 4];
            offer_triangle(s, p, g, child, n % 4, lane / ROW_WIDTH,
                           LANE_NUMBERS == lane % ROW_WIDTH, hits, any_will_do);
            found_one = true;
        }
    }
    return found_one;
}

/* A *pair* is a bit of cull_triangles: a triangle of a leaf, and the rows of a quarter. */
#define FOR_EACH_ROW_OF(pair, row)                                                                 \
    for (uint n = 0, row = (pair) / 4 * (ROWS / 4); n < ROWS / 4; n++, row++)

/* Sets the distances of a row's test, and gives those of `lanes` that reach as far. */
INLINE truth reach_plane(const group *g, lane_set lanes, uint row, bool any_will_do,
                         triangle_test_real *test) {
    reach_triangle_real(test);
    real reach = REACH_FOR(any_will_do, IN_ROW(const real, g->t, row));
    return row_truth(lanes, row) & (all_if(!CULLS_EARLY) | ((test->t > 0.0f) & (test->t <= reach)));
}

/* Shadow rays start just past triangles that their lines cross. Which ones is hard to guess, so
 * they are dropped in a loop of their own, without a branch. */
INLINE uint pairs_in_reach(const packet *p, const group *g, const triangle_test_float4 *four,
                           uint pairs, lane_set lanes) {
    uint kept = 0;
    FOR_EACH_BIT (pair, pairs)
        FOR_EACH_ROW_OF(pair, row) {
            triangle_test_real test = pair_up(four, pair % 4, &p->rows[row].ray);
            kept |= (uint)some(reach_plane(g, lanes, row, true, &test)) << pair;
        }
    return kept;
}

/* Says whether some ray may have a new hit. */
INLINE bool share_triangles(const scene *s, const packet *p, group *g, uint child, lane_set lanes,
                            bool any_will_do) {
    const __global float4 *leaf = block_at(s, child);
    uint pairs = cull_triangles(p, leaf) & quarters_of(lanes);
    if (!pairs)
        return false;
    triangle_test_float4 four;
    EACH_AXIS (k) {
        const __global float4 *along = &AT_OFFSET(float4, leaf, p->turned_axis[k]);
        four.a[k] = along[0], four.b[k] = along[3], four.c[k] = along[6];
    }
    span_triangle_float4(&four);
    if (any_will_do)
        pairs = pairs_in_reach(p, g, &four, pairs, lanes);
    bool found_one = false;
    FOR_EACH_BIT (pair, pairs)
        FOR_EACH_ROW_OF(pair, row) {
            triangle_test_real test = pair_up(&four, pair % 4, &p->rows[row].ray);
            truth crosses = reach_plane(g, lanes, row, any_will_do, &test);
            crosses &= crosses_triangle_real(&test);
            found_one |= some(crosses);
            weigh_corners_real(&test);
            row_hits hits = {test.t, test.u, test.v, 0.0f, as_whole(test.is_back) & HIT_BACK};
            offer_triangle(s, p, g, child, pair % 4, row, crosses, hits, any_will_do);
        }
    return found_one;
}

INLINE void share_solids(const scene *s, const packet *p, group *g, uint kind, uint child,
                         lane_set lanes) {
    const __global block_ids *block = ids_of(block_at(s, child), kind);
    FOR_EACH_ROW (row, lanes) {
        const real *o = p->rows[row].ray.origin, *d = p->rows[row].ray.direction;
        solid_test_real test = {{o[0], o[1], o[2]}, {d[0], d[1], d[2]}, 1.0f / DOT(d, d)};
        for (uint i = 0; i < 4 && block->part[i] != NONE; i++) {
            LOAD_SOLID(test, kind, block_at(s, child), i);
            truth crosses = meets_solid_real(kind, &test) & row_truth(lanes, row);
            if (!truth_bits(crosses))
                continue;
            crossings_real both = cross_solid_real(kind, &test);
            uint part = p->first_part + block->part[i];
            for (uint side = 0; side < 2 && truth_bits(crosses); side++) {
                const real *uvw = both.uvw[side];
                row_hits hits = {
                    both.t[side],        uvw[0],           uvw[1], uvw[2], part | side << 31,
                    block->primitive[i], slot_in(child, i)};
                offer_row(s, g, row, crosses, part, hits);
                if (CULLS_EARLY)
                    crosses &= IN_ROW(real, g->t, row) > hits.t;
            }
        }
    }
}

#endif
