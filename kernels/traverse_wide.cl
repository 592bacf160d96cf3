/* The walk through the CPU layout: eight boxes or four primitives in each vector.
 *
 * A lone ray keeps a CPU waiting, on loads and on branches that it cannot predict. So all of a
 * group's rays advance one step at a time, in loops that have no such branches: those at a node,
 * then those at a leaf, then the few that crossed a primitive. One ray's step then overlaps the
 * next one's. A node's children are sorted in a vector and pushed with a single store. */
#include "group.cl"

#if WIDE_TREE

DEFINE_WALK(float8, int8)
DEFINE_TRIANGLE_TEST(float4, int4)
DEFINE_SPHERE_TEST(float4, int4)

#if GROUPED
#define ROW(type, array, row) (((type *)(array))[row])
#else
#define ROW(type, array, row) ((type)((array)[0]))
#endif

#define EACH_LANE ((int8)(0, 1, 2, 3, 4, 5, 6, 7))

INLINE int8 row_lanes(uint lanes, uint row) {
    return ((int8)(lanes >> 8 * row) & (int8)(1, 2, 4, 8, 16, 32, 64, 128)) != 0;
}

/* Eight rays on their way. */
typedef struct walk_row {
    walk_float8 ray;
    uint8 near_plane[3];  /* byte offsets in a node */
    uint8 turned_axis[3]; /* byte offsets in a leaf */
    int8 t_min, reach;    /* the bits of floats */
    uint8 top;            /* the stack entry that the ray is at */
    uint8 first_part;
} walk_row;

INLINE void prepare_row(walk_row *row) {
    prepare_walk_float8(&row->ray);
#pragma unroll
    for (int k = 0; k < 3; k++) {
        row->near_plane[k] = as_uint8(64 * k + ((row->ray.inverse[k] < 0.0f) & 32));
        int8 axis = row->ray.axis + (k + 1);
        row->turned_axis[k] = as_uint8(16 * (axis - ((axis > 2) & 3)));
    }
}

/* Idle lanes follow the first ray, so that they hold nothing slow or misleading. */
SHARED void start_rows(const group *g, uint lanes, bool idle_rows_too, walk_row *rows) {
    uint first = lowest_bit(lanes);
    FOR_EACH_ROW (row, idle_rows_too ? ALL_LANES : lanes) {
        int8 is_live = row_lanes(lanes, row);
        walk_float8 *ray = &rows[row].ray;
#pragma unroll
        for (int k = 0; k < 3; k++) {
            ray->origin[k] = is_live ? ROW(float8, g->origin[k], row) : g->origin[k][first];
            ray->direction[k] =
                is_live ? ROW(float8, g->direction[k], row) : g->direction[k][first];
        }
        prepare_row(&rows[row]);
    }
}

/* A ray's own lane of row 0's fields: `walker` points as far past the rows' start as they lie. */
typedef char *walker;
#define OWN(type, field) (*(type *)(w + (size_t) & ((walk_row *)0)->field))

/* Children to visit, under the bits of their distances. Each lane has a stretch. */
typedef struct stacks {
    uint children[LANES * WIDE_STACK_SIZE];
    int distances[LANES * WIDE_STACK_SIZE];
} stacks;

#define LEAVE_INSTANCE CHILD_MARKER
#define FINISHED NONE

/* Distances that matter are not negative, so their bits order as integers do, and integer minima
 * and maxima are quicker. */
INLINE int8 latest(int8 a, int8 b) {
    return GREATER(a, b);
}

INLINE int8 earliest(int8 a, int8 b) {
    return LESSER(a, b);
}

/* Each child's distance with its number in the low three bits, or -1 if it was missed. */
INLINE int8 child_keys(int8 distances, int8 missed) {
    return (distances & ~7) | EACH_LANE | missed;
}

INLINE uint count_met(int8 keys) {
    return 8 - popcount(mask8(keys < 0));
}

/* Farthest first, and misses last: a bitonic sorting network. */
INLINE int8 sort_keys(int8 keys) {
#define EXCHANGE(partners, takes_greater)                                                          \
    keys = (EACH_LANE & takes_greater) == 0 ? latest(keys, keys.partners)                          \
                                            : earliest(keys, keys.partners)
    EXCHANGE(s10325476, 1);
    EXCHANGE(s32107654, 2);
    EXCHANGE(s10325476, 1);
    EXCHANGE(s76543210, 4);
    EXCHANGE(s23016745, 2);
    EXCHANGE(s10325476, 1);
#undef EXCHANGE
    return keys;
}

INLINE uint8 permute(uint8 values, int8 keys) {
#if defined(__clang__) && defined(__AVX2__)
    return as_uint8(__builtin_ia32_permvarsi256(as_int8(values), keys));
#else
    return shuffle(values, as_uint8(keys));
#endif
}

/* vstore8 and vload8, which some compilers split up. */
#ifdef __clang__
typedef uint8 __attribute__((aligned(4))) unaligned_uint8;
#define STORE8(values, address) (*(unaligned_uint8 *)(address) = as_uint8(values))
#define LOAD8(address) (*(const unaligned_uint8 *)(address))
#else
#define STORE8(values, address) vstore8(values, 0, address)
#define LOAD8(address) vload8(0, address)
#endif

INLINE const __global wide_node *wide_node_at(const scene *s, uint child) {
    return (const __global wide_node *)s->nodes + child;
}

#define AT_OFFSET(type, base, bytes)                                                               \
    (*(const __global type *)((const __global char *)(base) + (bytes)))

/* The keys of order_children for the node on top of a ray's stack. */
INLINE int8 cross_node(const __global wide_node *node, walker w) {
    int8 enter = OWN(int, t_min), leave = OWN(int, reach);
#pragma unroll
    for (int k = 0; k < 3; k++) {
        size_t near = OWN(uint, near_plane[k]);
        float inverse = OWN(float, ray.inverse[k]);
        enter = latest(enter, as_int8(AT_OFFSET(float8, node, near) * inverse +
                                      OWN(float, ray.near_offset[k])));
        leave = earliest(leave, as_int8(AT_OFFSET(float8, node, near ^ 32) * inverse +
                                        OWN(float, ray.far_offset[k])));
    }
    return child_keys(enter, enter > leave);
}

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

INLINE uint cross_spheres(const __global float4 *leaf, walker w, sphere_test_float4 *test) {
#pragma unroll
    for (int k = 0; k < 3; k++) {
        test->from_center[k] = OWN(float, ray.origin[k]) - leaf[k];
        test->direction[k] = OWN(float, ray.direction[k]);
    }
    test->inverse_length2 = 1.0f / DOT(test->direction, test->direction);
    test->radius = leaf[3];
    int4 crosses = crosses_sphere_float4(test);
    /* Most crossings that are of no use are of the sphere that the ray has just left. */
    int4 is_behind = (test->middle < 0.0f) & (test->middle * test->middle > test->half_chord2);
    return mask4(crosses & ~is_behind);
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
    c->crossed &= mask4((test.t > OWN(float, t_min)) & (test.t <= OWN(float, reach)));
    c->backs = mask4(test.is_back);
}

INLINE bool offer_triangles(const scene *s, const ray *r, walker w, uint row, const crossing *c,
                            hit *best) {
    const __global triangle_block *block = (const __global triangle_block *)(s->leaves + row);
    bool found_one = false;
    FOR_EACH_BIT (i, c->crossed) {
        hit found = {LANE(const float, c->values[0], i),
                     LANE(const float, c->values[1], i),
                     LANE(const float, c->values[2], i),
                     0.0f,
                     (OWN(uint, first_part) + block->part[i]) | (c->backs >> i) << 31,
                     block->primitive[i],
                     4 * row + i};
        found_one |= offer_hit(s, r, found, best);
    }
    return found_one;
}

INLINE bool offer_spheres(const scene *s, const ray *r, walker w, uint row, const crossing *c,
                          hit *best) {
    const __global sphere_block *block = (const __global sphere_block *)(s->leaves + row);
    sphere_test_float4 test;
    cross_spheres(s->leaves + row, w, &test);
    float3 direction = (float3)(test.direction[0].x, test.direction[1].x, test.direction[2].x);
    float4 middle = test.middle, half_chord2 = test.half_chord2;
    float4 x = test.closest[0], y = test.closest[1], z = test.closest[2];
    bool found_one = false;
    FOR_EACH_BIT (i, c->crossed) {
        hit found = {.part = OWN(uint, first_part) + block->part[i],
                     .primitive = block->primitive[i],
                     .slot = 4 * row + i};
        float3 closest = (float3)(LANE(float, x, i), LANE(float, y, i), LANE(float, z, i));
        found_one |= offer_sphere(s, r, direction, LANE(float, middle, i), closest,
                                  LANE(float, half_chord2, i), found, best);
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
        int8 keys = sort_keys(child_keys(HAS_INSTANCES ? 8 * (7 - EACH_LANE) : distances, dropped));
        uint8 children = permute(LOAD8(all->children + first), keys);
        STORE8(children, all->children + kept);
        STORE8(HAS_INSTANCES ? as_int8(permute(as_uint8(distances), keys)) : keys,
               all->distances + kept);
        kept += count_met(dropped);
    }
    return kept - 1;
}

INLINE void offer_crossing(const scene *s, group *g, uint lane, walker w, uint child,
                           const crossing *c, stacks *all, bool any_will_do) {
    uint bottom = lane * WIDE_STACK_SIZE, row = child & CHILD_INDEX;
    ray r = {.t_min = OWN(float, t_min), .from_camera = g->from_camera >> lane & 1};
    hit best = lane_hit(g, lane);
    if (!(child < CHILD_SPHERES ? offer_triangles(s, &r, w, row, c, &best)
                                : offer_spheres(s, &r, w, row, c, &best)))
        return;
    set_lane_hit(g, lane, best);
    int reach = OWN(int, reach) = as_int(reach_of(&best));
    OWN(uint, top) = any_will_do ? bottom : drop_beyond(all, bottom, OWN(uint, top), reach);
}

/* Takes a ray into the instance on top of its stack, or out again. Its row must be prepared anew.
 */
INLINE void change_space(const scene *s, const group *g, uint lane, walker w, stacks *all) {
    uint top = OWN(uint, top), child = all->children[top];
    ray r = lane_ray(g, lane);
    OWN(uint, first_part) = 0;
    OWN(uint, top) = top - 1;
    if (child != LEAVE_INSTANCE) {
        const __global placement_record *placement = s->placements + (child & CHILD_INDEX);
        r.origin = transform_point(placement->to_local, r.origin);
        r.direction = transform_vector(placement->to_local, r.direction);
        OWN(uint, first_part) = placement->first_part;
        OWN(uint, top) = top + 1;
        all->children[top] = LEAVE_INSTANCE, all->distances[top] = 0;
        all->children[top + 1] = placement->root;
    }
    float origin[3] = ARRAY_OF(r.origin), direction[3] = ARRAY_OF(r.direction);
#pragma unroll
    for (int k = 0; k < 3; k++)
        OWN(float, ray.origin[k]) = origin[k], OWN(float, ray.direction[k]) = direction[k];
}

/* The rays of a walk, and the child that each is at. */
typedef struct walkers {
    walker of[LANES];
    uint child[LANES];
} walkers;

INLINE void visit_nodes(const __global wide_node *nodes, const walkers *rays, uint lanes,
                        stacks *all) {
    int8 keys[LANES];
    FOR_EACH_LANE (lane, lanes)
        keys[lane] = cross_node(nodes + rays->child[lane], rays->of[lane]);
    FOR_EACH_LANE (lane, lanes) {
        walker w = rays->of[lane];
        size_t top = OWN(uint, top);
        OWN(uint, top) = top + count_met(keys[lane]) - 1;
        int8 sorted = sort_keys(keys[lane]);
        STORE8(sorted, all->distances + top);
        STORE8(permute(*(const __global uint8 *)nodes[rays->child[lane]].children, sorted),
               all->children + top);
    }
}

INLINE void visit_leaves(const scene *s, group *g, walk_row *rows, const walkers *rays, uint lanes,
                         stacks *all, bool any_will_do) {
    crossing crossings[LANES];
    uint on_triangles = 0, in_range = 0, changed = 0;
    FOR_EACH_LANE (lane, lanes) {
        walker w = rays->of[lane];
        uint child = rays->child[lane];
        if (HAS_INSTANCES && child >= CHILD_INSTANCE) {
            change_space(s, g, lane, w, all);
            changed |= 1U << lane;
            continue;
        }
        OWN(uint, top)--;
        const __global float4 *leaf = s->leaves + (child & CHILD_INDEX);
        crossing *c = &crossings[lane];
        if (child < CHILD_SPHERES) {
            triangle_test_float4 test;
            load_triangles(leaf, w, &test);
            c->crossed = mask4(crosses_triangle_float4(&test));
            c->values[0] = test.edges[0], c->values[1] = test.edges[1],
            c->values[2] = test.edges[2];
            on_triangles |= (uint)(c->crossed != 0) << lane;
        } else {
            sphere_test_float4 test;
            c->crossed = cross_spheres(leaf, w, &test);
            in_range |= (uint)(c->crossed != 0) << lane;
        }
    }
    FOR_EACH_LANE (lane, on_triangles) {
        locate_triangles(s->leaves + (rays->child[lane] & CHILD_INDEX), rays->of[lane],
                         &crossings[lane]);
        in_range |= (uint)(crossings[lane].crossed != 0) << lane;
    }
    FOR_EACH_LANE (lane, in_range)
        offer_crossing(s, g, lane, rays->of[lane], rays->child[lane], &crossings[lane], all,
                       any_will_do);
    FOR_EACH_ROW (row, changed)
        prepare_row(&rows[row]);
}

/* Walks the subtree under `child` with prepared rows, which it may change. */
SHARED void walk_apart(const scene *s, group *g, walk_row *rows, uint lanes, const float *t_min,
                       uint child, uint first_part, bool any_will_do) {
    FOR_EACH_ROW (row, lanes) {
        rows[row].t_min = t_min ? as_int8(ROW(float8, t_min, row)) : 0;
        rows[row].reach = as_int8(ROW(float8, g->t, row) * (1.0f + TIE));
        rows[row].top = (as_uint8(EACH_LANE) + 8 * row) * WIDE_STACK_SIZE + 1;
        rows[row].first_part = first_part;
    }
    stacks all;
    walkers rays;
    FOR_EACH_LANE (lane, lanes) {
        all.children[lane * WIDE_STACK_SIZE] = FINISHED;
        all.children[lane * WIDE_STACK_SIZE + 1] = rays.child[lane] = child;
        rays.of[lane] = (walker)&rows[lane / 8] + lane % 8 * sizeof(float);
    }
    for (uint at_leaves = child < CHILD_TRIANGLES ? 0 : lanes; lanes;) {
        bool takes_nodes = 2 * popcount(at_leaves) < popcount(lanes);
        uint moving = takes_nodes ? lanes & ~at_leaves : at_leaves;
        if (takes_nodes)
            visit_nodes(wide_node_at(s, 0), &rays, moving, &all);
        else
            visit_leaves(s, g, rows, &rays, moving, &all, any_will_do);
        at_leaves &= ~moving;
        FOR_EACH_LANE (lane, moving) {
            walker w = rays.of[lane];
            uint next = rays.child[lane] = all.children[OWN(uint, top)];
            at_leaves |= next >> 31 << lane;
            lanes ^= (uint)(next == FINISHED) << lane;
        }
        at_leaves &= lanes;
    }
}

INLINE void trace_apart(const scene *s, group *g, uint lanes, const float *t_min,
                        bool any_will_do) {
    walk_row rows[ROWS];
    start_rows(g, lanes, false, rows);
    walk_apart(s, g, rows, lanes, t_min, s->root, 0, any_will_do);
}

#endif
