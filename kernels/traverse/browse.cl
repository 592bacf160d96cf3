/* Nodes and leaves of either layout in one form, for searches that start from a point. A `fan` has
 * a number for each child of a node, and a `batch` one for each primitive that is tested at once.
 */
#include "traverse/traverse.cl"

#if TREE_WIDTH == 8
#define SEARCH_STACK_SIZE WIDE_STACK_SIZE
#define BATCH_SIZE 4
typedef float8 fan;
typedef float4 batch;
typedef int4 batch_truth;
#define batch_bits(lanes) mask4(lanes)
#else
#define SEARCH_STACK_SIZE PAIR_STACK_SIZE
#define BATCH_SIZE 1
typedef float2 fan;
typedef float batch;
typedef int batch_truth;
#define batch_bits(lanes) ((uint)((lanes) != 0))
#endif

typedef struct child_boxes {
    fan low[3], high[3];
} child_boxes;

/* Children that are still to be visited, under the squares of their distances. */
typedef struct pending {
    uint children[SEARCH_STACK_SIZE];
    float distances[SEARCH_STACK_SIZE];
} pending;

typedef struct primitive_ids {
    uint part, primitive; /* the part counts from its tree's first */
} primitive_ids;

#if TREE_WIDTH == 8

INLINE child_boxes boxes_under(const scene *s, uint node) {
    const __global float8 *planes = (const __global float8 *)wide_node_at(s, node)->planes;
    child_boxes boxes = {{planes[0], planes[2], planes[4]}, {planes[1], planes[3], planes[5]}};
    return boxes;
}

/* Stacks the children that are nearer than `limit`, with the nearest on top. */
INLINE int push_children(const scene *s, uint node, fan distances, float limit, pending *stack,
                         int count) {
    int8 keys = sort_keys(child_keys(as_int8(distances), !(distances < limit)));
    uint8 children = *(const __global uint8 *)wide_node_at(s, node)->children;
    STORE8(permute(children, keys), stack->children + count);
    STORE8(as_uint8(keys & ~7), (uint *)stack->distances + count);
    return count + count_met(keys);
}

/* Gives the row of the leaf's next batch, or 0. Lanes that hold nothing are NaN. */
INLINE uint load_batch(const scene *s, uint kind, uint row, batch numbers[MOST_NUMBERS]) {
#pragma unroll
    for (uint k = 0; k < kind_numbers(kind); k++)
        numbers[k] = block_at(s, row)[k];
    return 0;
}

INLINE primitive_ids ids_in(const scene *s, uint kind, uint row, uint lane) {
    const __global block_ids *block = ids_of(block_at(s, row), kind);
    primitive_ids ids = {block->part[lane], block->primitive[lane]};
    return ids;
}

#else

INLINE child_boxes boxes_under(const scene *s, uint node) {
    const __global uint4 *rows = s->nodes + 4 * (size_t)node;
    float4 a = as_float4(rows[0]), b = as_float4(rows[1]), z = as_float4(rows[2]);
    child_boxes boxes = {{(float2)(a.x, b.x), (float2)(a.z, b.z), z.xz},
                         {(float2)(a.y, b.y), (float2)(a.w, b.w), z.yw}};
    return boxes;
}

INLINE int push_children(const scene *s, uint node, fan distances, float limit, pending *stack,
                         int count) {
    uint2 children = s->nodes[4 * (size_t)node + 3].xy;
    if (distances.x < distances.y)
        children = children.yx, distances = distances.yx;
    if (distances.x < limit)
        stack->children[count] = children.x, stack->distances[count++] = distances.x;
    if (distances.y < limit)
        stack->children[count] = children.y, stack->distances[count++] = distances.y;
    return count;
}

INLINE uint load_batch(const scene *s, uint kind, uint row, batch numbers[MOST_NUMBERS]) {
#pragma unroll
    for (uint k = 0; k < kind_rows(kind); k++) {
        float4 own = as_float4(s->leaves[row + k]);
        numbers[3 * k] = own.x, numbers[3 * k + 1] = own.y, numbers[3 * k + 2] = own.z;
    }
    return s->leaves[row + 1].w & LAST_RECORD ? 0 : row + kind_rows(kind);
}

INLINE primitive_ids ids_in(const scene *s, uint kind, uint row, uint lane) {
    primitive_ids ids = {s->leaves[row + 1].w & ~LAST_RECORD, s->leaves[row].w};
    return ids;
}

#endif

/* The point of a search, in the space of the tree that it is in. */
typedef struct probe {
    float point[3];
    const __global placement_record *placement; /* NULL outside instances */
} probe;

INLINE bool is_in_instance(const probe *at) {
    return HAS(INSTANCES) && at->placement != 0;
}

/* `child` is an instance, or else the probe is in the world. */
INLINE probe probe_for(const scene *s, float3 point, uint child) {
    probe at = {{point.x, point.y, point.z}, 0};
    if (!HAS(INSTANCES) || child < CHILD_INSTANCE || child == LEAVE_INSTANCE)
        return at;
    at.placement = s->placements + (child & CHILD_INDEX);
    float offset[3];
    EACH_AXIS (k)
        offset[k] = at.point[k] - at.placement->to_world[k][3];
    EACH_AXIS (k)
        at.point[k] = DOT(at.placement->to_local[k], offset);
    return at;
}

/* Turns a vector of the probe's space into the world's. It rounds alike wherever it is inlined. */
INLINE void turn_outward(const probe *at, batch v[3]) {
    if (!is_in_instance(at))
        return;
    matrix m = at->placement->to_world;
    batch x = v[0], y = v[1], z = v[2];
    EACH_AXIS (k)
        v[k] = fma((batch)(m[k][0]), x, fma((batch)(m[k][1]), y, m[k][2] * z));
}

/* From the probe to a corner, in the world. */
INLINE void toward_corner(const probe *at, const batch *corner, batch v[3]) {
    EACH_AXIS (k)
        v[k] = corner[k] - at->point[k];
    turn_outward(at, v);
}

INLINE batch unit_clamp(batch x) {
    x = GREATER(x, (batch)(0.0f));
    return LESSER(x, (batch)(1.0f));
}

/* From the probe to the nearest point of a solid's core, and the core's span unless that point ends
 * it, in the probe's
 * space. Gives the radius. */
INLINE batch toward_core(const probe *at, uint kind, const batch *numbers, batch v[3],
                         batch span[3]) {
    uint last = kind_numbers(kind) - 4;
    EACH_AXIS (k)
        v[k] = numbers[k] - at->point[k], span[k] = numbers[last + k] - numbers[k];
    batch along = last ? unit_clamp(-DOT(v, span) / DOT(span, span)) : (batch)(0.0f);
    EACH_AXIS (k) {
        v[k] += along * span[k];
        span[k] = ((along > 0.0f) & (along < 1.0f)) ? span[k] : (batch)(0.0f);
    }
    return numbers[last + 3];
}
