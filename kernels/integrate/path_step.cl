/* Takes a group's paths from their hits to their next rays. One kernel that does whole paths and
 * the kernels of a wave share this, and differ in when they trace. */
#include "integrate/path.cl"

typedef struct path_state {
    paths rows[ROWS];
    sampler random[ROWS];
    group rays;
    shadows shadows;
    tally tally;
} path_state;

/* Where the guides of paths that have just begun are added: see add_guides. */
typedef struct guide_target {
    __global float *sums; /* or NULL */
    lane_set lanes;
    whole places[ROWS], samples[ROWS];
} guide_target;

/* The including kernel defines these. The light at stake in the lanes of `asking` is to be added,
 * now or later, as far as their shadow rays let it through. */
typedef struct shadow_target shadow_target;
INLINE void cast_shadows(const path_scene *w, lane_set asking, uint round, shadow_target *to,
                         path_state *all);
/* The paths' colours so far may be stored, to free their registers. */
INLINE void put_color_away(shadow_target *to, path_state *all);

SHARED void shade_floor(const path_scene *w, lane_set lanes, floor_row *floors, path_state *all) {
    for (uint round = 0; round < floor_rounds(w->view); round++) {
        lane_set asking =
            ask_floor(w->view, w->sky, all->random, lanes, round, floors, &all->shadows);
        start_shadows(asking, &all->shadows, &all->tally);
        finish_shadows(&w->scene, w->view, asking, 0, &all->shadows);
        take_floor_answers(asking, &all->shadows, floors);
    }
}

/* Those of `lanes` that hit nothing, and see the backdrop. */
INLINE lane_set past_scene(const path_state *all, lane_set lanes) {
    lane_set found = 0;
    lanes &= ~lanes_that_hit(&all->rays, lanes);
    FOR_EACH_ROW (row, lanes)
        found |= row_bits(sees_backdrop(all->rows[row].history, all->rows[row].from_camera), row);
    return found & lanes;
}

INLINE void see_past_scene(const path_scene *w, lane_set lanes, bool may_meet_floor,
                           path_state *all) {
    view v = w->view;
    floor_row floors[ROWS];
    lane_set on_floor = may_meet_floor ? meet_floor(v, &all->rays, lanes, floors) : 0;
    if (on_floor)
        shade_floor(w, on_floor, floors, all);
    FOR_EACH_ROW (row, lanes) {
        paths *p = &all->rows[row];
        truth own = row_truth(lanes, row);
        tuple seen = under_shadow(behind_scene(v, w->sky, own, p->rays.direction, own),
                                  floor_shadow(v, floors, on_floor, row, p->x, p->y));
        tuple added = seen_through(p->weight, p->history, seen);
        p->color.xyz =
            vec_add(p->color.xyz, vec_or_zero(own, limited(added.xyz, light_limit(v, p))));
        p->color.w = own ? (HAS(GLASS) ? 1.0f - added.w : seen.w) : p->color.w;
    }
}

INLINE void add_lights(const path_scene *w, lane_set lanes, shadow_target *to, path_state *all) {
    uint first = has_glints(w) ? 0 : FIRST_LIGHT_ROUND(w->view, w->learned);
    for (uint round = first; round < LIGHT_ROUNDS_END(w->view); round++) {
        lane_set asking = 0;
        FOR_EACH_ROW (row, lanes)
            asking |= row_bits(prepare_light(w, &all->random[row], row_truth(lanes, row), round,
                                             &all->rows[row], &all->shadows, row),
                               row);
        cast_shadows(w, asking, round, to, all);
    }
}

/* Those of `lanes` that owe a guide from an earlier step, having met only unseen veils. */
INLINE lane_set still_unguided(const guide_target *guides, lane_set lanes, const path_state *all) {
    lane_set found = 0;
    FOR_EACH_ROW (row, HAS(VEILS) && guides->sums ? lanes : 0)
        found |= row_bits(has(all->rows[row].history, UNGUIDED), row);
    return found & lanes;
}

/* For all of `lanes` but those past the scene. Gives those that go on. */
INLINE lane_set shade_hits(const path_scene *w, lane_set lanes, const guide_target *guides,
                           shadow_target *to, path_state *all) {
    view v = w->view;
    const group *g = &all->rays;
    lane_set hitting = lanes_that_hit(g, lanes),
             escaping = lanes & ~hitting & ~past_scene(all, lanes);
    lane_set going = 0, scattering = 0, lit = 0;
    lane_set unguided = (guides->sums ? guides->lanes : 0) | still_unguided(guides, lanes, all);
    FOR_EACH_ROW (row, escaping)
        add_sky(w, row_truth(escaping, row), &all->rows[row]);
    /* On a CPU, a row's texels arrive while the other rows find their surfaces. */
    FOR_EACH_ROW (row, GROUPED ? hitting : 0) {
        surface *at = &all->rows[row].at;
        uncolored_surface_at(&w->scene, g, hitting, row, true, 0, at);
        if (some(has_map(&at->material, MAP_COLOR)))
            fetch_color_ahead(&w->scene, &at->material);
    }
    FOR_EACH_ROW (row, hitting) {
        paths *p = &all->rows[row];
        if (!GROUPED)
            uncolored_surface_at(&w->scene, g, hitting, row, true, 0, &p->at);
        color_surface(&w->scene, &p->at);
        truth passing, stays = arrive(w, g, row, &all->random[row], p, &passing);
        going |= row_bits(passing, row);
        scattering |= row_bits(stays, row);
        if (HAS(GLASS))
            stays &= p->depth <= v->max_depth;
        lit |= row_bits(stays & takes_light(&p->bsdf), row);
    }
    FOR_EACH_ROW (row, unguided)
        guide_denoiser(&w->scene, v, w->sky, g, unguided, row, &all->rows[row].at,
                       guides->places[row], guides->samples[row], guides->sums);
    /* So that a GPU need not keep the old rays while it samples lights. */
    if (!scattering)
        return going;
    put_color_away(to, all);
    if (lit)
        add_lights(w, lit, to, all);
    FOR_EACH_ROW (row, scattering)
        going |= row_bits(scatter(w, &all->random[row], row_truth(scattering, row),
                                  IN_ROW(const real, g->t, row), &all->rows[row]),
                          row);
    return going;
}
