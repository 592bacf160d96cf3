/* A group's walk through the tree. In the CPU layout, rays that run alike share it: bounds on all
 * of them rule out most of a node's children at once (Boulos et al., "Geometric and Arithmetic
 * Culling Methods for Entire Ray Packets", 2006), and they meet the remaining boxes and primitives
 * eight at a time. Where few rays are left, each goes on alone. */
#include "group.cl"

#if WIDE_TREE

DEFINE_SLABS(float8)
DEFINE_TRIANGLE_TEST(float8, int8)
DEFINE_SPHERE_TEST(float8, int8)

#define ROWS (LANES / 8)
#define ROW(type, array, row) (((type *)(array))[row])
#define ROW_VECTOR(v, row, x, y, z)                                                                \
    { ROW(float8, (v)[x], row), ROW(float8, (v)[y], row), ROW(float8, (v)[z], row) }
#define FOR_EACH_ROW(row, lanes)                                                                   \
    for (uint row = 0; row < ROWS; row++)                                                          \
        if ((lanes) >> 8 * row & 0xFF)

/* With fewer rays than this, sharing costs more than it saves. */
#define FEWEST_TO_SHARE 3
/* The most that a shared direction may differ from the first ray's, over its main component. */
#define WIDEST_SPREAD 0.25f

INLINE int8 row_lanes(uint lanes, uint row) {
    return ((int8)(lanes >> 8 * row) & (int8)(1, 2, 4, 8, 16, 32, 64, 128)) != 0;
}

INLINE float least_of(float8 v) {
    float4 four = LESSER(v.lo, v.hi);
    float2 two = LESSER(four.lo, four.hi);
    return lesser(two.x, two.y);
}

/* A group's rays in the space of the tree that they are walking. */
typedef struct packet {
    const group_rays *rays;
    slabs_float8 slabs[ROWS];
    float8 shear[ROWS][2];
    uint side[3], axes[3], first_part;
    /* Over all the rays: the range of each inverse, and the origins nearest to and farthest from
     * the planes ahead. */
    float least_inverse[3], most_inverse[3], near_origin[3], far_origin[3];
} packet;

/* False if the rays do not run alike. */
SHARED bool start_packet(const group_rays *rays, uint lanes, uint first_part, packet *p) {
    if (popcount(lanes) < FEWEST_TO_SHARE)
        return false;
    uint first = lowest_bit(lanes);
    float3 lead = lane_vector(rays->direction, first);
    float spread = WIDEST_SPREAD * largest(fabs(lead));
    uint z = main_axis(lead), x = (z + 1) % 3, y = (z + 2) % 3;
    float8 least[2][3], most[2][3]; /* origins, then inverses */
    for (int k = 0; k < 6; k++)
        least[k / 3][k % 3] = INFINITY, most[k / 3][k % 3] = -INFINITY;
    FOR_EACH_ROW(row, lanes) {
        /* Idle lanes follow the first ray, so that they hold nothing slow or misleading. */
        int8 is_live = row_lanes(lanes, row), strays = 0;
        float8 origin[3], direction[3];
        for (int k = 0; k < 3; k++) {
            origin[k] = is_live ? ROW(float8, rays->origin[k], row) : rays->origin[k][first];
            direction[k] =
                is_live ? ROW(float8, rays->direction[k], row) : rays->direction[k][first];
            strays |= fabs(direction[k] - rays->direction[k][first]) > spread;
        }
        if (mask8(strays))
            return false;
        prepare_slabs_float8(origin, direction, &p->slabs[row]);
        p->shear[row][0] = direction[x] * p->slabs[row].inverse[z];
        p->shear[row][1] = direction[y] * p->slabs[row].inverse[z];
        for (int k = 0; k < 3; k++) {
            float8 inverse = p->slabs[row].inverse[k];
            least[0][k] = LESSER(least[0][k], origin[k]), most[0][k] = GREATER(most[0][k], origin[k]);
            least[1][k] = LESSER(least[1][k], inverse), most[1][k] = GREATER(most[1][k], inverse);
        }
    }
    float low[3], high[3];
    for (int k = 0; k < 3; k++) {
        low[k] = least_of(least[0][k]), high[k] = -least_of(-most[0][k]);
        p->least_inverse[k] = least_of(least[1][k]), p->most_inverse[k] = -least_of(-most[1][k]);
        if (!(p->least_inverse[k] * p->most_inverse[k] > 0.0f))
            return false;
    }
    float padding = 16.0f * ROUNDING * greater(longest_float(low), longest_float(high));
    for (int k = 0; k < 3; k++) {
        p->side[k] = p->least_inverse[k] < 0.0f;
        p->near_origin[k] = p->side[k] ? low[k] - padding : high[k] + padding;
        p->far_origin[k] = p->side[k] ? high[k] + padding : low[k] - padding;
    }
    p->axes[0] = x, p->axes[1] = y, p->axes[2] = z;
    p->rays = rays;
    p->first_part = first_part;
    return true;
}

/* The children that some ray may meet, and the least distance at which it can. */
INLINE uint cull_children(const packet *p, const __global wide_node *node, int8 *near) {
    const __global float8 *planes = (const __global float8 *)node;
    int8 enter = 0, leave = as_int(INFINITY);
#pragma unroll
    for (int k = 0; k < 3; k++) {
        float8 a = planes[2 * k + p->side[k]] - p->near_origin[k];
        float8 b = planes[2 * k + 1 - p->side[k]] - p->far_origin[k];
        enter = latest(enter, as_int8(LESSER(a * p->least_inverse[k], a * p->most_inverse[k])));
        leave = earliest(leave, as_int8(GREATER(b * p->least_inverse[k], b * p->most_inverse[k])));
    }
    *near = enter;
    return mask8(enter > leave) ^ 0xFF;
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
        const slabs_float8 *slabs = &p->slabs[row];
        int8 enter = 0, leave = as_int8(ROW(float8, g->t, row) * (1.0f + TIE));
#pragma unroll
        for (int k = 0; k < 3; k++) {
            enter = latest(enter, as_int8(near[k] * slabs->inverse[k] + slabs->near_offset[k]));
            leave = earliest(leave, as_int8(far[k] * slabs->inverse[k] + slabs->far_offset[k]));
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
    FOR_EACH_BIT(i, lanes) {
        uint lane = 8 * row + i;
        ray r = lane_ray(g, &g->rays, lane);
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

/* Takes the clear winners at once, and leaves ties and cut-outs to offer_hit. */
INLINE void offer_row(const scene *s, group *g, uint row, int8 crosses, uint part, row_hits hits) {
    float8 best = ROW(float8, g->t, row);
    crosses &= (hits.t > 0.0f) & (hits.t <= best * (1.0f + TIE));
    int8 wins = crosses & (hits.t < best * (1.0f - TIE));
    if (HAS_TEXTURES && may_hide(s->parts[part].flags))
        wins &= s->parts[part].flags & PART_CUT_OUT ? (int8)(0) : as_int8(hits.part) >= 0;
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
        FOR_EACH_ROW(row, lanes) {
            triangle_test_float8 test = {ROW_VECTOR(p->rays->origin, row, x, y, z),
                                         {p->shear[row][0], p->shear[row][1]},
                                         p->slabs[row].inverse[z],
                                         CORNER(0),
                                         CORNER(1),
                                         CORNER(2)};
            int8 crosses = crosses_triangle_float8(&test) & row_lanes(lanes, row);
            if (!mask8(crosses))
                continue;
            locate_crossing_float8(&test);
            uint part = p->first_part + block->part[i];
            row_hits hits = {
                test.t, test.u,        test.v, 0.0f, part | (as_uint8(test.is_back) & HIT_BACK),
                block->primitive[i], 4 * offset + i};
            offer_row(s, g, row, crosses, part, hits);
        }
#undef CORNER
    }
}

INLINE void share_spheres(const scene *s, const packet *p, group *g, uint offset, uint lanes) {
    const __global sphere_block *block = (const __global sphere_block *)(s->leaves + offset);
    FOR_EACH_ROW(row, lanes) {
        float8 o[3] = ROW_VECTOR(p->rays->origin, row, 0, 1, 2);
        float8 d[3] = ROW_VECTOR(p->rays->direction, row, 0, 1, 2);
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

SHARED void trace_alone(const scene *s, group *g, const group_rays *rays, uint lanes, uint child,
                        uint first_part, bool any_will_do) {
    FOR_EACH_BIT(lane, lanes) {
        ray r = lane_ray(g, rays, lane);
        hit best = lane_hit(g, lane);
        if (any_will_do)
            trace_any_under(s, &r, child, first_part, &best);
        else
            trace_nearest_under(s, &r, child, first_part, &best);
        set_lane_hit(g, lane, best);
    }
}

INLINE uint lanes_without_hit(const group *g) {
    uint lanes = 0;
    for (uint row = 0; row < ROWS; row++)
        lanes |= mask8(ROW(uint8, g->part, row) == NONE) << 8 * row;
    return lanes;
}

INLINE void transform_rays(matrix m, const group_rays *rays, group_rays *moved) {
    for (uint row = 0; row < ROWS; row++) {
        float8 origin[3] = ROW_VECTOR(rays->origin, row, 0, 1, 2);
        float8 direction[3] = ROW_VECTOR(rays->direction, row, 0, 1, 2);
        for (int k = 0; k < 3; k++) {
            ROW(float8, moved->origin[k], row) = DOT(m[k], origin) + m[k][3];
            ROW(float8, moved->direction[k], row) = DOT(m[k], direction);
        }
    }
}

/* A child whose box is yet to be tested: its parent's index times 8 plus its own, and the rays that
 * reached the parent. With no rays, it marks the end of an instance. */
typedef struct waiting_child {
    uint place, lanes;
} waiting_child;

SHARED void trace_group(const scene *s, group *g, uint lanes, bool any_will_do) {
    packet world, inner;
    group_rays inner_rays;
    if (!start_packet(&g->rays, lanes, 0, &world)) {
        trace_alone(s, g, &g->rays, lanes, s->root, 0, any_will_do);
        return;
    }
    const packet *p = &world;
    waiting_child stack[WIDE_STACK_SIZE];
    waiting_child *top = stack;
    uint open = lanes;
    for (uint child = s->root;;) {
        if (child < CHILD_TRIANGLES && popcount(lanes) >= FEWEST_TO_SHARE) {
            int8 near;
            ulong order[8];
            uint count = 0;
            FOR_EACH_BIT(i, cull_children(p, wide_node_at(s, child), &near))
                push_sorted(order, order + count++, stack_entry(LANE(int, near, i), i));
            for (uint i = 0; i < count; i++, top++)
                top->place = 8 * child + (uint)order[i], top->lanes = lanes;
        } else {
            if (child < CHILD_TRIANGLES) {
                trace_alone(s, g, p->rays, lanes, child, p->first_part, any_will_do);
            } else if (child < CHILD_SPHERES) {
                share_triangles(s, p, g, child & CHILD_INDEX, lanes);
            } else if (!HAS_INSTANCES || child < CHILD_INSTANCE) {
                share_spheres(s, p, g, child & CHILD_INDEX, lanes);
            } else {
                const __global placement_record *placement = s->placements + (child & CHILD_INDEX);
                child = placement->root;
                transform_rays(placement->to_local, &g->rays, &inner_rays);
                if (start_packet(&inner_rays, lanes, placement->first_part, &inner)) {
                    top++->lanes = 0;
                    p = &inner;
                    continue;
                }
                trace_alone(s, g, &inner_rays, lanes, child, placement->first_part, any_will_do);
            }
            if (any_will_do && !(open &= lanes_without_hit(g)))
                return;
        }
        for (lanes = 0; !lanes;) {
            if (top == stack)
                return;
            top--;
            if (HAS_INSTANCES && !top->lanes) {
                p = &world;
                continue;
            }
            const __global wide_node *node = wide_node_at(s, top->place / 8);
            lanes = cross_child(p, g, node, top->place % 8, top->lanes & open);
            child = node->children[top->place % 8];
        }
    }
}

#else

INLINE void trace_group(const scene *s, group *g, uint lanes, bool any_will_do) {
    FOR_EACH_LANE(lane, lanes) {
        ray r = lane_ray(g, &g->rays, lane);
        hit best = miss_within(g->t[lane]);
        traverse(s, &r, any_will_do, &best);
        set_lane_hit(g, lane, best);
    }
}

#endif
