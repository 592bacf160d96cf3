/* Nodes of two children, with their boxes in floats. */
#include "traverse/records.cl"

#if TREE_WIDTH == 2

#define STACK_SIZE PAIR_STACK_SIZE

/* Where a ray enters and leaves one slab, as the bits of floats. Distances that matter are not
 * negative, so they order as integers do, and GPUs have three-way integer minima and maxima. */
INLINE int2 cross_slab(const walk_float *ray, uint octant, int axis, float2 planes) {
    float inverse = ray->inverse[axis];
    bool is_falling = inverse < 0.0f;
    /* Choosing between the arrays, and not their values, would put them in a GPU's slow memory. */
    float near = ray->near_offset[axis], far = ray->far_offset[axis];
    float low = planes.x * inverse + (is_falling ? far : near);
    float high = planes.y * inverse + (is_falling ? near : far);
    if (octant == ANY_OCTANT)
        return (int2)(as_int(fmin(low, high)), as_int(fmax(low, high)));
    return octant >> axis & 1 ? (int2)(as_int(high), as_int(low))
                              : (int2)(as_int(low), as_int(high));
}

INLINE int2 cross_box(const walk_float *ray, uint octant, float4 xy, float2 z, int2 range) {
    int2 a = cross_slab(ray, octant, 0, xy.xy), b = cross_slab(ray, octant, 1, xy.zw);
    int2 c = cross_slab(ray, octant, 2, z);
    return (int2)(max(max(a.x, b.x), max(c.x, range.x)), min(min(a.y, b.y), min(c.y, range.y)));
}

/* Gives the next child to visit, and stacks any other that the ray meets within `range`. */
INLINE uint visit_node(const __global uint4 *node, const walk_float *ray, uint octant, int2 range,
                       stack_entry **top) {
    float4 z = as_float4(node[2]);
    uint2 children = node[3].xy;
    int2 first = cross_box(ray, octant, as_float4(node[0]), z.xy, range);
    int2 second = cross_box(ray, octant, as_float4(node[1]), z.zw, range);
    bool hits_first = first.x <= first.y, hits_second = second.x <= second.y;
    if (hits_second && (!hits_first || second.x < first.x))
        children = children.yx;
    if (hits_first && hits_second)
        push_child(top, max(first.x, second.x), children.y);
    return hits_first || hits_second ? children.x : pop_child(top);
}

#endif
