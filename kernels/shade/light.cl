/* Point, spot and directional lights. */
#include "shade/camera.cl"

/* Light that arrives at a point, before shadows. */
typedef struct arrival {
    vec direction; /* toward the light */
    vec strength;
    real distance;
} arrival;

/* The source of light that a direction leads to, and its density per solid angle once that source
 * has been chosen. */
typedef struct finding {
    whole source;
    real density;
} finding;

INLINE arrival arrival_pick(truth lanes, arrival a, arrival b) {
    arrival picked = {vec_pick(lanes, a.direction, b.direction),
                      vec_pick(lanes, a.strength, b.strength), lanes ? a.distance : b.distance};
    return picked;
}

INLINE arrival no_arrival(void) {
    arrival none = {vec_of(0.0f, 0.0f, 1.0f), vec_all(0.0f), (real)(INFINITY)};
    return none;
}

INLINE const __global light_record *light_of(view v, uint index) {
    return (const __global light_record *)((const __global char *)v + v->lights) + index;
}

INLINE arrival light_arrival(const __global light_record *light, vec position) {
    arrival a = {vec_load(light->position), vec_load(light->color), (real)(INFINITY)};
    if (light->flags & LIGHT_DIRECTIONAL)
        return a;
    vec offset = vec_sub(a.direction, position);
    real distance2 = at_least(vec_dot(offset, offset), 1e-30f);
    a.distance = sqrt(distance2);
    a.direction = vec_scale(offset, 1.0f / a.distance);
    real share =
        at_most(light->falloff_scale / (light->falloff_offset + distance2), light->falloff_max);
    if (light->flags & LIGHT_RANGE)
        share *= saturate(1.0f - square(square(a.distance * light->inverse_range)));
    if (light->flags & LIGHT_BEAM)
        share *= saturate(light->beam_bias - vec_dot(a.direction, vec_load(light->beam_direction)));
    if (light->flags & LIGHT_CONE) {
        real cosine = -vec_dot(a.direction, vec_load(light->cone_direction));
        share *= square(saturate((cosine - light->cone_cosine) * light->cone_scale));
    }
    a.strength = vec_scale(a.strength, share);
    return a;
}
