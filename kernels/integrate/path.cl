/* The path integrator, as stages over the state of a row of paths. Lights and the BSDF are both
 * sampled, and weighted by the power heuristic (Veach and Guibas, 1995). */
#include "integrate/escape.cl"
#include "integrate/path_light.cl"

/* Paths lighter than this weight may end at random, once they have met this many surfaces. */
#define ROULETTE_WEIGHT 0.4f
#define ROULETTE_DEPTH 2
/* A path that was guided to a mirror is light because it is about to find light. */
#define MIRROR_WORTH 8.0f

/* Given their pixels and samples. */
INLINE void start_paths(view v, sampler *random, paths *p) {
    *random = sampler_for(p->x, p->y, p->sample, v->seed);
    p->rays = camera_rays(v, p->x, p->y, fractions(draw_2d(random, 0, FOR_PIXEL)), random);
    p->from_camera = all_if(true);
    p->color = tuple_of(vec_all(0.0f), 1.0f);
    p->weight = vec_all(1.0f);
    p->density = p->travelled = p->luck = 0.0f;
    p->depth = p->step = p->zones = 0;
    p->history = HAS_HISTORY ? FRESH_HISTORY : 0;
}

INLINE void add_sky(const path_scene *w, truth lanes, paths *p) {
    vec light, from = last_bounce(p);
    finding found = find_sky(w, p->rays.direction, &light);
    real density = density_of_tile(w, latest_zone(p), found) +
                   density_of_openings(w, latest_zone(p), &from, p->rays.direction);
    add_light(w->view, lanes, vec_scale(light, bsdf_weight(p, density)), p);
}

INLINE void add_emission(const path_scene *w, const group *g, truth lanes, uint row, paths *p) {
    const scene *s = &w->scene;
    vec light = emission_of(s, &p->at.material, p->at.is_back);
    truth competes = lanes & (p->density > 0.0f) & (vec_largest(light) > 0.0f);
    if (some(competes)) {
        place at = row_place(s, g, row_bits(competes, row), row);
        vec from = last_bounce(p);
        finding found;
        find_emitter(s, &at, &from, &p->rays.direction,
                     IN_ROW(const real, g->t, row) + p->travelled, &found);
        real weight = bsdf_weight(p, density_of_emitter(w, latest_zone(p), found));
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
    p->earlier_zones = p->zones;
    if (w->learned) {
        whole zone = zone_at(w->learned, at->position, at->normal);
        p->zones = stays ? (p->depth <= 1 ? zone << 16 : p->zones & 0xFFFF0000U) | zone : p->zones;
    }
    return stays;
}

INLINE whole history_after(view v, const paths *p, const bounce *next) {
    truth is_clear = next->goes_through & ((next->density == 0.0f) | hides_sky_beyond(v, p));
    whole history = next->goes_through ? history_beyond(p->history, &p->at) : p->history;
    return history & ~index_if(!is_clear, SEES_BACKDROP);
}

/* Samples a bounce, and sets what the path is then worth to roulette. */
INLINE bounce sample_bounce(const path_scene *w, sample_2d point, real lobe, paths *p,
                            real *worth) {
    whole bin = 0;
    vec normal = p->bsdf.normal;
    vec diffuse = w->learned ? guided_direction(w->learned, latest_zone(p), &p->at.position, normal,
                                                point, &bin)
                             : cosine_direction(normal, fractions(point));
    bounce next = sample_bsdf(&p->bsdf, lobe, fractions(point), diffuse);
    /* Before guiding, which lightens just those paths that are about to find light. */
    *worth = vec_largest(vec_mul(p->weight, next.weight));
    if (!w->learned)
        return next;
    /* The path's density stays the BSDF's own. It only shares light with the shadow rays, which is
     * right for any shares that add up to 1. */
    real cosine = at_least(vec_dot(normal, next.direction), 0.0f) * M_1_PI_F;
    real guided =
        guided_density(w->learned, latest_zone(p), &p->at.position, normal, next.direction);
    real density = at_least(next.density - p->bsdf.diffuse_chance * cosine, 0.0f) +
                   p->bsdf.diffuse_chance * guided;
    truth is_rough = (next.density > 0.0f) & (density > 0.0f);
    next.weight = vec_scale(next.weight, is_rough ? next.density / density : (real)(1.0f));
    p->lesson.guided = guided;
    p->lesson.bin = next.is_diffuse ? bin : (whole)(NONE);
    real scale = zone_number(w->learned, latest_zone(p), ZONE_WORTH) *
                 zone_number(w->learned, p->zones >> 16, ZONE_CARE);
    *worth *= next.density > 0.0f ? scale : (real)(MIRROR_WORTH);
    return next;
}

/* Gives the paths that roulette spares, each with the chance `survival`. One number serves a whole
 * path, so the share of a pixel's paths that reach each depth hardly varies. */
INLINE truth survives(truth lanes, sample_2d point, real survival, paths *p) {
    /* The spare bits keep even the least chances exact. */
    real fresh = fraction(point.y) + 0x1p-24f * fraction(spare_bits(point));
    real luck = at_most(p->depth < ROULETTE_DEPTH ? fresh : p->luck, 1.0f - ROUNDING);
    p->luck = lanes ? luck / survival : p->luck;
    return luck < survival;
}

/* Sends paths on from the surfaces that they came `distance` to, and gives those that go. */
INLINE truth scatter(const path_scene *w, const sampler *random, truth lanes, real distance,
                     paths *p) {
    view v = w->view;
    sample_2d choices = {(whole)(0), (whole)(0)};
    if (some(lanes & (chooses_lobe(&p->bsdf) | (p->depth < ROULETTE_DEPTH))))
        choices = draw_2d(random, p->step, FOR_LOBE_AND_ROULETTE);
    real worth;
    bounce next =
        sample_bounce(w, draw_2d(random, p->step, FOR_DIRECTION), fraction(choices.x), p, &worth);
    real survival =
        p->depth >= ROULETTE_DEPTH ? at_most(worth / ROULETTE_WEIGHT, 1.0f) : (real)(1.0f);
    truth is_spared = survives(lanes, choices, survival, p);
    p->lesson.weight = or_zero(lanes, luminance(p->weight));
    vec weight = vec_mul(p->weight, next.weight);
    real size = vec_largest(weight);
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
    truth goes_on = all_if(HAS_SKY(v)) | (p->depth < v->max_depth);
    if (HAS(GLASS)) {
        p->history = lanes ? history_after(v, p, &next) : p->history;
        p->zones = is_straight ? p->earlier_zones : p->zones;
        p->travelled += or_zero(is_straight, distance);
        p->depth -= index_if(is_straight, 1);
        goes_on |= is_straight | has(p->history, SEES_BACKDROP);
        goes_on &= (p->depth <= v->max_depth) & (p->step < MOST_LAYERS + v->max_depth);
    }
    return lanes & (size > 0.0f) & is_spared & goes_on;
}
