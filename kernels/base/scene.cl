/* The scene's buffers, rays and hits. */
#include "base/math.cl"
#include "layout.h"

#define SCENE_FIELD(NAME, name, type) const __global type *name
typedef struct scene {
    SCENE_BUFFER_LIST(SCENE_FIELD, SEMICOLON);
    uint root;
    uint posed_shift; /* as in a view */
} scene;

/* Every kernel's first parameters, and the scene made of them. */
#define SCENE_PARAMETER(NAME, name, type) const __global type *restrict name
#define SCENE_ARGUMENT(NAME, name, type) name
#define SCENE_PARAMETERS SCENE_BUFFER_LIST(SCENE_PARAMETER, COMMA)
#define SCENE_FROM_PARAMETERS(root)                                                                \
    { SCENE_BUFFER_LIST(SCENE_ARGUMENT, COMMA), root, 0 }
#define SCENE_OF_VIEW(v)                                                                           \
    { SCENE_BUFFER_LIST(SCENE_ARGUMENT, COMMA), (v)->root, (v)->posed_shifts[0] }

/* The views of a launch differ only if they pose objects. */
INLINE void enter_world(scene *s, const __global view_record *v) {
    if (HAS(POSES))
        s->root = v->root, s->posed_shift = v->posed_shifts[0];
}

typedef struct ray {
    float3 origin, direction;
    float t_min; /* not negative */
    bool from_camera;
} ray;

#define HIT_BACK 0x80000000U
/* Marks a hit's primitive, on the front of one glass solid where another ends. */
#define HIT_SHARED (HAS(GLASS) ? 0x80000000U : 0U)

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
