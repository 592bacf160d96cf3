/* Rays that run alike share one walk through the CPU layout. Bounds on all of them rule out most of
 * a node's children at once (Boulos et al., "Geometric and Arithmetic Culling Methods for Entire
 * Ray Packets", 2006), and they meet the remaining boxes and primitives a row at a time. */
#include "traverse/wide.cl"

#if GROUPED

DEFINE_TRIANGLE_TEST(real, truth)
DEFINE_SOLID_TESTS(real, truth)

/* With fewer rays than this, sharing costs more than it saves. */
#define FEWEST_TO_SHARE 4
/* Once this many rays have found too few like them, the rest are taken to scatter too. */
#define MOST_FAILURES 2
/* Among primitives far smaller than pixels, few rays meet each leaf. Once the leaves have fallen
 * short of this many rays each by more than the credit, the rays start again apart. */
#define WORTH_A_LEAF 2
#define FIRST_CREDIT 4
/* The most that a shared direction may differ from the first ray's, over its main component. */
#define WIDEST_SPREAD 0.125f

/* A group's rays in the space of the tree that they are walking. */
typedef struct packet {
    walk_row rows[ROWS];
    size_t near_plane[3], turned_axis[3]; /* as in a row */
    uint first_part;
    /* Over all the rays: the range of each inverse, and the origins nearest to and farthest from
     * the planes ahead. */
    float least_inverse[3], most_inverse[3], near_origin[3], far_origin[3];
    /* In the turned axes: a ray down their middle, how far from it they start, and how much farther
     * they may be for each unit along it. */
    float origin[3], shear[2], radius[2], spread[2];
} packet;

/* The least lane of each of four rows. */
INLINE float4 least_of(real a, real b, real c, real d) {
    real ab = at_most(MIX(a, b, 0, 4, 1, 5), MIX(a, b, 2, 6, 3, 7));
    real cd = at_most(MIX(c, d, 0, 4, 1, 5), MIX(c, d, 2, 6, 3, 7));
    real all = at_most(MIX(ab, cd, 0, 1, 4, 5), MIX(ab, cd, 2, 3, 6, 7));
#if ROW_WIDTH == 16
    float8 eight = LESSER(all.lo, all.hi);
#else
    float8 eight = all;
#endif
    return LESSER(eight.lo, eight.hi);
}

/* Those of `lanes` that run like the first of them. */
INLINE lane_set lanes_alike(const packet *p, lane_set lanes) {
    walker w = walker_of((walk_row *)p->rows, lowest_bit(lanes));
    lane_set strays = 0;
#pragma unroll
    for (uint row = 0; row < ROWS; row++) {
        const walk_real *ray = &p->rows[row].ray;
        truth differs = (ray->axis != OWN(int, ray.axis)) |
                        (fabs(ray->shear[0] - OWN(float, ray.shear[0])) > WIDEST_SPREAD) |
                        (fabs(ray->shear[1] - OWN(float, ray.shear[1])) > WIDEST_SPREAD);
        EACH_AXIS (k)
            differs |= as_truth(ray->inverse[k]) ^ as_int(OWN(float, ray.inverse[k]));
        strays |= row_bits(differs < 0, row);
    }
    return lanes & ~strays;
}

typedef struct range {
    real least, most;
} range;

INLINE range widen(range so_far, truth lanes, real x) {
    range wider = {lanes ? at_most(x, so_far.least) : so_far.least,
                   lanes ? at_least(x, so_far.most) : so_far.most};
    return wider;
}

/* The least and the most of `a`, then of `b`. */
INLINE float4 ends_of(range a, range b) {
    return least_of(a.least, -a.most, b.least, -b.most) * (float4)(1.0f, -1.0f, 1.0f, -1.0f);
}

/* Fills in the packet from its prepared rows, for rays that run alike. */
SHARED void bound_packet(packet *p, lane_set lanes, uint first_part) {
    walker w = walker_of(p->rows, lowest_bit(lanes));
    float level = OWN(float, ray.turned_origin[2]);
    range none = {INFINITY, -INFINITY}, origins[3] = {none, none, none};
    range inverses[3] = {none, none, none}, starts[2] = {none, none}, shears[2] = {none, none};
#pragma unroll
    for (uint row = 0; row < ROWS; row++) {
        const walk_real *ray = &p->rows[row].ray;
        truth is_live = row_truth(lanes, row);
        EACH_AXIS (k) {
            origins[k] = widen(origins[k], is_live, ray->origin[k]);
            inverses[k] = widen(inverses[k], is_live, ray->inverse[k]);
            if (k == 2)
                break;
            real start = ray->turned_origin[k] + ray->shear[k] * (level - ray->turned_origin[2]);
            starts[k] = widen(starts[k], is_live, start);
            shears[k] = widen(shears[k], is_live, ray->shear[k]);
        }
    }
    float4 ends[3];
    float size = 0.0f;
    EACH_AXIS (k) {
        ends[k] = ends_of(origins[k], inverses[k]);
        size = greater(size, greater(-ends[k].x, ends[k].y));
    }
    float padding = 32.0f * ROUNDING * size;
    EACH_AXIS (k) {
        bool goes_down = ends[k].z < 0.0f;
        float low = ends[k].x - padding, high = ends[k].y + padding;
        p->least_inverse[k] = ends[k].z, p->most_inverse[k] = ends[k].w;
        p->near_origin[k] = goes_down ? low : high, p->far_origin[k] = goes_down ? high : low;
        p->near_plane[k] = OWN(uint, near_plane[k]), p->turned_axis[k] = OWN(uint, turned_axis[k]);
        if (k == 2)
            break;
        float4 across = ends_of(starts[k], shears[k]);
        p->origin[k] = 0.5f * (across.x + across.y), p->shear[k] = 0.5f * (across.z + across.w);
        p->radius[k] = 0.5f * (across.y - across.x) + 2.0f * padding;
        p->spread[k] = 0.5f * (across.w - across.z) + 32.0f * ROUNDING;
    }
    p->origin[2] = level;
    p->first_part = first_part;
}

/* The child_keys of a node, for any of the rays. */
INLINE int8 cull_children(const packet *p, const __global wide_node *node) {
    int8 enter = 0, leave = as_int(INFINITY);
    EACH_AXIS (k) {
        float8 a = AT_OFFSET(float8, node, p->near_plane[k]) - p->near_origin[k];
        float8 b = AT_OFFSET(float8, node, p->near_plane[k] ^ 32) - p->far_origin[k];
        enter = latest(enter, as_int8(LESSER(a * p->least_inverse[k], a * p->most_inverse[k])));
        leave = earliest(leave, as_int8(GREATER(b * p->least_inverse[k], b * p->most_inverse[k])));
    }
    return child_keys(enter, enter > leave);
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

/* Which of a leaf's triangles some ray may cross. Each corner, as the middle ray sees it, is within
 * known bounds of where the others see it, and so is each edge function. */
INLINE uint cull_triangles(const packet *p, const __global float4 *leaf) {
    float4 seen[3][2], slack[3][2];
    EACH_AXIS (corner) {
#define FROM_ORIGIN(k) (AT_OFFSET(float4, leaf + 3 * corner, p->turned_axis[k]) - p->origin[k])
        float4 depth = FROM_ORIGIN(2);
#pragma unroll
        for (int k = 0; k < 2; k++) {
            seen[corner][k] = FROM_ORIGIN(k) - p->shear[k] * depth;
            slack[corner][k] = p->radius[k] + p->spread[k] * fabs(depth) +
                               32.0f * ROUNDING * fabs(seen[corner][k]);
        }
#undef FROM_ORIGIN
    }
    int4 all_above = -1, all_below = -1;
    EACH_AXIS (i) {
        const float4 *a = seen[i], *b = seen[(i + 1) % 3], *da = slack[i], *db = slack[(i + 1) % 3];
        float4 edge = a[0] * b[1] - a[1] * b[0];
        float4 error = da[0] * (fabs(b[1]) + db[1]) + fabs(a[0]) * db[1] +
                       (da[1] * (fabs(b[0]) + db[0]) + fabs(a[1]) * db[0]);
        all_above &= edge >= -error, all_below &= edge <= error;
    }
    return mask4(all_above | all_below);
}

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

INLINE void share_triangles(const scene *s, const packet *p, group *g, uint child, lane_set lanes) {
    const __global float4 *leaf = block_at(s, child);
    const __global block_ids *block = ids_of(leaf, KIND_TRIANGLE);
    FOR_EACH_BIT (i, cull_triangles(p, leaf)) {
        triangle_test_real test;
        EACH_AXIS (k) {
            const __global float *along = &AT_OFFSET(float, leaf, p->turned_axis[k]) + i;
            test.a[k] = along[0], test.b[k] = along[12], test.c[k] = along[24];
        }
#pragma unroll
        FOR_EACH_ROW (row, lanes) {
            const walk_real *ray = &p->rows[row].ray;
            EACH_AXIS (k)
                test.origin[k] = ray->turned_origin[k];
            test.shear[0] = ray->shear[0], test.shear[1] = ray->shear[1];
            test.inverse = ray->turned_inverse;
            /* Distances first, since shadow rays start just past triangles that their lines cross.
             */
            reach_triangle_real(&test);
            truth crosses = row_truth(lanes, row) & crosses_triangle_real(&test);
            if (CULLS_EARLY)
                crosses &= (test.t > 0.0f) & (test.t <= REACH(IN_ROW(real, g->t, row)));
            if (!some(crosses))
                continue;
            weigh_corners_real(&test);
            uint part = p->first_part + block->part[i];
            row_hits hits = {test.t,
                             test.u,
                             test.v,
                             0.0f,
                             part | (as_whole(test.is_back) & HIT_BACK),
                             block->primitive[i],
                             slot_in(child, i)};
            offer_row(s, g, row, crosses, part, hits);
        }
    }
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
        prepare_row(&inner->rows[row]);
    }
}

/* Gives the rays that are better off starting again apart. */
INLINE lane_set walk_together(const scene *s, group *g, packet *world, lane_set lanes,
                              bool any_will_do) {
    packet inner;
    bound_packet(world, lanes, 0);
    const packet *p = world;
    /* Children whose boxes are yet to be tested: the parent's index times 8 plus their own, and the
     * rays that reached the parent. No rays mark the end of an instance. */
    uint places[WIDE_STACK_SIZE];
    lane_set askers[WIDE_STACK_SIZE];
    size_t top = 0;
    lane_set open = lanes;
    int credit = FIRST_CREDIT;
    for (uint child = s->root;;) {
        if (is_node(child)) {
            int8 keys = cull_children(p, wide_node_at(s, child));
            uint count = count_met(keys);
            /* Sorting is the longest wait between one node and the next. */
            if (!any_will_do && count > 1)
                STORE8(8 * child + as_uint8(sort_keys(keys) & 7), places + top);
            else
                STORE8(without(8 * child + as_uint8(EACH_CHILD), keys), places + top);
#pragma unroll
            for (int i = 0; i < 8; i++)
                askers[top + i] = lanes;
            top += count;
        } else {
            credit += child < CHILD_INSTANCE ? (int)count_lanes(lanes) - WORTH_A_LEAF : 0;
            if (credit < 0)
                return open;
            if (CHILD_KIND(child) == KIND_TRIANGLE) {
                share_triangles(s, p, g, child, lanes);
            } else if (!HAS(INSTANCES) || child < CHILD_INSTANCE) {
                FOR_SOLID_IN (child, kind)
                    share_solids(s, p, g, kind, child, lanes);
            } else {
                const __global placement_record *placement = s->placements + (child & CHILD_INDEX);
                child = placement->root;
                enter_instance(placement, world, &inner);
                if (count_lanes(lanes) >= FEWEST_TO_SHARE && lanes_alike(&inner, lanes) == lanes) {
                    bound_packet(&inner, lanes, placement->first_part);
                    askers[top++] = 0;
                    p = &inner;
                    continue;
                }
                walk_apart(s, g, inner.rows, lanes, 0, child, placement->first_part, any_will_do);
            }
            if (any_will_do && !(open &= lanes_without_hit(g)))
                return 0;
        }
        for (lanes = 0; !lanes;) {
            if (top-- == 0)
                return 0;
            if (HAS(INSTANCES) && !askers[top]) {
                p = world;
                continue;
            }
            const __global wide_node *node = wide_node_at(s, places[top] / 8);
            child = node->children[places[top] % 8];
            fetch_child(s, child);
            lanes = cross_child(p, g, node->planes[0][0] + places[top] % 8, askers[top] & open);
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
        if (count_lanes(alike) >= FEWEST_TO_SHARE)
            apart |= walk_together(s, g, &world, alike, any_will_do);
        else
            apart |= alike, failures++;
    }
    if (apart | lanes)
        walk_apart(s, g, world.rows, apart | lanes, 0, s->root, 0, any_will_do);
}

#endif
