/* The rays that one work-item traces at a time, one in each lane. On a GPU that is one ray. On a
 * CPU it is a tile's worth, so that they can walk the tree together. */
#include "intersect.cl"

#if GROUPED
#define LANES TILE_PIXELS
#define FOR_EACH_LANE(lane, mask) FOR_EACH_BIT(lane, mask)
#define LANE_ALIGNED __attribute__((aligned(32)))
#else
#define LANES 1
#define FOR_EACH_LANE(lane, mask) for (uint lane = 0; lane < 1 && (mask); lane++)
#define LANE_ALIGNED
#endif

#define ALL_LANES (0xFFFFFFFFU >> (32 - LANES))

typedef struct LANE_ALIGNED group {
    float origin[3][LANES], direction[3][LANES];
    float t[LANES], u[LANES], v[LANES], w[LANES];
    uint part[LANES], primitive[LANES], slot[LANES];
    uint from_camera; /* a bit for each lane */
} group;

INLINE float3 lane_vector(const float v[3][LANES], uint lane) {
    return (float3)(v[0][lane], v[1][lane], v[2][lane]);
}

INLINE void set_lane_vector(float v[3][LANES], uint lane, float3 value) {
    v[0][lane] = value.x, v[1][lane] = value.y, v[2][lane] = value.z;
}

INLINE ray lane_ray(const group *g, uint lane) {
    ray r = {lane_vector(g->origin, lane), lane_vector(g->direction, lane), 0.0f,
             g->from_camera >> lane & 1};
    return r;
}

INLINE void set_lane_ray(group *g, uint lane, float3 origin, float3 direction, float reach) {
    set_lane_vector(g->origin, lane, origin);
    set_lane_vector(g->direction, lane, direction);
    g->t[lane] = reach;
    g->part[lane] = NONE;
}

INLINE hit lane_hit(const group *g, uint lane) {
    hit h = {g->t[lane],    g->u[lane],         g->v[lane],   g->w[lane],
             g->part[lane], g->primitive[lane], g->slot[lane]};
    return h;
}

INLINE void set_lane_hit(group *g, uint lane, hit h) {
    g->t[lane] = h.t, g->u[lane] = h.u, g->v[lane] = h.v, g->w[lane] = h.w;
    g->part[lane] = h.part, g->primitive[lane] = h.primitive, g->slot[lane] = h.slot;
}
