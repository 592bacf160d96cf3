/* The stages of the phong and ao integrators. */
#include "integrate/branches.cl"
#include "integrate/escape.cl"
#include "shade/frost.cl"

/* One row's sample in progress. */
typedef struct phong_row {
    tuple color;
    vec weight;
    whole history;
    tuple behind; /* what is seen through the floor */
    /* The points being lit, with their terms times the weight. */
    surface at;
    phong terms;
    vec to_viewer, at_stake;
    real width; /* for their shadows, where lace is filtered */
} phong_row;

typedef struct phong_state {
    phong_row rows[ROWS];
    sampler random[ROWS];
    floor_row floors[ROWS];
    shadows shadows; /* its rays are also those of the branch, until its points are lit */
    tally tally;
    uint sample;
} phong_state;

INLINE truth is_glass(const surface *at) {
    return has(at->material.flags, HAS(GLASS) ? MATERIAL_GLASS : 0);
}

/* Where glass sends only its mirror ray, that goes with the refracted ones, so that the lanes of a
 * patch go through as few branches as they can. */
INLINE void add_mirror_and_glass(const scene *s, patch p, uint sample, const phong_row *state,
                                 truth lanes, uint row, bool is_deep, vec reflection,
                                 vec transmission, branch *mirrored, branch *refracted) {
    const surface *at = &state->at;
    vec normal = bent_normal(at, state->to_viewer), back = mirror(state->to_viewer, normal);
    whole history = state->history & ~SEES_BACKDROP;
    if (some(lanes & is_glass(at))) {
        real eta = eta_at(s, at), own = vec_largest(reflection), other = vec_largest(transmission);
        truth is_thin = has(at->material.flags, MATERIAL_THIN), glass = lanes & is_glass(at);
        truth is_trapped =
            (refracted_cosine2(vec_dot(state->to_viewer, normal), eta) < 0.0f) & !is_thin;
        truth is_one = is_trapped | (all_if(is_deep) & (at_most(own, other) < LEAST_DEEP_FORK));
        truth turns_back = is_trapped | (is_one & (own > other));
        vec direction =
            vec_pick(is_thin, vec_negate(state->to_viewer), refract(state->to_viewer, normal, eta));
        whole beyond = history_beyond(state->history, at);
        if (HAS(FROST) && some(glass & (state->terms.roughness > 0.0f))) {
            real spread = frost_spread(state->terms.roughness, is_thin, eta);
            direction = frosted(at, direction, patch_x(p, row), patch_y(p, row), sample, spread);
            beyond = with_spread(beyond, spread);
        }
        add_to_branch(
            refracted, row, glass & !(all_if(is_deep) & (own + other < LEAST_DEEP_WEIGHT)),
            vec_pick(turns_back, origin_before(at), origin_beyond(at)),
            vec_pick(turns_back, back, direction),
            vec_add(transmission, vec_or_zero(is_one, reflection)), turns_back ? history : beyond);
        lanes &= !(glass & is_one);
    }
    add_to_branch(mirrored, row, lanes, origin_before(at), back, reflection, history);
}

INLINE void add_color(phong_row *state, truth lanes, vec color) {
    state->color.xyz = vec_add(state->color.xyz, vec_or_zero(lanes, color));
}

/* Adds what needs no light, and fills the offshoots. Gives the lanes that are to be lit. */
INLINE lane_set meet_surface(const scene *s, patch p, const group *g, lane_set lanes, uint row,
                             uint sample, uint depth, phong_row *state, branch *const *offshoots) {
    view v = p.view;
    surface *at = &state->at;
    real distance = IN_ROW(const real, g->t, row);
    real footprint =
        FILTERS_MAPS ? sample_width(v, sample, row_vec(g->origin, row), distance) : (real)(0.0f);
    if (HAS(FROST))
        footprint += spread_in(state->history) * distance;
    surface_at(s, g, lanes, row, false, &footprint, at);
    vec direction = row_vec(g->direction, row);
    vec weight = reach_surface(s, state->history, ior_at(s, at), distance, state->weight, at);
    state->history = lift_veils(v, all_if(depth == 0), state->history, at);
    if ((HAS(BLENDING) | HAS(VEILS)) && some(at->alpha < 1.0f)) {
        add_to_branch(offshoots[BLENDED], row, at->live, origin_beyond(at), direction,
                      vec_scale(weight, 1.0f - at->alpha), state->history);
        weight = vec_scale(weight, at->alpha);
    }
    truth is_unlit = has(at->material.flags, MATERIAL_UNLIT), is_lit = at->live & !is_unlit;
    if (some(has(at->material.flags, MATERIAL_UNLIT | MATERIAL_GLOWS)))
        add_color(state, at->live,
                  vec_mul(weight, vec_pick(is_unlit, at->color,
                                           emission_of(s, &at->material, at->is_back))));
    const phong *terms = &state->terms;
    phong_at(s, at, &state->terms);
    state->to_viewer = vec_negate(direction);
    if (FILTERS_LACE)
        state->width = shadow_width(footprint, at->geometric, direction);
    weigh_terms(weight, &state->terms);
    truth sends = is_lit & (vec_largest(vec_add(terms->reflection, terms->transmission)) > 0.0f);
    if (HAS(MIRRORS) && depth + 1 < v->max_depth && some(sends))
        add_mirror_and_glass(s, p, sample, state, sends, row, depth + 1 >= DEEP_SURFACE,
                             vec_mul(weight, terms->reflection),
                             vec_mul(weight, terms->transmission), offshoots[MIRRORED],
                             offshoots[REFRACTED]);
    return row_bits(is_lit, row);
}

INLINE void add_escaped(phong_row *state, truth lanes, tuple seen) {
    seen = seen_through(state->weight, 0, seen);
    add_color(state, lanes, seen.xyz);
    state->color.w -= or_zero(lanes, seen.w);
}

/* Adds what the rays of `lanes` see past the scene, but for those that it gives: they meet the
 * floor, and wait for its shadow. */
INLINE lane_set escape(view v, const __global uint *sky, lane_set lanes, uint depth,
                       phong_state *all) {
    const group *g = &all->shadows.rays;
    lane_set on_backdrop = 0;
    FOR_EACH_ROW (row, lanes)
        on_backdrop |= row_bits(sees_backdrop(all->rows[row].history, all_if(depth == 0)), row);
    lane_set on_floor = meet_floor(v, g, lanes & on_backdrop, all->floors);
    FOR_EACH_ROW (row, lanes) {
        phong_row *state = &all->rows[row];
        floor_row *own = &all->floors[row];
        if (FILTERS_LACE && some(row_truth(on_floor, row))) {
            vec origin = row_vec(g->origin, row), direction = row_vec(g->direction, row);
            real distance = vec_dot(vec_sub(own->position, origin), direction);
            own->width = shadow_width(sample_width(v, all->sample, origin, distance),
                                      vec_load(v->up), direction);
        }
        state->behind = behind_scene(v, sky, row_truth(lanes, row), row_vec(g->direction, row),
                                     row_truth(on_backdrop, row));
        add_escaped(state, row_truth(lanes & ~on_floor, row), state->behind);
    }
    return on_floor;
}

/* Sets a light's share at stake and its shadow rays. Gives the lanes that need one. */
INLINE truth prepare_light(view v, const __global light_record *light, truth lanes,
                           phong_row *state, shadows *asked, uint row) {
    const surface *at = &state->at;
    arrival a = light_arrival(light, at->position);
    if (light->ambient != 0.0f)
        add_color(state, lanes,
                  vec_mul(vec_scale(a.strength, light->ambient), state->terms.ambient));
    real cosine = vec_dot(at->normal, a.direction);
    truth is_behind = all_if(HAS(TRANSLUCENCY)) & (cosine < 0.0f);
    bool casts_shadows = v->flags & VIEW_SHADOWS;
    if (casts_shadows)
        lanes &= (cosine > 0.0f) | is_behind;
    vec response = add_highlights(&state->terms, at, lanes, state->to_viewer, a.direction,
                                  vec_scale(state->terms.diffuse, at_least(cosine, 0.0f)));
    if (some(is_behind))
        response = vec_pick(is_behind,
                            vec_add_scaled(vec_or_zero(all_if(!casts_shadows), response),
                                           state->terms.translucent, -cosine),
                            response);
    lanes &= !(is_glass(at) & (vec_largest(response) < LEAST_WEIGHT));
    state->at_stake = vec_mul(a.strength, response);
    if (!casts_shadows) {
        add_color(state, lanes, state->at_stake);
        return all_if(false);
    }
    ask_shadows(at->position,
                vec_pick(is_behind, origin_beyond(at), origin_toward(at, a.direction)),
                state->history, a, asked, row);
    if (FILTERS_LACE)
        asked->width[row] = state->width;
    return lanes & (vec_largest(state->at_stake) > 0.0f);
}

INLINE truth prepare_occlusion(view v, const sampler *random, uint step, truth lanes,
                               const phong_row *state, shadows *asked, uint row) {
    arrival a = {
        cosine_direction(state->at.normal, fractions(draw_2d(random, step, FOR_DIRECTION))),
        .distance = v->ao_distance};
    vec origin = origin_toward(&state->at, a.direction);
    ask_shadows(origin, origin, state->history, a, asked, row);
    return lanes & (vec_largest(state->terms.ambient) > 0.0f);
}

/* Round 0 is ambient occlusion, which scales the ambient term for the lights that follow. Gives the
 * lanes that need a shadow ray. */
INLINE lane_set ask_light(view v, uint step, lane_set lit, uint round, phong_state *all) {
    lane_set asking = 0;
    FOR_EACH_ROW (row, lit) {
        phong_row *state = &all->rows[row];
        truth lanes = row_truth(lit, row);
        if (round == 0)
            lanes = prepare_occlusion(v, &all->random[row], step, lanes, state, &all->shadows, row);
        else
            lanes = prepare_light(v, light_of(v, round - 1), lanes, state, &all->shadows, row);
        asking |= row_bits(lanes, row);
    }
    return asking;
}

INLINE void take_light_answers(lane_set asking, uint round, phong_state *all) {
    FOR_EACH_ROW (row, asking) {
        phong_row *state = &all->rows[row];
        if (round == 0)
            state->terms.ambient = vec_mul(state->terms.ambient, all->shadows.share[row]);
        else
            add_color(state, row_truth(asking, row),
                      vec_mul(state->at_stake, all->shadows.share[row]));
    }
}

/* Once every round is done. */
INLINE void finish_points(patch p, lane_set lit, lane_set on_floor, phong_state *all) {
    view v = p.view;
    FOR_EACH_ROW (row, on_floor)
        add_escaped(
            &all->rows[row], row_truth(on_floor, row),
            under_shadow(all->rows[row].behind, floor_shadow(v, all->floors, on_floor, row,
                                                             patch_x(p, row), patch_y(p, row))));
    FOR_EACH_ROW (row, lit)
        add_color(&all->rows[row], row_truth(lit, row),
                  vec_mul(all->rows[row].terms.ambient, vec_load(v->ambient)));
}

INLINE void start_sample(patch p, uint sample, phong_state *all) {
    view v = p.view;
    all->sample = sample;
    duo offset = v->flags & VIEW_CENTERED ? duo_of(0.5f, 0.5f) : pattern_point(sample);
    FOR_EACH_ROW (row, p.lanes) {
        whole x = patch_x(p, row), y = patch_y(p, row);
        if (v->flags & (VIEW_OCCLUSION | VIEW_LENS))
            all->random[row] = sampler_for(x, y, sample, v->seed);
        if (v->flags & VIEW_OCCLUSION)
            offset = fractions(draw_2d(&all->random[row], 0, FOR_PIXEL));
        rays r = camera_rays(v, x, y, offset, &all->random[row]);
        set_row_rays(&all->shadows.rays, row, r.origin, r.direction, INFINITY);
        all->rows[row].color = tuple_of(vec_all(0.0f), 1.0f);
        all->rows[row].weight = vec_all(1.0f);
        all->rows[row].history = FRESH_HISTORY;
    }
    all->shadows.rays.from_camera = skipping_backs(ALL_LANES);
}
