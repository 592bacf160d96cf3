/* Rays that run alike share one walk through the CPU layout. Bounds on all of them rule out most of
 * a node's children at once (Boulos et al., "Geometric and Arithmetic Culling Methods for Entire
 * Ray Packets", 2006), and they meet the remaining boxes and primitives eight at a time. */
#include "traverse/wide.cl"

#if GROUPED

DEFINE_TRIANGLE_TEST(float8, int8)
DEFINE_SOLID_TESTS(float8, int8)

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
        int8 enter = 0, leave = as_int8(REACH(ROW(float8, g->t, row)));
#pragma unroll
        for (int k = 0; k < 3; k++) {
            enter = latest(enter, as_int8(near[k] * ray->inverse[k] + ray->near_offset[k]));
            leave = earliest(leave, as_int8(far[k] * ray->inverse[k] + ray->far_offset[k]));
        }
        misses |= mask8(enter > leave) << 8 * row;
    }
    return lanes & ~misses;
}

/* A hit for each ray of a row. */
typedef struct row_hits {
    float8 t, u, v, w;
    uint8 part, primitive, slot;
} row_hits;

DEFINE_OFFER(offer_eight, row_hits, float8, uint8, int8, mask8, )
DEFINE_ANCHORED(eight, row_hits, float8)

INLINE void offer_row(const scene *s, group *g, uint row, int8 crosses, uint part, row_hits hits) {
#define EACH_FIELD(DO)                                                                             \
    DO(float8, t), DO(float8, u), DO(float8, v), DO(float8, w), DO(uint8, part),                   \
        DO(uint8, primitive), DO(uint8, slot)
#define LOAD(type, field) ROW(type, g->field, row)
#define STORE(type, field) ROW(type, g->field, row) = best.field
    float8 origin[3], direction[3];
    EACH_AXIS (k)
        origin[k] = ROW(float8, g->origin[k], row),
        direction[k] = ROW(float8, g->direction[k], row);
    hits.t = anchored_eight(s, origin, direction, part, hits.primitive.s0, &hits);
    row_hits best = {EACH_FIELD(LOAD)};
    if (mask8(offer_eight(s, crosses, 0.0f, row_lanes(g->from_camera, row), part, hits, &best)))
        EACH_FIELD(STORE);
#undef STORE
#undef LOAD
#undef EACH_FIELD
}

INLINE void share_triangles(const scene *s, const packet *p, group *g, uint child, uint lanes) {
    const __global float(*corners)[3][4] = (const __global float(*)[3][4])block_at(s, child);
    const __global block_ids *block = ids_of(block_at(s, child), KIND_TRIANGLE);
    uint x = p->axes[0], y = p->axes[1], z = p->axes[2];
    for (uint i = 0; i < 4 && block->part[i] != NONE; i++) {
#define CORNER(k) {corners[k][x][i], corners[k][y][i], corners[k][z][i]}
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
                             slot_in(child, i)};
            offer_row(s, g, row, crosses, part, hits);
        }
#undef CORNER
    }
}

INLINE void share_solids(const scene *s, const packet *p, group *g, uint kind, uint child,
                         uint lanes) {
    const __global block_ids *block = ids_of(block_at(s, child), kind);
    FOR_EACH_ROW (row, lanes) {
        const float8 *o = p->rows[row].ray.origin, *d = p->rows[row].ray.direction;
        solid_test_float8 test = {{o[0], o[1], o[2]}, {d[0], d[1], d[2]}, 1.0f / DOT(d, d)};
        for (uint i = 0; i < 4 && block->part[i] != NONE; i++) {
            LOAD_SOLID(test, kind, block_at(s, child), i);
            int8 crosses = meets_solid_float8(kind, &test) & row_lanes(lanes, row);
            if (!mask8(crosses))
                continue;
            crossings_float8 both = cross_solid_float8(kind, &test);
            uint part = p->first_part + block->part[i];
            for (uint side = 0; side < 2 && mask8(crosses); side++) {
                const float8 *uvw = both.uvw[side];
                row_hits hits = {
                    both.t[side],        uvw[0],           uvw[1], uvw[2], part | side << 31,
                    block->primitive[i], slot_in(child, i)};
                offer_row(s, g, row, crosses, part, hits);
                if (CULLS_EARLY)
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

INLINE void enter_instance(const __global placement_record *placement, const packet *world,
                           packet *inner) {
    for (uint row = 0; row < ROWS; row++) {
        const walk_float8 *ray = &world->rows[row].ray;
        walk_float8 *own = &inner->rows[row].ray;
        ENTER_INSTANCE(placement, ray->origin, ray->direction, own->origin, own->direction)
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
        if (is_node(child)) {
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
            if (CHILD_KIND(child) == KIND_TRIANGLE) {
                share_triangles(s, p, g, child, lanes);
            } else if (!HAS(INSTANCES) || child < CHILD_INSTANCE) {
                FOR_SOLID_IN (child, kind)
                    share_solids(s, p, g, kind, child, lanes);
            } else {
                const __global placement_record *placement = s->placements + (child & CHILD_INDEX);
                child = placement->root;
                enter_instance(placement, &world, &inner);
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
