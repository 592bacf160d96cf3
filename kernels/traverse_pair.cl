/* The walk through the GPU layout: an inner loop over nodes, then one leaf (Aila and Laine,
 * "Understanding the Efficiency of Ray Traversal on GPUs", 2009). */
#include "intersect.cl"

#if !WIDE_TREE

DEFINE_TRIANGLE_TEST(float, int)
DEFINE_SPHERE_TEST(float, int)

#define LEAVE_INSTANCE CHILD_MARKER
#define FINISHED NONE

INLINE bool test_triangles(const scene *s, const ray *r, const walk *w, uint row, hit *best) {
    bool found_one = false;
    for (bool is_last = false; !is_last; row += 3) {
        float4 first = s->leaves[row], second = s->leaves[row + 1], third = s->leaves[row + 2];
        float3 a = turn_axes(first.xyz, w->axis), b = turn_axes(second.xyz, w->axis);
        float3 c = turn_axes(third.xyz, w->axis);
        triangle_test_float test = {ARRAY_OF(w->turned_origin),
                                    {w->shear.x, w->shear.y},
                                    w->shear.z,
                                    ARRAY_OF(a),
                                    ARRAY_OF(b),
                                    ARRAY_OF(c)};
        if (crosses_triangle_float(&test)) {
            locate_crossing_float(&test);
            uint part = (w->first_part + as_uint(second.w)) | (test.is_back ? HIT_BACK : 0);
            hit found = {test.t, test.u, test.v, 0.0f, part, as_uint(first.w), 4 * row};
            found_one |= offer_hit(s, r, found, best);
        }
        is_last = as_uint(third.w);
    }
    return found_one;
}

INLINE bool test_spheres(const scene *s, const ray *r, const walk *w, uint row, hit *best) {
    bool found_one = false;
    float inverse_length2 = 1.0f / dot3(w->direction, w->direction);
    for (bool is_last = false; !is_last; row += 2) {
        float4 sphere = s->leaves[row];
        uint4 ids = as_uint4(s->leaves[row + 1]);
        float3 from_center = w->origin - sphere.xyz;
        sphere_test_float test = {ARRAY_OF(from_center), ARRAY_OF(w->direction), inverse_length2,
                                  sphere.w};
        if (crosses_sphere_float(&test)) {
            hit found = {.part = w->first_part + ids.y, .primitive = ids.x, .slot = 4 * row};
            float3 closest = (float3)(test.closest[0], test.closest[1], test.closest[2]);
            found_one |= offer_sphere(s, r, w, test.middle, closest, test.half_chord2, found, best);
        }
        is_last = ids.z;
    }
    return found_one;
}

/* Where a ray enters and leaves one slab, as the bits of floats. Distances that matter are not
 * negative, so they order as integers do, and GPUs have three-way integer minima and maxima. */
INLINE int2 cross_slab(const slabs_float *slabs, int axis, float2 planes) {
    float inverse = slabs->inverse[axis];
    bool is_falling = inverse < 0.0f;
    float low = planes.x * inverse + (is_falling ? slabs->far_offset : slabs->near_offset)[axis];
    float high = planes.y * inverse + (is_falling ? slabs->near_offset : slabs->far_offset)[axis];
    return (int2)(as_int(fmin(low, high)), as_int(fmax(low, high)));
}

INLINE int2 cross_box(const walk *w, float4 xy, float2 z, int2 range) {
    int2 a = cross_slab(&w->slabs, 0, xy.xy), b = cross_slab(&w->slabs, 1, xy.zw);
    int2 c = cross_slab(&w->slabs, 2, z);
    return (int2)(max(max(a.x, b.x), max(c.x, range.x)), min(min(a.y, b.y), min(c.y, range.y)));
}

INLINE void traverse(const scene *s, const ray *r, bool any_will_do, hit *best) {
    uint stack[PAIR_STACK_SIZE];
    int top = 0;
    stack[top++] = FINISHED;
    walk w;
    start_walk(r->origin, r->direction, 0, &w);
    for (uint child = s->root;;) {
        int2 range = (int2)(as_int(r->t_min), as_int(reach_of(best)));
        while (child < CHILD_TRIANGLES) {
            const __global float4 *node = s->nodes + 4 * (size_t)child;
            float4 z = node[2];
            uint2 children = as_uint4(node[3]).xy;
            int2 first = cross_box(&w, node[0], z.xy, range);
            int2 second = cross_box(&w, node[1], z.zw, range);
            bool hits_first = first.x <= first.y, hits_second = second.x <= second.y;
            if (hits_second && (!hits_first || second.x < first.x))
                children = children.yx;
            if (hits_first && hits_second)
                stack[top++] = children.y;
            child = hits_first || hits_second ? children.x : stack[--top];
        }
        if (child == FINISHED)
            return;
        bool found_one = false;
        if (HAS_INSTANCES && child == LEAVE_INSTANCE) {
            start_walk(r->origin, r->direction, 0, &w);
        } else if (HAS_INSTANCES && child >= CHILD_INSTANCE) {
            const __global placement_record *placement = s->placements + (child & CHILD_INDEX);
            enter_instance(placement, r, &w);
            stack[top++] = LEAVE_INSTANCE;
            stack[top++] = placement->root;
        } else if (HAS_SPHERES && child >= CHILD_SPHERES) {
            found_one = test_spheres(s, r, &w, child & CHILD_INDEX, best);
        } else {
            found_one = test_triangles(s, r, &w, child & CHILD_INDEX, best);
        }
        if (any_will_do && found_one)
            return;
        child = stack[--top];
    }
}

INLINE void trace_nearest(const scene *s, const ray *r, hit *best) {
    traverse(s, r, false, best);
}

INLINE void trace_any(const scene *s, const ray *r, hit *best) {
    traverse(s, r, true, best);
}

#endif
