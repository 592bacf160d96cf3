/* The scene's buffers, rays and hits. */
#include "base/math.cl"
#include "layout.h"

typedef struct scene {
    const __global uint4 *nodes, *leaves; /* as integers, since a device may flush floats */
    const __global placement_record *placements;
    const __global part_record *parts;
    const __global shape_record *shapes;
    const __global material_record *materials;
    const __global uint *words, *texels;
    uint root;
} scene;

/* Every kernel's first parameters, and the scene made of them. */
#define SCENE_PARAMETERS                                                                           \
    const __global uint4 *restrict nodes, const __global uint4 *restrict leaves,                   \
        const __global placement_record *restrict placements,                                      \
        const __global part_record *restrict parts, const __global shape_record *restrict shapes,  \
        const __global material_record *restrict materials, const __global uint *restrict words,   \
        const __global uint *restrict texels
#define SCENE_FROM_PARAMETERS(root)                                                                \
    { nodes, leaves, placements, parts, shapes, materials, words, texels, root }

typedef struct ray {
    float3 origin, direction;
    float t_min; /* not negative */
    bool from_camera;
} ray;

#define HIT_BACK 0x80000000U

/* A traversal improves on the hit that it is given, so a miss carries the ray's reach in t. */
typedef struct hit {
    float t;
    float u, v, w; /* the weights of corners 1 and 2, or as a solid's file says */
    uint part;     /* with HIT_BACK, so that the lower word wins a tie; NONE for a miss */
    uint primitive;
    uint slot; /* where the primitive lies in the leaves, in words */
} hit;

INLINE hit miss_within(float reach) {
    hit h = {reach, 0.0f, 0.0f, 0.0f, NONE, 0, 0};
    return h;
}
