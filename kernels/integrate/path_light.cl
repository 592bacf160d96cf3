/* The light that paths ask for by shadow rays. */
#include "integrate/glints.cl"
#include "integrate/path_state.cl"
#include "integrate/shadow.cl"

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

/* Light from one direction. A light that no path can find has an infinite density. */
typedef struct light_sample {
    arrival arrival;
    real density;
    truth is_glint;
} light_sample;

/* Whether a path may take light from glints, along a direction with this history. */
INLINE truth takes_glints(view v, whole depth, whole history) {
    return (depth < v->max_depth) & is_in_plain_air(history);
}

INLINE void sample_any_source(const path_scene *w, const sampler *random, truth lanes, paths *p,
                              light_sample *light) {
    sample_2d point = draw_2d(random, p->step, FOR_LIGHT_POINT);
    choice source = choose_source(w, latest_zone(p), point);
    if (has_glints(w))
        light->is_glint = lanes & (source.index == glints_of(w->learned)->source);
    /* On a CPU, the glints' records arrive while the other lanes sample their sources. */
    glint_choice picked;
    if (some(light->is_glint))
        choose_glints(w->learned, &source, point, light->is_glint, &p->at, &picked);
    source_density densities =
        sample_source(w, latest_zone(p), source, point, lanes, p->depth < w->view->max_depth,
                      &p->at.position, &light->arrival);
    if (some(light->is_glint)) {
        arrival a;
        real density;
        sample_glints(w->learned, latest_zone(p), p->depth <= 1, &picked, &p->at, &a, &density);
        whole history =
            comes_through(&p->bsdf, a.direction) ? history_beyond(p->history, &p->at) : p->history;
        truth takes = light->is_glint & takes_glints(w->view, p->depth + 1, history);
        light->arrival = arrival_pick(takes, a, light->arrival);
        densities.all = takes ? density : densities.all;
        densities.within = takes ? density / source.chance : densities.within;
    }
    light->density = densities.all;
    p->lesson.source = (light->is_glint | (densities.all > 0.0f)) ? source.index : (whole)(NONE);
    p->lesson.toward = light->arrival.direction, p->lesson.density = densities;
}

/* Round 0 samples the sources, and the others the lights. Gives the lanes that have any light. */
INLINE truth sample_light(const path_scene *w, const sampler *random, truth lanes, uint round,
                          paths *p, light_sample *light) {
    view v = w->view;
    light->is_glint = all_if(false);
    if (round == 0) {
        sample_any_source(w, random, lanes, p, light);
        return light->density > 0.0f;
    }
    arrival *a = &light->arrival;
    if (v->light_count <= FEW_LIGHTS)
        *a = light_arrival(light_of(v, round - 1), p->at.position);
    else
        pick_light(v, &p->at.position, fraction(draw_2d(random, p->step, FOR_BLENDING).y), a);
    light->density = INFINITY;
    return lanes;
}

INLINE glint glint_of(const paths *p, const light_sample *light) {
    real scale = light->density < INFINITY ? 1.0f / light->density : (real)(M_PI_F);
    return glint_at(&p->at, &p->bsdf, light->arrival.direction,
                    vec_scale(light->arrival.strength, scale), light->density);
}

/* Takes from the light at stake what glints gave to the surface before, and notes its glare. */
SHARED void leave_to_glints(const path_scene *w, truth lanes, const light_sample *light, paths *p) {
    glint g = glint_of(p, light);
    p->lesson.glare_at_stake = or_zero(lanes, glare_of(&g));
    if (!has_glints(w))
        return;
    vec to_viewer = vec_negate(p->rays.direction), radiance;
    glint_radiance(&g, &to_viewer, &radiance);
    vec offset = vec_sub(p->at.position, last_bounce(p));
    real density = density_of_glint(w->learned, p->earlier_zones & 0xFFFF, p->depth <= 2, &g,
                                    to_viewer, sqrt(vec_dot(offset, offset)), radiance);
    lanes &=
        takes_glints(w->view, p->depth, p->history) & is_among_glints(w->learned, p->at.position);
    p->at_stake = vec_pick(
        lanes, vec_add_scaled(p->at_stake, radiance, bsdf_weight(p, density) - 1.0f), p->at_stake);
}

/* Where a ray that goes through a rough surface would see the backdrop in place of the sky. */
INLINE truth hides_sky_beyond(view v, const paths *p) {
    return has(p->history, HAS(GLASS) ? SEES_BACKDROP : 0) & !is_translucent(&p->bsdf.layers) &
           all_if(v->flags & (VIEW_BACKDROP | VIEW_TRANSPARENT));
}

/* Aims a row's shadow rays. Gives the lanes whose light comes through the surface. */
INLINE truth ask_for_light(uint round, arrival a, const paths *p, shadows *asked, uint row) {
    const surface *at = &p->at;
    truth is_beyond = comes_through(&p->bsdf, a.direction);
    asked->is_punctual = round > 0;
    vec origin = vec_pick(is_beyond, origin_beyond(at), origin_toward(at, a.direction));
    ask_shadows(at->position, origin, p->history, a, asked, row);
    return is_beyond;
}

/* Sets the light at stake in a round, and its shadow rays. Gives the lanes that need one. */
INLINE truth prepare_light(const path_scene *w, const sampler *random, truth lanes, uint round,
                           paths *p, shadows *asked, uint row) {
    light_sample light;
    lanes &= sample_light(w, random, lanes, round, p, &light);
    arrival a = light.arrival;
    tuple response = bsdf_response(&p->bsdf, a.direction);
    p->at_stake = vec_mul(a.strength, response.xyz);
    /* The offer includes what is left to glints, since they are found by the same choices. */
    if (round == 0)
        p->lesson.offer = luminance(p->at_stake), p->lesson.rival = response.w;
    p->at_stake =
        vec_scale(p->at_stake, round ? (real)(M_PI_F)
                                     : 1.0f / (light.density + square(response.w) / light.density));
    p->lesson.glare_at_stake = 0.0f;
    truth is_glinting = lanes & (p->density > 0.0f) & !light.is_glint & may_glint(&p->at, &p->bsdf);
    if ((has_glints(w) || (GROUPED && w->is_pilot)) && some(is_glinting))
        leave_to_glints(w, is_glinting, &light, p);
    truth is_beyond = ask_for_light(round, a, p, asked, row);
    if (HAS(GLASS) && round == 0)
        lanes &= !(is_beyond & (a.distance == INFINITY) & hides_sky_beyond(w->view, p));
    return lanes & (vec_largest(p->at_stake) > 0.0f);
}
