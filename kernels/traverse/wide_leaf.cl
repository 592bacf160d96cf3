/* One ray against the four primitives of a leaf of the CPU layout, in stages. */
#include "traverse/wide_state.cl"

#if WIDE_TREE

DEFINE_TRIANGLE_TEST(float4, int4)
DEFINE_SPHERE_TEST(float4, int4)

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

#endif
