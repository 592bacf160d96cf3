/* The phong and ao integrators. A group's lanes go through the tree of mirror and glass rays
 * together, one branch at a time, so that the rays of each step run alike. */
#include "integrate/escape.cl"

#define LEAST_WEIGHT 0x1p-12f

/* Going on with the lightest branch at least halves the weight, unless a material gives out more
 * light than it takes in, so few branches ever wait. */
#define MOST_WAITING 20

/* Bounds the work for a sample between materials that give out more light than they take in. */
#define MOST_STEPS (1U << 16)

/* Rays that are yet to be followed, and their weights in their pixels. */
typedef struct branch {
    rays rays[ROWS];
    vec weight[ROWS];
    real heaviest;
    uint lanes;
    uint depth; /* surfaces before them: 0 while they are camera rays */
} branch;

/* What a surface sends on. */
enum {
    MIRRORED,
    REFRACTED,
    BLENDED,
    OFFSHOOTS
};

/* A stack of branches. They stay in place, and only their order changes. */
typedef struct branches {
    branch pool[MOST_WAITING + OFFSHOOTS];
    uchar order[MOST_WAITING + OFFSHOOTS];
} branches;

/* One row's sample in progress. */
typedef struct phong_row {
    tuple color;
    vec weight;
    /* The points being lit, with their terms times the weight. */
    surface at;
    vec view, ambient, diffuse, specular, at_stake;
    real shininess;
} phong_row;

typedef struct phong_state {
    phong_row rows[ROWS];
    sampler random[ROWS];
    group rays;
    shadows shadows;
    tally tally;
} phong_state;

INLINE void add_to_branch(branch *b, uint row, truth lanes, vec origin, vec direction, vec weight) {
    real size = or_zero(lanes, vec_largest(weight));
    b->rays[row].origin = origin, b->rays[row].direction = direction;
    b->weight[row] = weight;
    b->heaviest = at_least(size, b->heaviest);
    b->lanes |= row_bits(size >= LEAST_WEIGHT, row);
}

INLINE void add_mirror_and_glass(const scene *s, const phong_row *state, truth lanes, uint row,
                                 vec reflection, vec transmission, branch *mirrored,
                                 branch *refracted) {
    const surface *at = &state->at;
    vec normal = bent_normal(at, state->view);
    if (some(lanes & (vec_largest(transmission) > 0.0f))) {
        real eta = eta_at(s, at);
        truth is_thin = has(at->material.flags, MATERIAL_THIN);
        truth is_trapped = (refracted_cosine2(vec_dot(state->view, normal), eta) < 0.0f) & !is_thin;
        vec direction =
            vec_pick(is_thin, vec_negate(state->view), refract(state->view, normal, eta));
        add_to_branch(refracted, row, lanes & !is_trapped, origin_beyond(at), direction,
                      transmission);
        reflection = vec_add(reflection, vec_or_zero(is_trapped, transmission));
    }
    add_to_branch(mirrored, row, lanes, origin_before(at), mirror(state->view, normal), reflection);
}

INLINE void add_color(phong_row *state, truth lanes, vec color) {
    state->color.xyz = vec_add(state->color.xyz, vec_or_zero(lanes, color));
}

/* Adds what needs no light, and fills the offshoots. Gives the lanes that are to be lit. */
INLINE uint meet_surface(const scene *s, const group *g, uint lanes, uint row, bool goes_deeper,
                         phong_row *state, branch *const *offshoots) {
    surface *at = &state->at;
    surface_at(s, g, lanes, row, false, at);
    vec direction = row_vec(g->direction, row);
    vec weight = absorb(s, at, IN_ROW(const real, g->t, row), state->weight);
    if (HAS(BLENDING) && some(at->alpha < 1.0f)) {
        add_to_branch(offshoots[BLENDED], row, at->live, origin_beyond(at), direction,
                      vec_scale(weight, 1.0f - at->alpha));
        weight = vec_scale(weight, at->alpha);
    }
    truth is_unlit = has(at->material.flags, MATERIAL_UNLIT), is_lit = at->live & !is_unlit;
    if (some(has(at->material.flags, MATERIAL_UNLIT | MATERIAL_GLOWS)))
        add_color(state, at->live,
                  vec_mul(weight, vec_pick(is_unlit, at->color,
                                           emission_of(s, &at->material, at->is_back))));
    phong terms;
    phong_at(s, at, &terms);
    state->view = vec_negate(direction);
    state->ambient = vec_mul(weight, terms.ambient);
    state->diffuse = vec_mul(weight, terms.diffuse);
    state->specular = vec_mul(weight, terms.specular);
    state->shininess = terms.shininess;
    truth sends = is_lit & (vec_largest(vec_add(terms.reflection, terms.transmission)) > 0.0f);
    if (goes_deeper && some(sends))
        add_mirror_and_glass(s, state, sends, row, vec_mul(weight, terms.reflection),
                             vec_mul(weight, terms.transmission), offshoots[MIRRORED],
                             offshoots[REFRACTED]);
    return row_bits(is_lit, row);
}

INLINE void escape(const scene *s, view v, const __global uint *sky, uint lanes, phong_state *all) {
    tuple seen[ROWS];
    if (all->rays.from_camera)
        see_past_scene(s, v, sky, &all->rays, lanes, all->random, seen, &all->tally);
    FOR_EACH_ROW (row, lanes) {
        phong_row *state = &all->rows[row];
        if (!all->rays.from_camera)
            seen[row] =
                tuple_of(background(v, sky, row_vec(all->rays.direction, row), false), 1.0f);
        add_color(state, row_truth(lanes, row), vec_mul(state->weight, seen[row].xyz));
        state->color.w +=
            or_zero(row_truth(lanes, row), vec_largest(state->weight) * (seen[row].w - 1.0f));
    }
}

INLINE real highlight(const phong_row *state, vec toward_light) {
    vec halfway = vec_unit(vec_add(toward_light, state->view));
    real closeness = saturate(vec_dot(state->at.normal, halfway));
    return state->shininess == 0.0f ? (real)(1.0f) : raise(closeness, state->shininess);
}

/* Sets a light's share at stake and its shadow rays. Gives the lanes that need one. */
INLINE truth prepare_light(view v, const __global light_record *light, truth lanes,
                           phong_row *state, shadows *asked, uint row) {
    const surface *at = &state->at;
    arrival a = light_arrival(light, at->position);
    if (light->ambient != 0.0f)
        add_color(state, lanes, vec_mul(vec_scale(a.strength, light->ambient), state->ambient));
    real cosine = vec_dot(at->normal, a.direction);
    bool casts_shadows = v->flags & VIEW_SHADOWS;
    if (casts_shadows)
        lanes &= cosine > 0.0f;
    vec response = vec_scale(state->diffuse, at_least(cosine, 0.0f));
    if (some(lanes & (vec_largest(state->specular) > 0.0f)))
        response = vec_add_scaled(response, state->specular, highlight(state, a.direction));
    state->at_stake = vec_mul(a.strength, response);
    if (!casts_shadows) {
        add_color(state, lanes, state->at_stake);
        return all_if(false);
    }
    ask_shadows(at->position, origin_toward(at, a.direction), a, asked, row);
    return lanes & (vec_largest(state->at_stake) > 0.0f);
}

INLINE truth prepare_occlusion(view v, const sampler *random, uint step, truth lanes,
                               const phong_row *state, shadows *asked, uint row) {
    arrival a = {
        cosine_direction(state->at.normal, fractions(draw_2d(random, step, FOR_DIRECTION))),
        .distance = v->ao_distance};
    vec origin = origin_toward(&state->at, a.direction);
    ask_shadows(origin, origin, a, asked, row);
    return lanes & (vec_largest(state->ambient) > 0.0f);
}

/* Round -1 is ambient occlusion, which scales the ambient term for the lights that follow. */
INLINE void light_points(const scene *s, view v, uint step, uint lit, phong_state *all) {
    for (int round = v->flags & VIEW_OCCLUSION ? -1 : 0; round < (int)v->light_count; round++) {
        uint asking = 0;
        FOR_EACH_ROW (row, lit) {
            phong_row *state = &all->rows[row];
            truth lanes = row_truth(lit, row);
            if (round < 0)
                lanes =
                    prepare_occlusion(v, &all->random[row], step, lanes, state, &all->shadows, row);
            else
                lanes = prepare_light(v, light_of(v, round), lanes, state, &all->shadows, row);
            asking |= row_bits(lanes, row);
        }
        if (!asking)
            continue;
        answer_shadows(s, v, asking, round >= 0, &all->shadows, &all->tally);
        FOR_EACH_ROW (row, asking) {
            phong_row *state = &all->rows[row];
            if (round < 0)
                state->ambient = vec_mul(state->ambient, all->shadows.share[row]);
            else
                add_color(state, row_truth(asking, row),
                          vec_mul(state->at_stake, all->shadows.share[row]));
        }
    }
    FOR_EACH_ROW (row, lit)
        add_color(&all->rows[row], row_truth(lit, row),
                  vec_mul(all->rows[row].ambient, vec_load(v->ambient)));
}

INLINE void start_sample(view v, patch p, uint sample, phong_state *all) {
    duo offset = v->flags & VIEW_CENTERED ? duo_of(0.5f, 0.5f) : pattern_point(sample);
    FOR_EACH_ROW (row, p.lanes) {
        whole x = patch_x(p, row), y = patch_y(p, row);
        if (v->flags & (VIEW_OCCLUSION | VIEW_LENS))
            all->random[row] = sampler_for(x, y, sample, v->seed);
        if (v->flags & VIEW_OCCLUSION)
            offset = fractions(draw_2d(&all->random[row], 0, FOR_PIXEL));
        rays r = camera_rays(v, x, y, offset, &all->random[row]);
        set_row_rays(&all->rays, row, r.origin, r.direction, INFINITY);
        all->rows[row].color = tuple_of(vec_all(0.0f), 1.0f);
        all->rows[row].weight = vec_all(1.0f);
    }
}

INLINE float heaviest_of(const branch *b) {
    float size = 0.0f;
    FOR_EACH_TRUE (i, all_if(true))
        size = greater(size, LANE(const float, b->heaviest, i));
    return size;
}

/* Stacks the offshoots that have rays, which lie just above `waiting`, with the lightest on top. */
INLINE uint keep_offshoots(branches *stack, uint waiting) {
    uint bottom = waiting;
    for (uint i = bottom; i < bottom + OFFSHOOTS && waiting < MOST_WAITING; i++) {
        uchar kept = stack->order[i];
        if (!stack->pool[kept].lanes)
            continue;
        stack->order[i] = stack->order[waiting];
        uint place = waiting++;
        for (; place > bottom &&
               heaviest_of(&stack->pool[stack->order[place - 1]]) < heaviest_of(&stack->pool[kept]);
             place--)
            stack->order[place] = stack->order[place - 1];
        stack->order[place] = kept;
    }
    return waiting;
}

/* Leaves one sample's colour in each lane of the patch. */
INLINE void phong_sample(const scene *s, view v, const __global uint *sky, launch_record launch,
                         patch p, uint sample, __global float *guides, branches *stack,
                         phong_state *all) {
    start_sample(v, p, sample, all);
    for (uint step = 0, lanes = p.lanes, depth = 0, waiting = 0; step < MOST_STEPS; step++) {
        all->rays.from_camera = depth == 0 ? ALL_LANES : 0;
        trace_group(s, &all->rays, lanes, false);
        uint hitting = lanes_that_hit(&all->rays, lanes), lit = 0;
        branch *offshoots[OFFSHOOTS];
#pragma unroll
        for (uint i = 0; i < OFFSHOOTS; i++) {
            offshoots[i] = &stack->pool[stack->order[waiting + i]];
            offshoots[i]->lanes = 0, offshoots[i]->heaviest = 0.0f;
            offshoots[i]->depth = depth + (i != BLENDED);
        }
        FOR_EACH_ROW (row, hitting)
            lit |= meet_surface(s, &all->rays, hitting, row, depth + 1 < v->max_depth,
                                &all->rows[row], offshoots);
        if (lanes & ~hitting)
            escape(s, v, sky, lanes & ~hitting, all);
        FOR_EACH_ROW (row, guides && step == 0 ? lanes : 0)
            guide_denoiser(v, sky, &all->rays, lanes, row, &all->rows[row].at,
                           BAND_INDEX(patch_x(p, row), patch_y(p, row)), sample, guides);
        if (lit)
            light_points(s, v, step, lit, all);
        waiting = keep_offshoots(stack, waiting);
        if (!waiting)
            return;
        const branch *next = &stack->pool[stack->order[--waiting]];
        lanes = next->lanes, depth = next->depth;
        all->tally.secondary += popcount(lanes);
        FOR_EACH_ROW (row, lanes) {
            set_row_rays(&all->rays, row, next->rays[row].origin, next->rays[row].direction,
                         INFINITY);
            all->rows[row].weight = next->weight[row];
        }
    }
}
