/* A row of paths on their way, and the light that they bring. */
#include "integrate/sources.cl"
#include "shade/bsdf.cl"

/* What a pilot path has to tell of its latest surface: see visit_record. */
typedef struct lesson {
    whole source, bin;
    vec toward;
    source_density density;
    real lit, offer, rival, guided, glare, glare_at_stake;
    real weight; /* 0 unless it scattered */
} lesson;

typedef struct paths {
    whole x, y, sample;
    whole slot; /* where one kernel that does whole paths keeps their colours */
    rays rays;
    truth from_camera;
    tuple color;
    vec weight;
    real density;   /* of the ray's direction; 0 where light sampling could not have found it */
    real travelled; /* from the last bounce to the ray's origin, through blends and panes */
    real luck;      /* uniform below 1: roulette spares those with the least */
    whole depth, step, history;
    whole zones; /* of the first surface in the high half, and of the latest in the low */
    /* The surfaces that the paths are at. Nothing from here on outlasts a step. */
    surface at;
    bsdf bsdf;
    whole earlier_zones;
    vec at_stake;
    lesson lesson;
} paths;

/* The weight of a direction that the BSDF found, where light sampling has density `other`. */
INLINE real bsdf_weight(const paths *p, real other) {
    return p->density > 0.0f ? 1.0f / (1.0f + square(other / p->density)) : (real)(1.0f);
}

INLINE whole latest_zone(const paths *p) {
    return p->zones & 0xFFFF;
}

/* The most that one light may add after `p->depth` reflections, or 0 for no limit. */
INLINE real light_limit(view v, const paths *p) {
    return or_zero(p->depth >= 2, v->clamp);
}

INLINE vec limited(vec light, real limit) {
    return some(limit > 0.0f)
               ? vec_pick(limit > 0.0f, vec_scale(light, at_most(limit / vec_largest(light), 1.0f)),
                          light)
               : light;
}

/* Adds light that reaches the camera along the paths. */
INLINE void add_light(view v, truth lanes, vec light, paths *p) {
    light = limited(vec_mul(light, p->weight), light_limit(v, p));
    p->color.xyz = vec_add(p->color.xyz, vec_or_zero(lanes, light));
}

/* Where the paths last turned. */
INLINE vec last_bounce(const paths *p) {
    return vec_add_scaled(p->rays.origin, p->rays.direction, -p->travelled);
}
