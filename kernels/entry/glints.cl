/* Finds glints. Lines through a box meet each side of every surface in it equally often for its
 * area, whatever the surface is made of. At the glossy ones, lights are sampled as a path would. */
#define FOR_PATH true
#include "integrate/path_light.cl"

/* Far more than a line through hair has. */
#define MOST_CROSSINGS 65536

/* The first word counts the glints, those that had no room too. Their order depends on timing. */
typedef struct glint_target {
    __global uint *count;
    __global glint_record *records;
    search_record search;
} glint_target;

/* Each enters by a point of the box's surface, with a direction by the cosine. */
INLINE void start_lines(const path_scene *w, const sampler *random, group *g, uint row) {
    vec size = vec_load(glints_of(w->learned)->size);
    vec areas = vec_of(size.y * size.z, size.z * size.x, size.x * size.y);
    duo side = fractions(draw_2d(random, 0, FOR_FLOOR)),
        u = fractions(draw_2d(random, 0, FOR_PIXEL));
    real ticket = side.x * (areas.x + areas.y + areas.z), level = or_zero(side.y < 0.5f, 1.0f);
    truth is_x = ticket < areas.x, is_y = !is_x & (ticket < areas.x + areas.y);
    vec axis = vec_of(or_zero(is_x, 1.0f), or_zero(is_y, 1.0f), or_zero(!(is_x | is_y), 1.0f));
    vec entry = vec_mul(size, vec_of(is_x ? level : u.x,
                                     is_x   ? u.x
                                     : is_y ? level
                                            : u.y,
                                     (is_x | is_y) ? u.y : level));
    vec direction = cosine_direction(vec_scale(axis, 1.0f - 2.0f * level),
                                     fractions(draw_2d(random, 0, FOR_LENS)));
#define TO_SIDE(k) (direction.k > 0.0f ? size.k - entry.k : entry.k) / fabs(direction.k)
    real reach = at_most(TO_SIDE(x), at_most(TO_SIDE(y), at_most(TO_SIDE(z), INFINITY)));
#undef TO_SIDE
    set_row_rays(g, row, vec_add(vec_load(glints_of(w->learned)->low), entry), direction, reach);
}

INLINE void store_glints(const glint_target *to, truth lanes, const glint *g, vec position,
                         vec area, whole line, uint order) {
    FOR_EACH_TRUE (i, lanes) {
#define IN_LANE(field) LANE(const float, field, i)
#define VEC_IN_LANE(v) {IN_LANE(v.x), IN_LANE(v.y), IN_LANE(v.z)}
        glint_record own = {VEC_IN_LANE(position),     IN_LANE(g->alpha),
                            VEC_IN_LANE(g->geometric), IN_LANE(g->density),
                            VEC_IN_LANE(g->normal),    IN_LANE(g->grazing),
                            VEC_IN_LANE(g->toward),    LANE(const uint, line, i),
                            VEC_IN_LANE(g->head_on),   order,
                            VEC_IN_LANE(g->light),     0.0f,
                            VEC_IN_LANE(area)};
        real glare = glare_of(g);
        own.glare = IN_LANE(glare);
#undef VEC_IN_LANE
#undef IN_LANE
        uint place = atomic_inc(to->count);
        if (place < to->search.capacity)
            to->records[place] = own;
    }
}

typedef struct line_state {
    paths rows[ROWS];
    sampler random[ROWS];
    whole lines[ROWS];
    shadows shadows;
} line_state;

/* Faint glints are thinned out at random, before they take a shadow ray. */
SHARED void light_glints(const path_scene *w, lane_set lanes, uint step, uint round,
                         const glint_target *to, line_state *all) {
    glint found[ROWS];
    real areas[ROWS];
    lane_set asking = 0;
    FOR_EACH_ROW (row, lanes) {
        paths *p = &all->rows[row];
        light_sample light;
        truth own = row_truth(lanes, row);
        own &= sample_light(w, &all->random[row], own, round, p, &light);
        found[row] = glint_of(p, &light);
        real chance = at_most(glare_of(&found[row]) / to->search.faint_glare, 1.0f);
        own &= fraction(draw_2d(&all->random[row], step, FOR_DIRECTION).x) + 0x1p-25f < chance;
        areas[row] = p->at.alpha / chance;
        ask_for_light(round, light.arrival, p, &all->shadows, row);
        asking |= row_bits(own, row);
    }
    tally rays;
    start_shadows(asking, &all->shadows, &rays);
    finish_shadows(&w->scene, w->view, asking, 0, &all->shadows);
    FOR_EACH_ROW (row, asking) {
        vec area = vec_scale(all->shadows.share[row], areas[row]);
        store_glints(to, row_truth(asking, row) & (vec_largest(area) > 0.0f), &found[row],
                     origin_before(&all->rows[row].at), area, all->lines[row],
                     MOST_LIGHT_ROUNDS * step + round);
    }
}

/* Takes lines past the surfaces that they hit. Gives those that may glint there. */
SHARED lane_set cross_surfaces(const path_scene *w, lane_set lanes, uint step, real reach[ROWS],
                               group *g, line_state *all) {
    lane_set glossy = 0;
    FOR_EACH_ROW (row, lanes) {
        paths *p = &all->rows[row];
        vec direction = row_vec(g->direction, row);
        surface_at(&w->scene, g, lanes, row, true, 0, &p->at);
        reach_surface(&w->scene, 0, ior_at(&w->scene, &p->at), 0.0f, vec_all(0.0f), &p->at);
        bsdf_at(&w->scene, w->albedo, &p->at, vec_negate(direction), &p->bsdf);
        p->step = step, p->depth = p->history = 0;
        p->zones = zone_at(w->learned, p->at.position, p->at.normal);
        glossy |= row_bits(p->at.live & may_glint(&p->at, &p->bsdf), row);
        reach[row] -= IN_ROW(real, g->t, row);
        set_row_rays(g, row, origin_beyond(&p->at), direction, at_least(reach[row], 0.0f));
    }
    return glossy & lanes;
}

__kernel void find_glints(SCENE_PARAMETERS, __global counter_record *counters,
                          const __global view_record *restrict views,
                          const __global uint *restrict sky, search_record search,
                          const __global float2 *restrict albedo, learned restrict tables,
                          __global uint *restrict count, __global glint_record *restrict records) {
    path_scene world = {SCENE_OF_VIEW(views), views, sky, albedo, tables};
    glint_target to = {count, records, search};
    FOR_EACH_ITEM (item, search.lines / LANES, counters) {
        line_state all;
        all.shadows.albedo = albedo, all.shadows.may_run_alike = false;
        group g;
        g.from_camera = 0;
        real reach[ROWS];
        for (uint row = 0; row < ROWS; row++) {
            all.lines[row] = search.first_line + LANES * item + ROW_WIDTH * row + LANE_NUMBERS;
            all.random[row] = sampler_for(0, 0, all.lines[row], search.seed);
            start_lines(&world, &all.random[row], &g, row);
            reach[row] = IN_ROW(real, g.t, row);
        }
        lane_set lanes = ALL_LANES;
        for (uint step = 0; lanes && step < MOST_CROSSINGS; step++) {
            trace_apart(&world.scene, &g, lanes, 0, false);
            lanes = lanes_that_hit(&g, lanes);
            lane_set glossy = cross_surfaces(&world, lanes, step, reach, &g, &all);
            for (uint round = 0; glossy && round < LIGHT_ROUNDS_END(views); round++)
                light_glints(&world, glossy, step, round, &to, &all);
        }
    }
}
