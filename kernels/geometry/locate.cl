/* Where a place lies in the world, and how far rounding may have put it off its surface. */
#include "traverse/group.cl"

typedef struct location {
    vec position, front; /* the unit normal on the counter-clockwise or outer side */
    real error;
    triangle corners; /* in the world */
} location;

/* A primitive as the leaves hold it: a triangle, or a sphere's centre in `a` and radius in b.x. */
INLINE triangle leaf_primitive(const scene *s, const place *at, whole slot) {
    slot = index_if(at->live, slot);
    const __global float *leaves = (const __global float *)s->leaves;
#if WIDE_TREE
#define COLUMN(k, slot) gather(leaves + 4 * (k), slot, sizeof(float))
#define CORNER(k, slot)                                                                            \
    vec_of(COLUMN(3 * k, slot), COLUMN(3 * k + 1, slot), COLUMN(3 * k + 2, slot))
    /* A sphere's block is shorter than a triangle's. */
    triangle t = {CORNER(0, slot), CORNER(1, slot), CORNER(2, index_if(!on_sphere(at), slot))};
#undef CORNER
#undef COLUMN
#else
    tuple first = gather4(leaves, slot, sizeof(float));
    slot = index_if(!on_sphere(at), slot);
    triangle t = {first.xyz, gather4(leaves + 4, slot, sizeof(float)).xyz,
                  gather4(leaves + 8, slot, sizeof(float)).xyz};
    t.b.x = on_sphere(at) ? first.w : t.b.x;
#endif
    return t;
}

/* The front's direction in the world, at any length. */
INLINE vec front_direction(const scene *s, const place *at, triangle own) {
    vec normal = vec_pick(on_sphere(at), at->uvw, area_normal(own));
    truth is_moved = on_instance(at);
    if (HAS(INSTANCES) && some(is_moved))
        normal = vec_pick(is_moved,
                          from_frame(placement_of(s, at, is_moved, TO_LOCAL).rows, normal), normal);
    return normal;
}

/* Takes the lanes that are on instances from their own space to the world. */
INLINE void leave_instances(const scene *s, const place *at, triangle own, location *found) {
    truth lanes = on_instance(at), is_sphere = on_sphere(at);
    affine m = placement_of(s, at, lanes, TO_WORLD);
    vec reach = vec_pick(is_sphere, vec_all(2.0f * own.b.x),
                         vec_add(vec_abs(vec_sub(own.b, own.a)), vec_abs(vec_sub(own.c, own.a))));
    affine sizes = {{vec_abs(m.rows.x), vec_abs(m.rows.y), vec_abs(m.rows.z)}, vec_abs(m.shift)};
    real error = 16.0f * ROUNDING * vec_largest(move_point(sizes, vec_add(vec_abs(own.a), reach)));
    found->error = lanes ? error : found->error;
    found->position = vec_pick(lanes, move_point(m, found->position), found->position);
    found->corners.a = vec_pick(lanes, move_point(m, own.a), own.a);
    found->corners.b = vec_pick(lanes, move_point(m, own.b), own.b);
    found->corners.c = vec_pick(lanes, move_point(m, own.c), own.c);
}

/* `fallback` is the front of a primitive too thin to have one. */
INLINE location locate(const scene *s, const place *at, triangle own, vec fallback) {
    location found;
    found.front = vec_unit_or(front_direction(s, at, own), fallback);
    found.corners = own;
    vec p = vec_sub(own.b, own.a), q = vec_sub(own.c, own.a);
    /* A little inward, so that a point on an edge is not inside the wall that meets it there. */
    real u = at->uvw.x * (1.0f - 24.0f * ROUNDING) + 8.0f * ROUNDING;
    real v = at->uvw.y * (1.0f - 24.0f * ROUNDING) + 8.0f * ROUNDING;
    found.position = vec_add(own.a, vec_blend(p, u, q, v));
    vec extent = vec_add(vec_abs(p), vec_abs(q));
    vec errors = vec_blend(vec_abs(found.position), 4.0f * ROUNDING, extent, 8.0f * ROUNDING);
    /* Never 0, or a ray from the plane y = 0 would start on it. */
    found.error = vec_dot(vec_abs(found.front), errors) + 0x1p-40f * vec_largest(extent);
    truth is_sphere = on_sphere(at);
    if (HAS(SPHERES) && some(is_sphere)) {
        vec outward = vec_unit_or(at->uvw, found.front);
        real error =
            ROUNDING * (4.0f * vec_dot(vec_abs(own.a), vec_abs(outward)) + 12.0f * own.b.x);
        found.position =
            vec_pick(is_sphere, vec_add_scaled(own.a, outward, own.b.x), found.position);
        found.error = is_sphere ? error : found.error;
    }
    if (HAS(INSTANCES) && some(on_instance(at)))
        leave_instances(s, at, own, &found);
    return found;
}
