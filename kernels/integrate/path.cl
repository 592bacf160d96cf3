/* The path integrator, as stages over the state of a row of paths. Lights and the BSDF are both
 * sampled, and weighted by the power heuristic (Veach and Guibas, 1995). */
#include "integrate/escape.cl"
#include "shade/bsdf.cl"
#include "shade/emitter.cl"

/* Paths lighter than this weight may end at random, once they have met this many surfaces. */
#define ROULETTE_WEIGHT 0.4f
#define ROULETTE_DEPTH 2

typedef struct paths {
    whole x, y, sample;
    rays rays;
    truth from_camera;
    tuple color;
    vec weight;
    real density;   /* of the ray's direction; 0 where light sampling could not have found it */
    real travelled; /* from the last bounce to the ray's origin, through blends and panes */
    whole depth, step, history;
    /* The surfaces that the paths are at. */
    surface at;
    bsdf bsdf;
    vec at_stake;
} paths;

typedef struct path_scene {
    scene scene;
    view view;
    const __global uint *sky;
    const __global float2 *albedo;
} path_scene;

/* The weight of a direction that the BSDF found, where light sampling has density `other`. */
INLINE real bsdf_weight(const paths *p, real other) {
    return p->density > 0.0f ? 1.0f / (1.0f + square(other / p->density)) : (real)(1.0f);
}

INLINE float sky_chance(view v) {
    return v->sky_share * (1.0f / SKY_SHARES);
}

INLINE void start_paths(view v, truth lanes, sampler *random, paths *p) {
    *random = sampler_for(p->x, p->y, p->sample, v->seed);
    rays fresh = camera_rays(v, p->x, p->y, fractions(draw_2d(random, 0, FOR_PIXEL)), random);
    p->rays.origin = vec_pick(lanes, fresh.origin, p->rays.origin);
    p->rays.direction = vec_pick(lanes, fresh.direction, p->rays.direction);
    p->from_camera |= lanes;
    p->color = tuple_of(vec_or_zero(!lanes, p->color.xyz), lanes ? (real)(1.0f) : p->color.w);
    p->weight = vec_pick(lanes, vec_all(1.0f), p->weight);
    p->density = or_zero(!lanes, p->density);
    p->depth = index_if(!lanes, p->depth), p->step = index_if(!lanes, p->step);
    if (HAS_HISTORY)
        p->history = lanes ? (whole)(FRESH_HISTORY) : p->history;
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

INLINE void add_sky(const path_scene *w, truth lanes, paths *p) {
    view v = w->view;
    vec light = vec_load(v->sky_color);
    if (v->sky_size[0]) {
        real density;
        look_at_sky(v, w->sky, &p->rays.direction, &light, &density);
        light = vec_scale(light, bsdf_weight(p, sky_chance(v) * density));
    }
    add_light(v, lanes, light, p);
}

INLINE void add_emission(const path_scene *w, const group *g, truth lanes, uint row, paths *p) {
    const scene *s = &w->scene;
    vec light = emission_of(s, &p->at.material, p->at.is_back);
    truth competes = lanes & (p->density > 0.0f) & (vec_largest(light) > 0.0f);
    if (some(competes)) {
        place at = row_place(s, g, row_bits(competes, row), row);
        vec from = vec_add_scaled(p->rays.origin, p->rays.direction, -p->travelled);
        real density = emitter_density(s, w->view, &at, &from, &p->rays.direction,
                                       IN_ROW(const real, g->t, row) + p->travelled);
        real weight = bsdf_weight(p, (1.0f - sky_chance(w->view)) * density);
        light = vec_pick(competes, vec_scale(light, weight), light);
    }
    add_light(w->view, lanes, light, p);
}

/* Sends on the paths that go through a blended surface, and gives them. */
INLINE truth pass_through(const sampler *random, real distance, paths *p) {
    truth passes = p->at.live & (fraction(draw_2d(random, p->step, FOR_BLENDING).x) >= p->at.alpha);
    p->rays.origin = vec_pick(passes, origin_beyond(&p->at), p->rays.origin);
    p->travelled += or_zero(passes, distance);
    return passes;
}

/* The surfaces' own index. Where that depends on colour, a path keeps one channel, picked by
 * weight, and one wavelength within that. Both stay the same at its later surfaces. */
INLINE real dispersed_ior(const scene *s, const sampler *random, paths *p) {
    real ior = ior_at(s, &p->at);
    truth lanes = has(p->at.material.flags, HAS(DISPERSION) ? MATERIAL_DISPERSES : 0);
    if (!some(lanes))
        return ior;
    duo u = fractions(draw_2d(random, 1, FOR_PIXEL));
    vec own = p->weight;
    real total = own.x + own.y + own.z, ticket = u.x * total;
    truth is_red = ticket < own.x, is_blue = (ticket >= own.x + own.y) & (own.z > 0.0f);
    p->weight = vec_pick(lanes,
                         vec_of(or_zero(is_red, total), or_zero(!(is_red | is_blue), total),
                                or_zero(is_blue, total)),
                         own);
    p->history |= index_if(lanes, SPLIT);
    real band = or_zero(is_blue, 1.0f) - or_zero(is_red, 1.0f) + u.y - 0.5f;
    real spread = 0.025f * MATERIAL_REAL(s, &p->at.material, dispersion) * band;
    return lanes ? at_least(ior + (ior - 1.0f) * spread, at_most(ior, 1.0f)) : ior;
}

/* Takes paths onto their surfaces. Gives those that scatter there; `passing` go straight on. */
INLINE truth arrive(const path_scene *w, const group *g, uint row, const sampler *random, paths *p,
                    truth *passing) {
    view v = w->view;
    surface *at = &p->at;
    real distance = IN_ROW(const real, g->t, row), ior = dispersed_ior(&w->scene, random, p);
    p->weight = reach_surface(&w->scene, p->history, ior, distance, p->weight, at);
    p->history = lift_veils(v, p->from_camera, p->history, at);
    p->step += index_if(at->live, 1);
    truth passes = all_if(false);
    if ((HAS(BLENDING) | HAS(VEILS)) && some(at->alpha < 1.0f))
        passes = pass_through(random, distance, p);
    *passing = passes & (p->step < MOST_LAYERS + v->max_depth);
    truth stays = at->live & (p->depth < v->max_depth) & !passes;
    truth is_unlit = stays & has(at->material.flags, MATERIAL_UNLIT);
    if (some(is_unlit))
        add_light(v, is_unlit, at->color, p);
    if (some(stays & glows(&at->material, at->is_back)))
        add_emission(w, g, stays, row, p);
    stays &= !is_unlit;
    bsdf_at(&w->scene, w->albedo, at, vec_negate(p->rays.direction), &p->bsdf);
    /* Past its last surface, a path may still cross a pane, as that surface's shadow rays did. */
    stays |= at->live & !passes & is_pane(&p->bsdf);
    p->depth += index_if(stays, 1);
    return stays;
}

/* One of many lights, divided by its chance: a weighted reservoir. */
SHARED void pick_light(view v, const vec *position, real u, arrival *picked) {
    real total = 0.0f, picked_size = 1.0f;
    *picked = no_arrival();
    whole ticket = as_whole(u);
    for (uint i = 0; i < v->light_count; i++) {
        arrival a = light_arrival(light_of(v, i), *position);
        real size = vec_largest(a.strength);
        total += size;
        truth wins = fraction(mix_bits(mix_bits(ticket) + i)) * total < size;
        *picked = arrival_pick(wins, a, *picked);
        picked_size = wins ? size : picked_size;
    }
    picked->strength = vec_scale(picked->strength, total / picked_size);
}

/* A sample of the sky's picture or of the emitters, with its density. */
INLINE arrival sample_area_light(const path_scene *w, const sampler *random, truth lanes,
                                 const paths *p, real *density) {
    view v = w->view;
    sample_2d point = draw_2d(random, p->step, FOR_LIGHT_POINT), which = {(whole)(0), (whole)(0)};
    if (v->emitters != NONE && (v->sky_share || w->scene.emitters[v->emitters] > 1))
        which = draw_2d(random, p->step, FOR_LIGHT_CHOICE);
    truth by_sky = which.x >> CHOICE_BITS < v->sky_share;
    truth by_emitter = lanes & (p->depth < v->max_depth) & !by_sky;
    arrival a = no_arrival();
    *density = 0.0f;
    real spare = fraction(mix_bits(point.x + point.y));
    if (some(by_emitter)) {
        /* With no sky to choose, the ticket can have the best-spread bits. */
        whole ticket = v->sky_share ? which.x % CHOICE_TOTAL : ticket_from(which.x);
        sample_emitter(&w->scene, v, &p->at.position, ticket, point, spare, &a, density);
        *density = or_zero(by_emitter, *density * (1.0f - sky_chance(v)));
    }
    if (some(lanes & by_sky)) {
        arrival from_sky;
        real sky_density;
        sample_sky(v, w->sky, point, &from_sky, &sky_density);
        a = arrival_pick(by_sky, from_sky, a);
        *density = by_sky ? sky_density * sky_chance(v) : *density;
    }
    return a;
}

/* Where a ray that goes through a rough surface would see the backdrop in place of the sky. */
INLINE truth hides_sky_beyond(view v, const paths *p) {
    return has(p->history, HAS(GLASS) ? SEES_BACKDROP : 0) & !is_translucent(&p->bsdf.layers) &
           all_if(v->flags & (VIEW_BACKDROP | VIEW_TRANSPARENT));
}

/* Sets the light at stake in a round, and its shadow rays. Gives the lanes that need one. Round 0
 * samples the sky or the emitters, and the others the lights. */
INLINE truth prepare_light(const path_scene *w, const sampler *random, truth lanes, uint round,
                           paths *p, shadows *asked, uint row) {
    view v = w->view;
    const surface *at = &p->at;
    real density = 1.0f;
    arrival a;
    if (round == 0)
        a = sample_area_light(w, random, lanes, p, &density);
    else if (v->light_count <= FEW_LIGHTS)
        a = light_arrival(light_of(v, round - 1), at->position);
    else
        pick_light(v, &at->position, fraction(draw_2d(random, p->step, FOR_BLENDING).y), &a);
    tuple response = bsdf_response(&p->bsdf, a.direction);
    real weight = round == 0 ? 1.0f / (density + square(response.w) / density) : (real)(M_PI_F);
    p->at_stake = vec_scale(vec_mul(a.strength, response.xyz), weight);
    truth is_beyond = comes_through(&p->bsdf, a.direction);
    if (HAS(GLASS) && round == 0)
        lanes &= !(is_beyond & (a.distance == INFINITY) & hides_sky_beyond(v, p));
    asked->is_punctual = round > 0;
    vec origin = vec_pick(is_beyond, origin_beyond(at), origin_toward(at, a.direction));
    ask_shadows(at->position, origin, p->history, a, asked, row);
    return lanes & (density > 0.0f) & (vec_largest(p->at_stake) > 0.0f);
}

INLINE whole history_after(view v, const paths *p, const bounce *next) {
    truth is_clear = next->goes_through & ((next->density == 0.0f) | hides_sky_beyond(v, p));
    whole history = next->goes_through ? history_beyond(p->history, &p->at) : p->history;
    return history & ~index_if(!is_clear, SEES_BACKDROP);
}

/* Sends paths on from the surfaces that they came `distance` to, and gives those that go. */
INLINE truth scatter(view v, const sampler *random, truth lanes, real distance, paths *p) {
    bool has_sky = v->sky_color[0] + v->sky_color[1] + v->sky_color[2] > 0.0f;
    duo choices = duo_of(0.0f, 0.0f);
    if (some(lanes & (chooses_lobe(&p->bsdf) | (p->depth >= ROULETTE_DEPTH))))
        choices = fractions(draw_2d(random, p->step, FOR_LOBE_AND_ROULETTE));
    bounce next =
        sample_bsdf(&p->bsdf, choices.x, fractions(draw_2d(random, p->step, FOR_DIRECTION)));
    vec weight = vec_mul(p->weight, next.weight);
    real size = vec_largest(weight);
    real survival =
        p->depth >= ROULETTE_DEPTH ? at_most(size / ROULETTE_WEIGHT, 1.0f) : (real)(1.0f);
    vec origin =
        vec_pick(next.goes_through, origin_beyond(&p->at), origin_toward(&p->at, next.direction));
    p->rays.origin = vec_pick(lanes, origin, p->rays.origin);
    /* Crossing a pane is no bounce: the ray goes on as it came. */
    truth is_straight = lanes & is_pane(&p->bsdf) & next.goes_through & (next.density == 0.0f);
    truth turns = lanes & !is_straight;
    p->rays.direction = vec_pick(turns, next.direction, p->rays.direction);
    p->from_camera &= !lanes;
    p->weight = vec_pick(lanes, vec_scale(weight, 1.0f / survival), p->weight);
    p->density = turns ? next.density : p->density;
    p->travelled = or_zero(!turns, p->travelled);
    truth goes_on = all_if(has_sky) | (p->depth < v->max_depth);
    if (HAS(GLASS)) {
        p->history = lanes ? history_after(v, p, &next) : p->history;
        p->travelled += or_zero(is_straight, distance);
        p->depth -= index_if(is_straight, 1);
        goes_on |= is_straight | has(p->history, SEES_BACKDROP);
        goes_on &= (p->depth <= v->max_depth) & (p->step < MOST_LAYERS + v->max_depth);
    }
    return lanes & (size > 0.0f) & (choices.y < survival) & goes_on;
}
