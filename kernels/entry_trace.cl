#include "label.cl"
#include "launch.cl"
#include "surface.cl"

/* `rays` are photic_ray records. One output is NULL: `hits`, of photic_hit records, or `blocked`. */
__kernel void trace_rays(SCENE_PARAMETERS, __global counter_record *counters, query_record query,
                         const __global float *restrict rays, __global float *restrict hits,
                         __global uchar *restrict blocked) {
    scene s = SCENE_FROM_PARAMETERS(query.root);
    float3 center = (float3)(query.center[0], query.center[1], query.center[2]);
    FOR_EACH_ITEM(item, (query.count + LANES - 1) / LANES, counters)
    for (uint i = item * LANES; i < min((item + 1) * LANES, query.count); i++) {
        float8 given = vload8(i, rays);
        /* A power of two brings the direction near unit length without turning it. */
        float length = as_float(as_uint(largest(fabs(given.s345))) & 0x7F800000U);
        float to_device = length * query.scale;
        ray r = {(given.s012 - center) * query.scale, given.s345 * (1.0f / length),
                 greater(given.s6 * to_device, 0.0f), false};
        hit h = miss_within(given.s7 * to_device);
        float size = dot3(fabs(r.origin) + fabs(r.direction), (float3)(1.0f));
        if (size < 1e18f && given.s6 < given.s7 && h.t > 0.0f) {
            if (blocked)
                trace_any(&s, &r, &h);
            else
                trace_nearest(&s, &r, &h);
        }
        bool found = h.part != NONE;
        if (blocked) {
            blocked[i] = found;
            continue;
        }
        float3 ids = as_float3((int3)(0, object_id(&s, &h), face_id(&s, &h)));
        vstore3((float3)(found ? h.t / to_device : INFINITY, ids.yz), 2 * (size_t)i, hits);
        vstore3(found ? front_normal(&s, &h, unit(r.direction)) : (float3)(0.0f), 2 * (size_t)i + 1,
                hits);
    }
}
