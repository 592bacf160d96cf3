/* The walk through the GPU layout: an inner loop over nodes, then one leaf (Aila and Laine,
 * "Understanding the Efficiency of Ray Traversal on GPUs", 2009). */
#include "traverse/group.cl"

#if !WIDE_TREE

DEFINE_WALK(float, int)
DEFINE_TRIANGLE_TEST(float, int)
DEFINE_SPHERE_TEST(float, int)

#define LEAVE_INSTANCE CHILD_MARKER
#define FINISHED NONE

typedef struct walk {
    walk_float ray;
    uint first_part;
} walk;

INLINE void start_walk(float3 origin, float3 direction, uint first_part, walk *w) {
    walk_float ray = {ARRAY_OF(origin), ARRAY_OF(direction)};
    prepare_walk_float(&ray);
    w->ray = ray;
    w->first_part = first_part;
}

#define VECTOR_OF(array) ((float3)((array)[0], (array)[1], (array)[2]))
#define TURNED(v)                                                                                  \
    { turned_float(v, ray->axis, 0), turned_float(v, ray->axis, 1), turned_float(v, ray->axis, 2) }

INLINE bool test_triangles(const scene *s, const ray *r, const walk *w, uint row, hit *best) {
    const walk_float *ray = &w->ray;
    bool found_one = false;
    for (bool is_last = false; !is_last; row += 3) {
        float4 first = s->leaves[row], second = s->leaves[row + 1], third = s->leaves[row + 2];
        float a[3] = ARRAY_OF(first), b[3] = ARRAY_OF(second), c[3] = ARRAY_OF(third);
        triangle_test_float test = {ARRAY_OF(VECTOR_OF(ray->turned_origin)),
                                    {ray->shear[0], ray->shear[1]},
                                    ray->turned_inverse,
                                    TURNED(a),
                                    TURNED(b),
                                    TURNED(c)};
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
    float3 direction = VECTOR_OF(w->ray.direction);
    float inverse_length2 = 1.0f / dot3(direction, direction);
    for (bool is_last = false; !is_last; row += 2) {
        float4 sphere = s->leaves[row];
        uint4 ids = as_uint4(s->leaves[row + 1]);
        float3 from_center = VECTOR_OF(w->ray.origin) - sphere.xyz;
        sphere_test_float test = {ARRAY_OF(from_center), ARRAY_OF(direction), inverse_length2,
                                  sphere.w};
        if (crosses_sphere_float(&test)) {
            hit found = {.part = w->first_part + ids.y, .primitive = ids.x, .slot = 4 * row};
            found_one |= offer_sphere(s, r, direction, test.middle, VECTOR_OF(test.closest),
                                      test.half_chord2, found, best);
        }
        is_last = ids.z;
    }
    return found_one;
}

/* Where a ray enters and leaves one slab, as the bits of floats. Distances that matter are not
 * negative, so they order as integers do, and GPUs have three-way integer minima and maxima. */
INLINE int2 cross_slab(const walk_float *ray, int axis, float2 planes) {
    float inverse = ray->inverse[axis];
    bool is_falling = inverse < 0.0f;
    /* Choosing between the arrays, and not their values, would put them in a GPU's slow memory. */
    float near = ray->near_offset[axis], far = ray->far_offset[axis];
    float low = planes.x * inverse + (is_falling ? far : near);
    float high = planes.y * inverse + (is_falling ? near : far);
    return (int2)(as_int(fmin(low, high)), as_int(fmax(low, high)));
}

INLINE int2 cross_box(const walk *w, float4 xy, float2 z, int2 range) {
    int2 a = cross_slab(&w->ray, 0, xy.xy), b = cross_slab(&w->ray, 1, xy.zw);
    int2 c = cross_slab(&w->ray, 2, z);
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
        if (HAS(INSTANCES) && child == LEAVE_INSTANCE) {
            start_walk(r->origin, r->direction, 0, &w);
        } else if (HAS(INSTANCES) && child >= CHILD_INSTANCE) {
            const __global placement_record *placement = s->placements + (child & CHILD_INDEX);
            start_walk(transform_point(placement->to_local, r->origin),
                       transform_vector(placement->to_local, r->direction), placement->first_part,
                       &w);
            stack[top++] = LEAVE_INSTANCE;
            stack[top++] = placement->root;
        } else if (HAS(SPHERES) && child >= CHILD_SPHERES) {
            found_one = test_spheres(s, r, &w, child & CHILD_INDEX, best);
        } else {
            found_one = test_triangles(s, r, &w, child & CHILD_INDEX, best);
        }
        if (any_will_do && found_one)
            return;
        child = stack[--top];
    }
}

INLINE void trace_apart(const scene *s, group *g, uint lanes, const float *t_min,
                        bool any_will_do) {
    FOR_EACH_LANE (lane, lanes) {
        ray r = lane_ray(g, lane);
        r.t_min = t_min ? t_min[lane] : 0.0f;
        hit best = miss_within(g->t[lane]);
        traverse(s, &r, any_will_do, &best);
        set_lane_hit(g, lane, best);
    }
}

#endif
