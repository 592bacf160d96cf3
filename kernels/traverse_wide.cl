/* One ray's walk through the CPU layout: eight boxes or four primitives in each vector. */
#include "intersect.cl"

#if WIDE_TREE

DEFINE_TRIANGLE_TEST(float4, int4)
DEFINE_SPHERE_TEST(float4, int4)

/* A lane of a vector in private memory. */
#define LANE(type, vector, lane) (((const type *)&(vector))[lane])

INLINE bool test_triangles(const scene *s, const ray *r, const walk *w, uint row, hit *best) {
    const __global triangle_block *block = (const __global triangle_block *)(s->leaves + row);
    const __global float4 *z = s->leaves + row + w->axis;
    const __global float4 *x = s->leaves + row + (w->axis == 2 ? 0 : w->axis + 1);
    const __global float4 *y = s->leaves + row + (w->axis == 0 ? 2 : w->axis - 1);
    triangle_test_float4 test = {
        ARRAY_OF(w->turned_origin), {w->shear.x, w->shear.y}, w->shear.z,
        {x[0], y[0], z[0]},         {x[3], y[3], z[3]},       {x[6], y[6], z[6]}};
    uint crossed = mask4(crosses_triangle_float4(&test));
    if (!crossed)
        return false;
    locate_crossing_float4(&test);
    float4 t = test.t, u = test.u, v = test.v;
    uint backs = mask4(test.is_back);
    bool found_one = false;
    FOR_EACH_BIT(i, crossed & mask4((t > r->t_min) & (t <= reach_of(best)))) {
        hit found = {LANE(float, t, i),
                     LANE(float, u, i),
                     LANE(float, v, i),
                     0.0f,
                     (w->first_part + block->part[i]) | (backs >> i) << 31,
                     block->primitive[i],
                     4 * row + i};
        found_one |= offer_hit(s, r, found, best);
    }
    return found_one;
}

INLINE bool test_spheres(const scene *s, const ray *r, const walk *w, uint row, hit *best) {
    const __global float4 *rows = s->leaves + row;
    const __global sphere_block *block = (const __global sphere_block *)rows;
    sphere_test_float4 test = {
        {w->origin.x - rows[0], w->origin.y - rows[1], w->origin.z - rows[2]},
        ARRAY_OF(w->direction),
        1.0f / dot3(w->direction, w->direction),
        rows[3]};
    uint crossed = mask4(crosses_sphere_float4(&test));
    if (!crossed)
        return false;
    float4 middle = test.middle, half_chord2 = test.half_chord2;
    float4 x = test.closest[0], y = test.closest[1], z = test.closest[2];
    bool found_one = false;
    FOR_EACH_BIT(i, crossed) {
        hit found = {.part = w->first_part + block->part[i],
                     .primitive = block->primitive[i],
                     .slot = 4 * row + i};
        float3 closest = (float3)(LANE(float, x, i), LANE(float, y, i), LANE(float, z, i));
        found_one |= offer_sphere(s, r, w, LANE(float, middle, i), closest,
                                  LANE(float, half_chord2, i), found, best);
    }
    return found_one;
}

INLINE const __global wide_node *wide_node_at(const scene *s, uint child) {
    return (const __global wide_node *)s->nodes + child;
}

/* Distances that matter are not negative, so their bits order as integers do, and integer minima
 * and maxima are quicker. */
INLINE int8 latest(int8 a, int8 b) {
    return GREATER(a, b);
}

INLINE int8 earliest(int8 a, int8 b) {
    return LESSER(a, b);
}

/* A child waiting on the stack, under the bits of its distance, so that entries sort as numbers. */
INLINE ulong stack_entry(int distance, uint child) {
    return (ulong)(uint)distance << 32 | child;
}

/* Puts `entry` among those from `bottom` to `top`, with the nearest on top. */
INLINE void push_sorted(ulong *bottom, ulong *top, ulong entry) {
    for (; top > bottom && top[-1] < entry; top--)
        top[0] = top[-1];
    *top = entry;
}

#define LEAVE_INSTANCE CHILD_MARKER
#define FINISHED NONE

/* Walks the subtree under `child`. `r` is in the space of that subtree. */
INLINE void traverse(const scene *s, const ray *r, uint child, uint first_part, bool any_will_do,
                     hit *best) {
    ulong stack[WIDE_STACK_SIZE];
    ulong *top = stack;
    *top++ = FINISHED;
    walk w;
    start_walk(r->origin, r->direction, first_part, &w);
    for (;;) {
        const slabs_float *slabs = &w.slabs;
        uint side[3] = {slabs->inverse[0] < 0.0f, slabs->inverse[1] < 0.0f,
                        slabs->inverse[2] < 0.0f};
        int reach = as_int(reach_of(best));
        while (child < CHILD_TRIANGLES) {
            const __global wide_node *node = wide_node_at(s, child);
            const __global float8 *planes = (const __global float8 *)node;
#define NEAR(k) as_int8(planes[2 * k + side[k]] * slabs->inverse[k] + slabs->near_offset[k])
#define FAR(k) as_int8(planes[2 * k + 1 - side[k]] * slabs->inverse[k] + slabs->far_offset[k])
            int8 near = latest(latest(NEAR(0), NEAR(1)), latest(NEAR(2), as_int(r->t_min)));
            int8 far = earliest(earliest(FAR(0), FAR(1)), earliest(FAR(2), reach));
#undef NEAR
#undef FAR
            uint hits = mask8(near > far) ^ 0xFF;
            if (!hits) {
                do
                    top--;
                while (!any_will_do && (int)(*top >> 32) > reach);
                child = (uint)*top;
                continue;
            }
            uint i = lowest_bit(hits);
            child = node->children[i];
            hits &= hits - 1;
            if (!hits)
                continue;
            ulong nearest = stack_entry(LANE(int, near, i), child);
            ulong *bottom = top;
            do {
                i = lowest_bit(hits);
                ulong entry = stack_entry(LANE(int, near, i), node->children[i]);
                if (any_will_do)
                    *top++ = GREATER(entry, nearest);
                else
                    push_sorted(bottom, top++, GREATER(entry, nearest));
                nearest = LESSER(entry, nearest);
                hits &= hits - 1;
            } while (hits);
            child = (uint)nearest;
        }
        bool found_one = false;
        if (child < CHILD_SPHERES) {
            found_one = test_triangles(s, r, &w, child & CHILD_INDEX, best);
        } else if (child == FINISHED) {
            return;
        } else if (!HAS_INSTANCES || child < CHILD_INSTANCE) {
            found_one = test_spheres(s, r, &w, child & CHILD_INDEX, best);
        } else if (child == LEAVE_INSTANCE) {
            start_walk(r->origin, r->direction, 0, &w);
        } else {
            const __global placement_record *placement = s->placements + (child & CHILD_INDEX);
            enter_instance(placement, r, &w);
            *top++ = LEAVE_INSTANCE;
            *top++ = placement->root;
        }
        if (any_will_do && found_one)
            return;
        reach = as_int(reach_of(best));
        do
            top--;
        while (!any_will_do && (int)(*top >> 32) > reach);
        child = (uint)*top;
    }
}

SHARED void trace_nearest_under(const scene *s, const ray *r, uint child, uint first_part,
                                hit *best) {
    traverse(s, r, child, first_part, false, best);
}

SHARED void trace_any_under(const scene *s, const ray *r, uint child, uint first_part, hit *best) {
    traverse(s, r, child, first_part, true, best);
}

INLINE void trace_nearest(const scene *s, const ray *r, hit *best) {
    trace_nearest_under(s, r, s->root, 0, best);
}

INLINE void trace_any(const scene *s, const ray *r, hit *best) {
    trace_any_under(s, r, s->root, 0, best);
}

#endif
