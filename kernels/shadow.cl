/* How much light gets along a shadow ray. The including kernel defines FOR_PATH: under `path`,
 * only blended surfaces let it through. */
#include "light.cl"
#include "phong_material.cl"
#include "traverse.cl"

/* Bounds every walk through see-through surfaces. */
#define MOST_LAYERS 1024

INLINE bool may_pass_light(const scene *s, const hit *blocker) {
    uint flags = (HAS_TEXTURES ? PART_BLENDS : 0) | (FOR_PATH ? 0 : PART_TRANSMITS);
    return flags && (part_of(s, blocker)->flags & flags);
}

/* Steps from one nearest hit to the next, so that each crossing counts once however many leaves
 * hold the surface, and however many triangles meet there. */
SHARED float3 light_through_layers(const scene *s, float3 origin, float3 direction, float reach) {
    float3 share = 1.0f;
    reach *= sqrt(dot3(direction, direction));
    direction = unit(direction);
    ray r = ray_from(origin, direction);
    for (int layer = 0; layer < MOST_LAYERS && largest(share) > 0.0f; layer++) {
        hit h = trace_one(s, &r, greater(reach - dot3(r.origin - origin, direction), 0.0f), false);
        if (h.part == NONE)
            return share;
        if (!may_pass_light(s, &h))
            break;
        surface at;
        surface_at(s, &r, &h, FOR_PATH, &at);
        float3 transmission = FOR_PATH ? (float3)(0.0f) : phong_at(s, &at).transmission;
        share *= 1.0f - at.tint.w + at.tint.w * transmission;
        r.origin = origin_beyond(&at);
    }
    return 0.0f;
}

/* `blocker` is any hit along the ray, or a miss. */
INLINE float3 light_past(const scene *s, const hit *blocker, float3 origin, float3 direction,
                         float reach) {
    if (blocker->part == NONE)
        return 1.0f;
    if (!may_pass_light(s, blocker))
        return 0.0f;
    return light_through_layers(s, origin, direction, reach);
}

INLINE float3 light_along(const scene *s, float3 origin, float3 direction, float reach) {
    ray r = ray_from(origin, direction);
    hit blocker = trace_one(s, &r, reach, true);
    return light_past(s, &blocker, origin, direction, reach);
}

/* What waits on a lane's shadow ray. */
typedef struct shadow_query {
    float3 at_stake;
    float reach;
} shadow_query;

/* Aims a lane's ray at the light `a`, which was found for `position`, from `origin` close by. */
INLINE void ask_shadow(float3 position, float3 origin, arrival a, shadow_query *query,
                       group *shadows, uint lane) {
    float3 direction = a.direction;
    if (a.distance < INFINITY)
        direction += (position - origin) * (1.0f / a.distance);
    query->reach = a.distance * SHADOW_REACH;
    set_lane_ray(shadows, lane, origin, direction, query->reach);
}

/* The share of the light that gets through, once the lane's ray has been traced. */
INLINE float3 shadow_answer(const scene *s, const shadow_query *query, const group *shadows,
                            uint lane) {
    ray r = lane_ray(shadows, lane);
    hit blocker = lane_hit(shadows, lane);
    return light_past(s, &blocker, r.origin, r.direction, query->reach);
}
