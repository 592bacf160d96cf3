/* Runs a path in each lane. A lane starts its pixel's next sample as soon as a path ends, and then
 * takes another pixel, so that none waits for the longest path. */
#define FOR_PATH true
#include "integrate/path.cl"

/* The pixels that a work-item has taken and not yet begun. */
typedef struct pixel_supply {
    patch patch;
    uint item;
} pixel_supply;

/* False when the launch has none left. */
INLINE bool take_pixel(view v, launch_record launch, __global counter_record *counters,
                       pixel_supply *supply, uint2 *pixel) {
    while (!supply->patch.lanes) {
        if (supply->item >= patch_count(launch))
            return false;
        supply->patch = patch_for(v, launch, supply->item);
        supply->item = take_item(counters, false);
    }
    *pixel = patch_pixel(supply->patch, lowest_bit(supply->patch.lanes));
    supply->patch.lanes &= supply->patch.lanes - 1;
    return true;
}

typedef struct path_state {
    paths rows[ROWS];
    sampler random[ROWS];
    group rays;
    shadows shadows;
    tally tally;
} path_state;

INLINE void escape(const path_scene *w, uint lanes, path_state *all) {
    uint direct = lanes & all->rays.from_camera;
    tuple seen[ROWS];
    if (direct)
        see_past_scene(&w->scene, w->view, w->sky, &all->rays, direct, all->random, seen,
                       &all->tally);
    FOR_EACH_ROW (row, direct) {
        paths *p = &all->rows[row];
        add_light(w->view, row_truth(direct, row), seen[row].xyz, p);
        p->color.w = row_truth(direct, row) ? seen[row].w : p->color.w;
    }
    FOR_EACH_ROW (row, lanes & ~direct)
        add_sky(w, row_truth(lanes & ~direct, row), &all->rows[row]);
}

INLINE void add_lights(const path_scene *w, uint lanes, path_state *all) {
    for (int round = first_light_round(w->view); round < light_rounds_end(w->view); round++) {
        uint asking = 0;
        FOR_EACH_ROW (row, lanes)
            asking |= row_bits(prepare_light(w, &all->random[row], row_truth(lanes, row), round,
                                             &all->rows[row], &all->shadows, row),
                               row);
        answer_shadows(&w->scene, w->view, asking, false, &all->shadows, &all->tally);
        FOR_EACH_ROW (row, asking)
            add_light(w->view, row_truth(asking, row),
                      vec_mul(all->rows[row].at_stake, all->shadows.share[row]), &all->rows[row]);
    }
}

/* Takes each path one surface further, and gives those that go on. */
INLINE uint advance(const path_scene *w, launch_record launch, uint lanes, uint fresh,
                    __global float *guides, path_state *all) {
    view v = w->view;
    group *g = &all->rays;
    g->from_camera = 0;
    FOR_EACH_ROW (row, lanes) {
        const paths *p = &all->rows[row];
        set_row_rays(g, row, p->rays.origin, p->rays.direction, INFINITY);
        g->from_camera |= row_bits(p->from_camera, row);
    }
    /* Never as a packet: which paths are side by side depends on timing, and must not matter. */
    trace_apart(&w->scene, g, lanes, 0, false);
    uint hitting = lanes_that_hit(g, lanes), going = 0, scattering = 0, lit = 0;
    escape(w, lanes & ~hitting, all);
    FOR_EACH_ROW (row, hitting) {
        paths *p = &all->rows[row];
        surface_at(&w->scene, g, hitting, row, true, &p->at);
        truth passing, stays = arrive(w, g, row, &all->random[row], p, &passing);
        going |= row_bits(passing, row);
        scattering |= row_bits(stays, row);
        lit |= row_bits(stays & ((p->bsdf.diffuse_chance > 0.0f) | p->bsdf.is_rough), row);
    }
    FOR_EACH_ROW (row, guides ? fresh : 0) {
        const paths *p = &all->rows[row];
        guide_denoiser(v, w->sky, g, fresh, row, &p->at, BAND_INDEX(p->x, p->y), p->sample, guides);
    }
    if (lit)
        add_lights(w, lit, all);
    FOR_EACH_ROW (row, scattering)
        going |= row_bits(
            scatter(v, &all->random[row], row_truth(scattering, row), &all->rows[row]), row);
    all->tally.secondary += popcount(going);
    return going;
}

__kernel void render_path(SCENE_PARAMETERS, VIEW_PARAMETERS, __global float *restrict sums,
                          __global float *restrict guides, const __global float2 *restrict albedo) {
    pixel_supply supply = {.item = take_item(counters, true)};
    if (supply.item >= patch_count(launch))
        return;
    path_scene world = {SCENE_FROM_PARAMETERS(v->root), v, sky, albedo};
    path_state all = {.tally = {0, 0}};
    tuple totals[ROWS] = {{.w = 0.0f}};
    for (uint busy = 0, going = 0;;) {
        FOR_EACH_LANE (lane, ALL_LANES & ~busy) {
            uint2 pixel;
            if (!take_pixel(v, launch, counters, &supply, &pixel))
                break;
            paths *p = &all.rows[lane / 8];
            LANE(uint, p->x, lane % 8) = pixel.x, LANE(uint, p->y, lane % 8) = pixel.y;
            LANE(uint, p->sample, lane % 8) = launch.first_sample;
            load_sum(sums, BAND_INDEX(pixel.x, pixel.y), launch, &totals[lane / 8], lane % 8);
            busy |= 1U << lane;
        }
        if (!busy)
            break;
        uint fresh = busy & ~going;
        FOR_EACH_ROW (row, fresh)
            start_paths(v, row_truth(fresh, row), &all.random[row], &all.rows[row]);
        going = advance(&world, launch, busy, fresh, guides, &all);
        uint ended = busy & ~going;
        FOR_EACH_ROW (row, ended) {
            paths *p = &all.rows[row];
            truth lanes = row_truth(ended, row);
            add_sample(lanes, p->color, &totals[row]);
            p->sample += index_if(lanes, 1);
            lanes &= p->sample == launch.first_sample + launch.sample_count;
            whole pixels = BAND_INDEX(p->x, p->y);
            FOR_EACH_TRUE (i, lanes)
                store_sum(sums, LANE(uint, pixels, i), &totals[row], i);
            busy &= ~row_bits(lanes, row);
        }
    }
    report_tally(counters, all.tally);
}
