/* Point, spot and directional lights. */
#include "camera.cl"

/* Light that arrives at a point, before shadows. */
typedef struct arrival {
    float3 direction; /* toward the light */
    float3 strength;
    float distance;
} arrival;

INLINE const __global light_record *light_of(view v, uint index) {
    return (const __global light_record *)(v + 1) + index;
}

INLINE arrival light_arrival(const __global light_record *light, float3 position) {
    arrival a = {load3(light->position), load3(light->color), INFINITY};
    if (light->flags & LIGHT_DIRECTIONAL)
        return a;
    float3 offset = a.direction - position;
    float distance2 = greater(dot3(offset, offset), 1e-30f);
    a.distance = sqrt(distance2);
    a.direction = offset * (1.0f / a.distance);
    float share =
        lesser(light->falloff_scale / (light->falloff_offset + distance2), light->falloff_max);
    if (light->flags & LIGHT_BEAM)
        share *= saturate(light->beam_bias - dot3(a.direction, load3(light->beam_direction)));
    if (light->flags & LIGHT_CONE) {
        float cosine = -dot3(a.direction, load3(light->cone_direction));
        share *= square(saturate((cosine - light->cone_cosine) * light->cone_scale));
    }
    a.strength *= share;
    return a;
}

/* A shadow ray stops just short of its light, which may lie on a surface. */
#define SHADOW_REACH (1.0f - 0x1p-17f)
