/* The path integrator, as stages over one path's state. Lights and the BSDF are both sampled, and
 * weighted by the power heuristic (Veach and Guibas, 1995). */
#include "bsdf.cl"
#include "emitter.cl"
#include "escape.cl"

/* Paths lighter than this weight may end at random, once they have met this many surfaces. */
#define ROULETTE_WEIGHT 1.0f
#define ROULETTE_DEPTH 3
/* Up to this many point, spot and directional lights are all sampled at every surface. */
#define FEW_LIGHTS 4
/* Of more, one is picked by strength among at most this many. */
#define LIGHT_CANDIDATES 32

typedef struct path {
    uint2 pixel;
    uint sample;
    ray ray;
    float4 color;
    float3 weight;
    float density;   /* of the ray's direction; 0 where light sampling could not have found it */
    float travelled; /* from the last bounce to the ray's origin, through blended surfaces */
    uint depth, step;
    sampler random;
    /* The surface that the path is at, and its random numbers. */
    surface at;
    bsdf bsdf;
    uint8 bits;
} path;

typedef struct path_scene {
    scene scene;
    view view;
    const __global float *sky;
    const __global float2 *albedo;
} path_scene;

INLINE float power_heuristic(float chosen, float other) {
    return 1.0f / (1.0f + square(other / chosen));
}

INLINE float sky_chance(view v) {
    return v->sky_share * (1.0f / SKY_SHARES);
}

INLINE void start_path(view v, path *p) {
    p->random = sampler_for(p->pixel, p->sample, v->seed);
    uint4 bits = draw_bits(p->random, 0).lo;
    p->ray = random_camera_ray(v, p->pixel, FRACTION(float4, bits));
    p->color = (float4)(0.0f, 0.0f, 0.0f, 1.0f);
    p->weight = 1.0f;
    p->density = p->travelled = 0.0f;
    p->depth = p->step = 0;
}

/* Adds light that reaches the camera after `p->depth` reflections. */
INLINE void gather(view v, path *p, float3 light) {
    light *= p->weight;
    if (v->clamp > 0.0f && p->depth >= 2 && largest(light) > v->clamp)
        light *= v->clamp / largest(light);
    p->color.xyz += light;
}

INLINE void gather_sky(const path_scene *w, path *p, tally *rays) {
    view v = w->view;
    if (p->ray.from_camera) {
        float4 seen = escaped_camera_ray(&w->scene, v, w->sky, &p->ray, p->random, rays);
        p->color = (float4)(p->weight * seen.xyz, seen.w);
    } else if (v->sky_share && p->density > 0.0f) {
        sky_point point = sky_point_toward(v, p->ray.direction);
        float other = sky_chance(v) * sky_density(v, w->sky, point);
        gather(v, p, sky_picture(v, w->sky, point.uv) * power_heuristic(p->density, other));
    } else {
        gather(v, p, background(v, w->sky, p->ray.direction, false));
    }
}

INLINE void gather_emission(const path_scene *w, const surface *at, hit h, path *p) {
    const scene *s = &w->scene;
    float3 light = emission_of(s, at->material, at->is_back, at->coordinates);
    if (largest(light) <= 0.0f)
        return;
    if (p->density > 0.0f && is_sampled_emitter(s, &h)) {
        ray whole = ray_from(p->ray.origin - p->travelled * p->ray.direction, p->ray.direction);
        h.t += p->travelled;
        float other = (1.0f - sky_chance(w->view)) * emitter_density(s, &whole, &h);
        light *= power_heuristic(p->density, other);
    }
    gather(w->view, p, light);
}

/* One of many lights, divided by its chance: a weighted reservoir over an evenly spaced subset. */
SHARED arrival pick_light(view v, float3 position, uint bits) {
    uint stride = (v->light_count + LIGHT_CANDIDATES - 1) / LIGHT_CANDIDATES;
    uint ticket = bits * stride;
    float total = 0.0f, picked_size = 1.0f;
    arrival picked = {(float3)(0.0f, 0.0f, 1.0f), (float3)(0.0f), INFINITY};
    for (uint i = mul_hi(bits, stride); i < v->light_count; i += stride) {
        arrival a = light_arrival(light_of(v, i), position);
        float size = largest(a.strength);
        total += size;
        ticket = mix_uint(ticket + i + 1);
        if (FRACTION(float, ticket) * total < size)
            picked = a, picked_size = size;
    }
    picked.strength *= stride * total / picked_size;
    return picked;
}

/* A sample of the sky's picture or of the emitters, with its density. */
INLINE arrival sample_area_light(const path_scene *w, const path *p, float *density) {
    view v = w->view;
    uint8 bits = p->bits;
    arrival a = {(float3)(0.0f, 0.0f, 1.0f), (float3)(0.0f), INFINITY};
    *density = 0.0f;
    if (bits.s4 >> CHOICE_BITS < v->sky_share) {
        a = sample_sky(v, w->sky, bits.s01, density);
        *density *= sky_chance(v);
    } else if (p->depth < v->max_depth) {
        /* With no sky to choose, the ticket can have the best-spread bits. */
        uint ticket = v->sky_share ? bits.s4 % CHOICE_TOTAL : ticket_from(bits.s4);
        a = sample_emitter(&w->scene, v->emitters, p->at.position, ticket, bits.s01,
                           FRACTION(float, bits.s5), density);
        *density *= 1.0f - sky_chance(v);
    }
    return a;
}

/* Round -1 samples the sky or the emitters, and the others the lights. */
INLINE int first_light_round(view v) {
    return v->sky_share || v->emitters != NONE ? -1 : 0;
}

INLINE int light_rounds_end(view v) {
    return v->light_count <= FEW_LIGHTS ? v->light_count : 1;
}

/* Sets the light at stake in a round, and its shadow ray. False if there is nothing to decide. */
INLINE bool prepare_light(const path_scene *w, const path *p, int round, shadow_query *query,
                          group *shadows, uint lane) {
    view v = w->view;
    const surface *at = &p->at;
    float density = 0.0f;
    arrival a = round < 0                      ? sample_area_light(w, p, &density)
                : v->light_count <= FEW_LIGHTS ? light_arrival(light_of(v, round), at->position)
                                               : pick_light(v, at->position, mix_uint(p->bits.s5));
    if (!(largest(a.strength) > 0.0f) || (round < 0 && !(density > 0.0f)))
        return false;
    float4 response = bsdf_response(&p->bsdf, a.direction);
    query->at_stake = a.strength * response.xyz *
                      (round < 0 ? density / (square(density) + square(response.w)) : M_PI_F);
    if (!(largest(query->at_stake) > 0.0f))
        return false;
    bool is_beyond = comes_through(&p->bsdf, a.direction);
    ask_shadow(at->position, is_beyond ? origin_beyond(at) : origin_toward(at, a.direction), a,
               query, shadows, lane);
    return true;
}

INLINE bool takes_light(const path *p) {
    return p->bsdf.diffuse_chance > 0.0f || has_rough_lobes(&p->bsdf);
}

/* Sends the path on from its surface. False if it ends there. */
INLINE bool scatter(view v, path *p) {
    if (p->depth == v->max_depth && largest(load3(v->sky_color)) <= 0.0f)
        return false;
    float8 u = FRACTION(float8, p->bits);
    bounce next = sample_bsdf(&p->bsdf, u.s6, u.s23);
    p->weight *= next.weight;
    float survival = largest(p->weight) * (1.0f / ROULETTE_WEIGHT);
    if (p->depth >= ROULETTE_DEPTH && survival < 1.0f) {
        if (u.s7 >= survival)
            return false;
        p->weight *= 1.0f / survival;
    }
    const surface *at = &p->at;
    p->ray = ray_from(next.goes_through ? origin_beyond(at) : origin_toward(at, next.direction),
                      next.direction);
    p->density = next.density;
    p->travelled = 0.0f;
    return survival > 0.0f;
}

typedef enum outcome {
    PATH_ENDS,
    PATH_PASSES, /* through a blended surface */
    PATH_SCATTERS
} outcome;

/* Takes a path to the hit `h` of its ray. `guides` points at the pixel's own, or is NULL. */
INLINE outcome arrive(const path_scene *w, const hit *h, __global float *guides, path *p,
                      tally *rays) {
    const scene *s = &w->scene;
    view v = w->view;
    bool guiding = guides && p->step == 0;
    if (h->part == NONE) {
        if (guiding)
            add_guides(guides, 0, p->sample, background(v, w->sky, p->ray.direction, true), 0.0f);
        gather_sky(w, p, rays);
        return PATH_ENDS;
    }
    if (p->depth == v->max_depth && !may_pass_light(s, h))
        return PATH_ENDS;
    surface *at = &p->at;
    surface_at(s, &p->ray, h, true, at);
    if (guiding)
        add_guides(guides, 0, p->sample, surface_color(at), at->normal);
    p->weight *= absorption_at(at, h->t);
    p->step++;
    if (HAS_TEXTURES && at->tint.w < 1.0f &&
        FRACTION(float, draw_bits(p->random, p->step++).s0) >= at->tint.w) {
        p->ray.origin = origin_beyond(at);
        p->travelled += h->t;
        return p->step < 2 * (MOST_LAYERS + v->max_depth) ? PATH_PASSES : PATH_ENDS;
    }
    if (p->depth == v->max_depth)
        return PATH_ENDS;
    if (at->material->flags & MATERIAL_UNLIT) {
        gather(v, p, surface_color(at));
        return PATH_ENDS;
    }
    gather_emission(w, at, *h, p);
    p->depth++;
    bsdf_at(s, w->albedo, at, -p->ray.direction, &p->bsdf);
    return PATH_SCATTERS;
}
