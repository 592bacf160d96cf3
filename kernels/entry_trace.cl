#include "label.cl"
#include "launch.cl"
#include "surface.cl"
#include "traverse.cl"

/* Puts a photic_ray in a lane. Gives the factor that takes its distances to the lane's, or 0 if it
 * can hit nothing. */
INLINE float load_query(float8 given, float3 center, float scale, group *g, float *t_min,
                        uint lane) {
    /* A power of two brings the direction near unit length without turning it. */
    uint exponent = as_uint(largest(fabs(given.s345))) & 0x7F800000U;
    float3 direction = given.s345 * as_float(0x7F000000U - exponent);
    float3 origin = (given.s012 - center) * scale;
    float factor = as_float(exponent) * scale;
    set_lane_ray(g, lane, origin, direction, given.s7 * factor);
    t_min[lane] = greater(given.s6 * factor, 0.0f);
    float size = dot3(fabs(origin) + fabs(direction), (float3)(1.0f));
    bool is_sound = size < 1e18f && exponent < 0x7F000000U && given.s6 < given.s7;
    return is_sound && g->t[lane] > 0.0f ? factor : 0.0f;
}

INLINE void store_hit(const scene *s, const group *g, uint lane, float factor,
                      __global float *out) {
    hit h = lane_hit(g, lane);
    float3 normal = 0.0f;
    if (h.part != NONE)
        normal = front_normal(s, &h, lane_ray(g, lane).direction);
    out[0] = h.part == NONE ? INFINITY : h.t / factor;
    ((__global int *)out)[1] = object_id(s, &h);
    ((__global int *)out)[2] = face_id(s, &h);
    vstore3(normal, 1, out);
}

/* `rays` are photic_ray records. One output is NULL: `hits`, of photic_hit records, or `blocked`. */
__kernel void trace_rays(SCENE_PARAMETERS, __global counter_record *counters, query_record query,
                         const __global float *restrict rays, __global float *restrict hits,
                         __global uchar *restrict blocked) {
    scene s = SCENE_FROM_PARAMETERS(query.root);
    float3 center = (float3)(query.center[0], query.center[1], query.center[2]);
    group g = {0};
    float t_min[LANES] LANE_ALIGNED = {0}, factors[LANES];
    FOR_EACH_ITEM(item, (query.count + LANES - 1) / LANES, counters) {
        size_t first = (size_t)item * LANES;
        uint count = min((uint)LANES, query.count - item * LANES), sound = 0;
        float latest_start = 0.0f;
        for (uint lane = 0; lane < count; lane++) {
            factors[lane] =
                load_query(vload8(first + lane, rays), center, query.scale, &g, t_min, lane);
            sound |= (uint)(factors[lane] > 0.0f) << lane;
            latest_start = greater(latest_start, t_min[lane]);
        }
        if (sound && GROUPED && latest_start == 0.0f)
            trace_group(&s, &g, sound, blocked != 0);
        else if (sound)
            trace_apart(&s, &g, sound, t_min, blocked != 0);
        for (uint lane = 0; lane < count; lane++) {
            if (blocked)
                blocked[first + lane] = g.part[lane] != NONE;
            else
                store_hit(&s, &g, lane, factors[lane], hits + 6 * (first + lane));
        }
    }
}
