/* The scene's buffers, rays and hits. */
#include "layout.h"
#include "math.cl"

typedef struct scene {
    const __global float4 *nodes, *leaves;
    const __global placement_record *placements;
    const __global part_record *parts;
    const __global shape_record *shapes;
    const __global material_record *materials;
    const __global uint *words, *texels;
    uint root;
} scene;

/* Every kernel's first parameters, and the scene made of them. */
#define SCENE_PARAMETERS                                                                           \
    const __global float4 *restrict nodes, const __global float4 *restrict leaves,                 \
        const __global placement_record *restrict placements,                                      \
        const __global part_record *restrict parts, const __global shape_record *restrict shapes,  \
        const __global material_record *restrict materials, const __global uint *restrict words,   \
        const __global uint *restrict texels
#define SCENE_FROM_PARAMETERS(root)                                                                \
    { nodes, leaves, placements, parts, shapes, materials, words, texels, root }

INLINE const __global float *floats_at(const scene *s, uint offset) {
    return (const __global float *)s->words + offset;
}

typedef struct ray {
    float3 origin, direction;
    float t_min; /* not negative */
    bool from_camera;
} ray;

INLINE ray ray_from(float3 origin, float3 direction) {
    ray r = {origin, direction, 0.0f, false};
    return r;
}

#define HIT_BACK 0x80000000U

/* A traversal improves on the hit that it is given, so a miss carries the ray's reach in t. */
typedef struct hit {
    float t;
    float u, v, w; /* the weights of corners 1 and 2, or the point from a sphere's centre */
    uint part;     /* with HIT_BACK, so that the lower word wins a tie; NONE for a miss */
    uint primitive;
    uint slot; /* where the primitive lies in the leaves, in floats */
} hit;

INLINE hit miss_within(float reach) {
    hit h = {reach, 0.0f, 0.0f, 0.0f, NONE, 0, 0};
    return h;
}

INLINE const __global part_record *part_of(const scene *s, const hit *h) {
    return s->parts + (h->part & ~HIT_BACK);
}

typedef struct triangle {
    float3 a, b, c;
} triangle;

INLINE float3 leaf_vector(const scene *s, uint slot, uint index) {
#if WIDE_TREE
    const __global float *x = (const __global float *)s->leaves + slot + 12 * index;
    return (float3)(x[0], x[4], x[8]);
#else
    return s->leaves[slot / 4 + index].xyz;
#endif
}

INLINE triangle leaf_triangle(const scene *s, uint slot) {
    triangle t = {leaf_vector(s, slot, 0), leaf_vector(s, slot, 1), leaf_vector(s, slot, 2)};
    return t;
}

INLINE float leaf_radius(const scene *s, uint slot) {
    return ((const __global float *)s->leaves)[slot + (WIDE_TREE ? 12 : 3)];
}
