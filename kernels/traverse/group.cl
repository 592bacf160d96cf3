/* The rays that one work-item traces at a time, one in each lane. On a GPU that is one ray. On a
 * CPU it is a tile's worth, so that they can walk the tree together. */
#include "geometry/intersect.cl"
#include "work.h"

#if GROUPED
#define LANES TILE_PIXELS
#define FOR_EACH_LANE(lane, lanes) FOR_EACH_BIT_OF (lane_set, lane, lanes)
#define LANE_ALIGNED __attribute__((aligned(sizeof(real))))
#else
#define LANES 1
#define FOR_EACH_LANE(lane, lanes) for (uint lane = 0; lane < 1 && (lanes); lane++)
#define LANE_ALIGNED
#endif

/* A bit for each lane. */
#if GROUPED
typedef ulong lane_set;
#else
typedef uint lane_set;
#endif

#define FIRST_LANES(count) (~(lane_set)0 >> (8 * sizeof(lane_set) - (count)))
#define ALL_LANES FIRST_LANES(LANES)

INLINE uint count_lanes(lane_set lanes) {
    return (uint)popcount(lanes);
}

INLINE lane_set lane_if(bool condition, uint lane) {
    return (lane_set)condition << lane;
}

#define ROWS (LANES / ROW_WIDTH)
#define FOR_EACH_ROW(row, lanes)                                                                   \
    for (uint row = 0; row < ROWS; row++)                                                          \
        if ((lanes) >> ROW_WIDTH * row & ((1U << ROW_WIDTH) - 1))

typedef struct LANE_ALIGNED group {
    float origin[3][LANES], direction[3][LANES];
    float t[LANES], u[LANES], v[LANES], w[LANES];
    uint part[LANES], primitive[LANES], slot[LANES];
    lane_set from_camera;
} group;

/* The next of `count` items after `last`, or the first if that is NONE. A CPU's few threads take
 * more as they become free, which balances them better than its driver does. Where there are plenty
 * they take runs, so as to share the counter and the caches less. */
INLINE uint next_in_run(__global uint *counter, uint last, uint count) {
    uint run = highest_bit_alone(clamp(count / (4 * (uint)get_global_size(0)), 1U, 16U));
    return (last + 1) & (run - 1) ? last + 1 : atomic_add(counter, run);
}

INLINE float3 lane_vector(const float v[3][LANES], uint lane) {
    return (float3)(v[0][lane], v[1][lane], v[2][lane]);
}

INLINE ray lane_ray(const group *g, uint lane) {
    ray r = {lane_vector(g->origin, lane), lane_vector(g->direction, lane), 0.0f,
             g->from_camera >> lane & 1};
    return r;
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

/* Shading sees a group row by row. */
#define IN_ROW(type, array, row) (((type *)(array))[row])

INLINE truth row_truth(lane_set lanes, uint row) {
    return ((uint)(lanes >> ROW_WIDTH * row) & (whole)(1) << LANE_NUMBERS) != 0;
}

INLINE lane_set row_bits(truth lanes, uint row) {
    return (lane_set)truth_bits(lanes) << ROW_WIDTH * row;
}

INLINE vec row_vec(const float v[3][LANES], uint row) {
    return vec_of(IN_ROW(const real, v[0], row), IN_ROW(const real, v[1], row),
                  IN_ROW(const real, v[2], row));
}

INLINE void set_row_vec(float v[3][LANES], uint row, vec value) {
    IN_ROW(real, v[0], row) = value.x, IN_ROW(real, v[1], row) = value.y;
    IN_ROW(real, v[2], row) = value.z;
}

INLINE vec row_reached(const group *g, uint row) {
    return vec_add_scaled(row_vec(g->origin, row), row_vec(g->direction, row),
                          IN_ROW(const real, g->t, row));
}

INLINE void set_row_rays(group *g, uint row, vec origin, vec direction, real reach) {
    set_row_vec(g->origin, row, origin);
    set_row_vec(g->direction, row, direction);
    IN_ROW(real, g->t, row) = reach;
    IN_ROW(whole, g->part, row) = NONE;
}

/* Those of `lanes` whose rays hit something. */
INLINE lane_set lanes_that_hit(const group *g, lane_set lanes) {
    lane_set found = 0;
    FOR_EACH_ROW (row, lanes)
        found |= row_bits(IN_ROW(const whole, g->part, row) != NONE, row);
    return found & lanes;
}

/* Where the rays of `lanes` in one row hit. */
INLINE place row_place(const scene *s, const group *g, lane_set lanes, uint row) {
    vec uvw = vec_of(IN_ROW(const real, g->u, row), IN_ROW(const real, g->v, row),
                     IN_ROW(const real, g->w, row));
    return place_on(s, row_truth(lanes, row), IN_ROW(const whole, g->part, row),
                    IN_ROW(const whole, g->primitive, row), uvw);
}
