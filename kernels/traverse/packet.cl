/* Rays that run alike share one walk through the CPU layout. Bounds on all of them rule out most of
 * a node's children at once (Boulos et al., "Geometric and Arithmetic Culling Methods for Entire
 * Ray Packets", 2006), and they meet the remaining boxes and primitives eight at a time. */
#include "traverse/wide.cl"

#if GROUPED

DEFINE_TRIANGLE_TEST(float8, int8)
DEFINE_SPHERE_TEST(float8, int8)

/* With fewer rays than this, sharing costs more than it saves. */
#define FEWEST_TO_SHARE 4
/* Among primitives far smaller than pixels, few rays meet each leaf. Once the leaves have fallen
 * short of this many rays each by more than the credit, the rays start again apart. */
#define WORTH_A_LEAF 2
#define FIRST_CREDIT 4
/* The most that a shared direction may differ from the first ray's, over its main component. */
#define WIDEST_SPREAD 0.125f

INLINE float least_of(float8 v) {
    float4 four = LESSER(v.lo, v.hi);
    float2 two = LESSER(four.lo, four.hi);
    return lesser(two.x, two.y);
}

/* A group's rays in the space of the tree that they are walking. */
typedef struct packet {
    walk_row rows[ROWS];
    uint side[3], axes[3], first_part;
    /* Over all the rays: the range of each inverse, and the origins nearest to and farthest from
     * the planes ahead. */
    float least_inverse[3], most_inverse[3], near_origin[3], far_origin[3];
} packet;

/* Fills in the packet from its prepared rows. False if the rays do not run alike. */
SHARED bool bound_packet(packet *p, uint lanes, uint first_part) {
    if (popcount(lanes) < FEWEST_TO_SHARE)
        return false;
    uint first = lowest_bit(lanes);
    const walk_float8 *lead = &p->rows[first / 8].ray;
#define LEAD(type, field) LANE(type, lead->field, first % 8)
    int axis = LEAD(int, axis);
    float8 least[2][3], most[2][3]; /* origins, then inverses */
#pragma unroll
    for (int k = 0; k < 3; k++) {
        least[0][k] = most[0][k] = LEAD(float, origin[k]);
        least[1][k] = most[1][k] = LEAD(float, inverse[k]);
    }
    int8 strays = 0;
    FOR_EACH_ROW (row, lanes) {
        const walk_float8 *ray = &p->rows[row].ray;
        strays |= (ray->axis != axis) |
                  (fabs(ray->shear[0] - LEAD(float, shear[0])) > WIDEST_SPREAD) |
                  (fabs(ray->shear[1] - LEAD(float, shear[1])) > WIDEST_SPREAD);
#pragma unroll
        for (int k = 0; k < 3; k++) {
            strays |= as_int8(ray->inverse[k]) ^ LEAD(int, inverse[k]);
            least[0][k] = LESSER(least[0][k], ray->origin[k]);
            most[0][k] = GREATER(most[0][k], ray->origin[k]);
            least[1][k] = LESSER(least[1][k], ray->inverse[k]);
            most[1][k] = GREATER(most[1][k], ray->inverse[k]);
        }
    }
#undef LEAD
    if (mask8(strays < 0))
        return false;
    float low[3], high[3], size = 0.0f;
#pragma unroll
    for (int k = 0; k < 3; k++) {
        low[k] = least_of(least[0][k]), high[k] = -least_of(-most[0][k]);
        size = greater(size, greater(-low[k], high[k]));
    }
    float padding = 32.0f * ROUNDING * size;
#pragma unroll
    for (int k = 0; k < 3; k++) {
        p->least_inverse[k] = least_of(least[1][k]), p->most_inverse[k] = -least_of(-most[1][k]);
        p->side[k] = p->least_inverse[k] < 0.0f;
        p->near_origin[k] = p->side[k] ? low[k] - padding : high[k] + padding;
        p->far_origin[k] = p->side[k] ? high[k] + padding : low[k] - padding;
        p->axes[k] = (axis + k + 1) % 3;
    }
    p->first_part = first_part;
    return true;
}

/* Orders the children that some ray may meet, and counts them. */
INLINE uint cull_children(const packet *p, const __global wide_node *node, int8 *order) {
    const __global float8 *planes = (const __global float8 *)node;
    int8 enter = 0, leave = as_int(INFINITY);
#pragma unroll
    for (int k = 0; k < 3; k++) {
        float8 a = planes[2 * k + p->side[k]] - p->near_origin[k];
        float8 b = planes[2 * k + 1 - p->side[k]] - p->far_origin[k];
        enter = latest(enter, as_int8(LESSER(a * p->least_inverse[k], a * p->most_inverse[k])));
        leave = earliest(leave, as_int8(GREATER(b * p->least_inverse[k], b * p->most_inverse[k])));
    }
    int8 keys = child_keys(enter, enter > leave);
    *order = sort_keys(keys) & 7;
    return count_met(keys);
}

/* Those of `lanes` that meet the box of one child. */
INLINE uint cross_child(const packet *p, const group *g, const __global wide_node *node, uint i,
                        uint lanes) {
    float near[3], far[3];
#pragma unroll
    for (int k = 0; k < 3; k++)
        near[k] = node->planes[k][p->side[k]][i], far[k] = node->planes[k][1 - p->side[k]][i];
    uint misses = 0;
#pragma unroll
    for (uint row = 0; row < ROWS; row++) {
        const walk_float8 *ray = &p->rows[row].ray;
        int8 enter = 0, leave = as_int8(ROW(float8, g->t, row) * (1.0f + TIE));
#pragma unroll
        for (int k = 0; k < 3; k++) {
            enter = latest(enter, as_int8(near[k] * ray->inverse[k] + ray->near_offset[k]));
            leave = earliest(leave, as_int8(far[k] * ray->inverse[k] + ray->far_offset[k]));
        }
        misses |= mask8(enter > leave) << 8 * row;
    }
    return lanes & ~misses;
}

/* One primitive's hits by one row of rays. */
typedef struct row_hits {
    float8 t, u, v, w;
    uint8 part;
    uint primitive, slot;
} row_hits;

SHARED void offer_lanes(const scene *s, group *g, uint row, uint lanes, const row_hits *hits) {
    FOR_EACH_BIT (i, lanes) {
        uint lane = 8 * row + i;
        ray r = lane_ray(g, lane);
        hit best = lane_hit(g, lane);
        hit found = {LANE(float, hits->t, i),
                     LANE(float, hits->u, i),
                     LANE(float, hits->v, i),
                     LANE(float, hits->w, i),
                     LANE(uint, hits->part, i),
                     hits->primitive,
                     hits->slot};
        if (offer_hit(s, &r, found, &best))
            set_lane_hit(g, lane, best);
    }
}

/* Takes the clear winners at once, and leaves ties and hidden backs to offer_hit. */
INLINE void offer_row(const scene *s, group *g, uint row, int8 crosses, uint part, row_hits hits) {
    float8 best = ROW(float8, g->t, row);
    crosses &= (hits.t > 0.0f) & (hits.t <= best * (1.0f + TIE));
    int8 wins = crosses & (hits.t * (1.0f + TIE) < best);
    uint flags = s->parts[part].flags & HIT_FILTERS;
    if (flags & PART_HIDES_BACK)
        wins &= as_int8(hits.part) >= 0;
    if ((flags & PART_CUT_OUT) && mask8(wins)) {
        int8 holes =
            are_cut_out(s, wins, hits.part, hits.primitive, vec_of(hits.u, hits.v, hits.w));
        crosses &= ~holes, wins &= ~holes;
    }
#define TAKE(type, field) ROW(type, g->field, row) = wins ? hits.field : ROW(type, g->field, row)
    TAKE(float8, t), TAKE(float8, u), TAKE(float8, v), TAKE(float8, w);
    TAKE(uint8, part), TAKE(uint8, primitive), TAKE(uint8, slot);
#undef TAKE
    uint doubtful = mask8(crosses & ~wins);
    if (doubtful) {
        row_hits copy = hits; /* so that `hits` can stay in registers */
        offer_lanes(s, g, row, doubtful, &copy);
    }
}

INLINE void share_triangles(const scene *s, const packet *p, group *g, uint offset, uint lanes) {
    const __global triangle_block *block = (const __global triangle_block *)(s->leaves + offset);
    uint x = p->axes[0], y = p->axes[1], z = p->axes[2];
    for (uint i = 0; i < 4 && block->part[i] != NONE; i++) {
#define CORNER(k) {block->corners[k][x][i], block->corners[k][y][i], block->corners[k][z][i]}
        FOR_EACH_ROW (row, lanes) {
            const walk_float8 *ray = &p->rows[row].ray;
            triangle_test_float8 test = {
                {ray->turned_origin[0], ray->turned_origin[1], ray->turned_origin[2]},
                {ray->shear[0], ray->shear[1]},
                ray->turned_inverse,
                CORNER(0),
                CORNER(1),
                CORNER(2)};
            int8 crosses = crosses_triangle_float8(&test) & row_lanes(lanes, row);
            if (!mask8(crosses))
                continue;
            locate_crossing_float8(&test);
            uint part = p->first_part + block->part[i];
            row_hits hits = {test.t,
                             test.u,
                             test.v,
                             0.0f,
                             part | (as_uint8(test.is_back) & HIT_BACK),
                             block->primitive[i],
                             4 * offset + i};
            offer_row(s, g, row, crosses, part, hits);
        }
#undef CORNER
    }
}

INLINE void share_spheres(const scene *s, const packet *p, group *g, uint offset, uint lanes) {
    const __global sphere_block *block = (const __global sphere_block *)(s->leaves + offset);
    FOR_EACH_ROW (row, lanes) {
        const float8 *o = p->rows[row].ray.origin, *d = p->rows[row].ray.direction;
        float8 inverse_length2 = 1.0f / DOT(d, d);
        for (uint i = 0; i < 4 && block->part[i] != NONE; i++) {
            sphere_test_float8 test = {{o[0] - block->center[0][i], o[1] - block->center[1][i],
                                        o[2] - block->center[2][i]},
                                       {d[0], d[1], d[2]},
                                       inverse_length2,
                                       block->radius[i]};
            int8 crosses = crosses_sphere_float8(&test) & row_lanes(lanes, row);
            float8 step = -sqrt(test.half_chord2);
            uint part = p->first_part + block->part[i];
            for (uint side = 0; side < 2 && mask8(crosses); side++, step = -step) {
                row_hits hits = {test.middle + step,
                                 test.closest[0] + step * d[0],
                                 test.closest[1] + step * d[1],
                                 test.closest[2] + step * d[2],
                                 part | side << 31,
                                 block->primitive[i],
                                 4 * offset + i};
                offer_row(s, g, row, crosses, part, hits);
                crosses &= ROW(float8, g->t, row) > hits.t;
            }
        }
    }
}

INLINE uint lanes_without_hit(const group *g) {
    uint lanes = 0;
    for (uint row = 0; row < ROWS; row++)
        lanes |= mask8(ROW(uint8, g->part, row) == NONE) << 8 * row;
    return lanes;
}

INLINE void enter_instance(matrix m, const packet *world, packet *inner) {
    for (uint row = 0; row < ROWS; row++) {
        const walk_float8 *ray = &world->rows[row].ray;
        for (int k = 0; k < 3; k++) {
            inner->rows[row].ray.origin[k] = DOT(m[k], ray->origin) + m[k][3];
            inner->rows[row].ray.direction[k] = DOT(m[k], ray->direction);
        }
        prepare_row(&inner->rows[row]);
    }
}

SHARED void trace_packet(const scene *s, group *g, uint lanes, bool any_will_do) {
    packet world, inner;
    start_rows(g, lanes, true, world.rows);
    if (!bound_packet(&world, lanes, 0)) {
        walk_apart(s, g, world.rows, lanes, 0, s->root, 0, any_will_do);
        return;
    }
    const packet *p = &world;
    /* Children whose boxes are yet to be tested: the parent's index times 8 plus their own, and the
     * rays that reached the parent. No rays mark the end of an instance. */
    uint places[WIDE_STACK_SIZE], askers[WIDE_STACK_SIZE];
    size_t top = 0;
    uint open = lanes;
    int credit = FIRST_CREDIT;
    for (uint child = s->root;;) {
        if (child < CHILD_TRIANGLES) {
            int8 order;
            uint count = cull_children(p, wide_node_at(s, child), &order);
            STORE8(8 * child + as_uint8(order), places + top);
            STORE8((uint8)(lanes), askers + top);
            top += count;
        } else {
            credit += child < CHILD_INSTANCE ? (int)popcount(lanes) - WORTH_A_LEAF : 0;
            if (credit < 0) {
                walk_apart(s, g, world.rows, open, 0, s->root, 0, any_will_do);
                return;
            }
            if (child < CHILD_SPHERES) {
                share_triangles(s, p, g, child & CHILD_INDEX, lanes);
            } else if (!HAS(INSTANCES) || child < CHILD_INSTANCE) {
                share_spheres(s, p, g, child & CHILD_INDEX, lanes);
            } else {
                const __global placement_record *placement = s->placements + (child & CHILD_INDEX);
                child = placement->root;
                enter_instance(placement->to_local, &world, &inner);
                if (bound_packet(&inner, lanes, placement->first_part)) {
                    askers[top++] = 0;
                    p = &inner;
                    continue;
                }
                walk_apart(s, g, inner.rows, lanes, 0, child, placement->first_part, any_will_do);
            }
            if (any_will_do && !(open &= lanes_without_hit(g)))
                return;
        }
        for (lanes = 0; !lanes;) {
            if (top-- == 0)
                return;
            if (HAS(INSTANCES) && !askers[top]) {
                p = &world;
                continue;
            }
            const __global wide_node *node = wide_node_at(s, places[top] / 8);
            lanes = cross_child(p, g, node, places[top] % 8, askers[top] & open);
            child = node->children[places[top] % 8];
        }
    }
}

#endif
