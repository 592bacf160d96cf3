/* What a camera ray that hits nothing sees: the background, and the shadows on the floor. */
#include "launch.cl"
#include "shadow.cl"
#include "sky.cl"

/* One sample of the fill light, whose mean without shadows is v->floor_fill. */
INLINE arrival sample_fill(view v, const __global float *sky, uint2 bits) {
    float3 up = load3(v->up);
    if (FOR_PATH && v->sky_size[0]) {
        /* Half the samples go by the sky and half by the cosine. */
        bool by_sky = bits.x >> 31;
        bits.x <<= 1;
        float density;
        arrival a = {cosine_direction(up, FRACTION(float2, bits)), (float3)(0.0f), INFINITY};
        if (by_sky) {
            a = sample_sky(v, sky, bits, &density);
        } else {
            sky_point point = sky_point_toward(v, a.direction);
            a.strength = sky_picture(v, sky, point.uv);
            density = sky_density(v, sky, point);
        }
        float by_cosine = dot3(a.direction, up) * M_1_PI_F;
        a.strength *= by_cosine > 0.0f ? 2.0f * by_cosine / (by_cosine + density) : 0.0f;
        return a;
    }
    arrival a = {cosine_direction(up, FRACTION(float2, bits)),
                 load3(FOR_PATH ? v->sky_color : v->ambient), FOR_PATH ? INFINITY : v->ao_distance};
    return a;
}

SHARED float floor_shadow(const scene *s, view v, const __global float *sky, float3 position,
                          uint2 bits, tally *rays) {
    float3 up = load3(v->up);
    float total = v->floor_fill, blocked = 0.0f;
    uint count = v->light_count + (FOR_PATH || (v->flags & VIEW_OCCLUSION));
    for (uint i = 0; i < count; i++) {
        arrival a;
        if (i < v->light_count) {
            a = light_arrival(light_of(v, i), position);
            a.strength *= greater(dot3(a.direction, up), 0.0f);
            a.distance *= SHADOW_REACH;
            total += luminance(a.strength);
            if (!FOR_PATH && !(v->flags & VIEW_SHADOWS))
                continue;
        } else {
            a = sample_fill(v, sky, bits);
        }
        if (largest(a.strength) > 0.0f) {
            rays->shadow++;
            blocked +=
                luminance(a.strength * (1.0f - light_along(s, position, a.direction, a.distance)));
        }
    }
    return total > 0.0f ? blocked / total : 0.0f;
}

/* Premultiplied colour and alpha. The floor is below everything, so only these rays can meet it. */
INLINE float4 escaped_camera_ray(const scene *s, view v, const __global float *sky, const ray *r,
                                 sampler random, tally *rays) {
    float shadow = 0.0f;
    if (v->flags & VIEW_FLOOR) {
        float3 up = load3(v->up);
        float descent = -dot3(r->direction, up);
        float t = (dot3(r->origin, up) - v->floor_height) / descent;
        if (descent > 0.0f && t > -distance_skipped(v, r->direction) && t < 1e15f) {
            float3 position = r->origin + t * r->direction;
            position += up * (v->floor_height - dot3(position, up));
            shadow = floor_shadow(s, v, sky, position, draw_bits(random, 0).s45, rays);
        }
    }
    if (v->flags & VIEW_TRANSPARENT)
        return (float4)(0.0f, 0.0f, 0.0f, shadow);
    return (float4)(background(v, sky, r->direction, true) * (1.0f - shadow), 1.0f);
}
