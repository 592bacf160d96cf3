/* Nodes of four children, with their boxes in bytes. entry/quads.cl makes them. */
#include "base/vendor.cl"
#include "traverse/records.cl"

#if TREE_WIDTH == 4

#define STACK_SIZE (HAS(INSTANCES) ? QUAD_STACK_SIZE : QUAD_STACK_SIZE / 2)

#define MISSED INT_MAX

/* The distances to a word of planes, as the bits of floats. */
INLINE int4 cross_planes(uint planes, float slope, float offset) {
#define PLANE(i) fma(one_plus_byte(planes, i), slope, offset)
    return as_int4((float4)(PLANE(0), PLANE(1), PLANE(2), PLANE(3)));
#undef PLANE
}

INLINE void order_children(stack_entry *nearer, stack_entry *farther) {
    stack_entry a = *nearer, b = *farther;
    bool swaps = b.x < a.x;
    *nearer = (int2)(min(a.x, b.x), swaps ? b.y : a.y);
    *farther = (int2)(max(a.x, b.x), swaps ? a.y : b.y);
}

INLINE void stack_child(stack_entry child, stack_entry **top) {
    if (child.x != MISSED)
        push_child(top, child.x, as_uint(child.y));
}

/* Gives the next child to visit, and stacks the others that the ray meets within `range`. */
INLINE uint visit_node(const __global uint4 *node, const walk_float *ray, uint octant, int2 range,
                       stack_entry **top) {
    uint4 first = node[0], second = node[1], third = node[2];
    int4 words = as_int4(node[3]), nears[3], fars[3];
    float origin[3] = {NUMBERS_IN(first)};
    float scale[3] = {as_float(first.w), as_float(second.x), as_float(second.y)};
    uint low[3] = {second.z, third.x, third.z}, high[3] = {second.w, third.y, third.w};
    EACH_AXIS (k) {
        float inverse = ray->inverse[k], slope = scale[k] * inverse;
        uint lows = low[k], highs = high[k];
        uint near = inverse < 0.0f ? highs : lows, far = inverse < 0.0f ? lows : highs;
        nears[k] = cross_planes(near, slope, fma(origin[k], inverse, ray->near_offset[k]));
        fars[k] = cross_planes(far, slope, fma(origin[k], inverse, ray->far_offset[k]));
    }
    /* In this order they fuse into three-way instructions. Oclgrind needs the casts. */
    int4 enter = max(max(nears[0], nears[1]), max(nears[2], (int4)(range.x)));
    int4 leave = min(min(fars[0], fars[1]), min(fars[2], (int4)(range.y)));
#define CHILD(i) (int2)(enter.i <= leave.i ? enter.i : MISSED, words.i)
    stack_entry a = CHILD(x), b = CHILD(y), c = CHILD(z), d = CHILD(w);
#undef CHILD
    /* These find the nearest. Two more would sort the rest, and cost more than that saves. */
    order_children(&a, &c);
    order_children(&b, &d);
    order_children(&a, &b);
    stack_child(d, top);
    stack_child(c, top);
    stack_child(b, top);
    return a.x != MISSED ? as_uint(a.y) : pop_child(top);
}

#endif
