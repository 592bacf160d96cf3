/* `path` as one kernel. A volley's paths leave the camera together, which lets them share a walk
 * and mostly shade alike. On a CPU those that go on then join a pool, whose lanes are kept full. */
#define FOR_PATH true
#include "integrate/pilot.cl"
#include "integrate/volley.cl"

INLINE void cast_shadows(const path_scene *w, lane_set asking, uint round, shadow_target *to,
                         path_state *all) {
    start_shadows(asking, &all->shadows, &all->tally);
    finish_shadows(&w->scene, w->view, asking, 0, &all->shadows);
    FOR_EACH_ROW (row, asking)
        add_light(w->view, row_truth(asking, row),
                  vec_mul(all->rows[row].at_stake, all->shadows.share[row]), &all->rows[row]);
    if (to)
        note_shadows(asking, round, all);
}

INLINE void put_color_away(shadow_target *to, path_state *all) {
}

/* Finds the hits of `lanes`. Those of `waiting` have theirs already. */
SHARED void find_hits(const path_scene *w, lane_set lanes, lane_set waiting, bool is_volley,
                      path_state *all) {
    group *g = &all->rays;
    g->from_camera = 0;
    FOR_EACH_ROW (row, lanes) {
        const paths *p = &all->rows[row];
        truth waits = row_truth(waiting, row);
        whole part = index_if(waits, IN_ROW(whole, g->part, row)) | index_if(!waits, NONE);
        set_row_rays(g, row, p->rays.origin, p->rays.direction,
                     waits ? IN_ROW(real, g->t, row) : (real)(INFINITY));
        IN_ROW(whole, g->part, row) = part;
        g->from_camera |= skipping_backs(row_bits(p->from_camera, row));
    }
    /* The pool is never a packet: which paths are in it depends on timing, and must not matter. */
    if (GROUPED && is_volley)
        trace_group(&w->scene, g, lanes, false);
    else if (lanes != waiting)
        trace_apart(&w->scene, g, lanes & ~waiting, 0, false);
}

/* Rows cost as much to shade however few of their lanes have hit. So where many rays escape, the
 * hits wait for those lanes' next paths. */
INLINE lane_set worth_waiting(const group *g, lane_set lanes) {
    lane_set hitting = lanes_that_hit(g, lanes);
    return 2 * count_lanes(lanes & ~hitting) > count_lanes(hitting) ? hitting : 0;
}

/* Takes each path one surface further, and gives those that go on. */
SHARED lane_set advance(const path_scene *w, launch_record launch, lane_set lanes,
                        const guide_target *guides, shadow_target *pilot, path_state *all) {
    if (pilot)
        clear_lessons(all);
    lane_set past = past_scene(all, lanes);
    if (past)
        see_past_scene(w, past, true, all);
    lane_set going = shade_hits(w, lanes, guides, pilot, all);
    all->tally.secondary += count_lanes(going);
    return pilot ? record_visits(pilot, w->view, launch, lanes, going, guides->lanes != 0, all)
                 : going;
}

/* Starts the paths of the latest, and gives their lanes. */
INLINE lane_set start_volley(volleys *ring, guide_target *guides, path_state *all) {
    const volley *own = latest_volley(ring);
    FOR_EACH_ROW (row, own->patch.lanes) {
        paths *p = &all->rows[row];
        p->x = patch_x(own->patch, row), p->y = patch_y(own->patch, row);
        p->sample = guides->samples[row] = own->sample;
        p->slot = volley_slots(ring, row);
        guides->places[row] = patch_indices(own->patch, row);
        start_paths(own->patch.view, &all->random[row], p);
    }
    return own->patch.lanes;
}

/* Moves as many of `leading` as there is room for. */
INLINE void join_pool(const path_state *first, lane_set *leading, path_state *pool,
                      lane_set *pooled) {
    for (; *leading && *pooled != ALL_LANES; *leading &= *leading - 1, *pooled |= *pooled + 1) {
        uint from = lowest_bit(*leading), to = lowest_bit(*pooled + 1);
        copy_lane(&first->rows[from / ROW_WIDTH], from % ROW_WIDTH, &pool->rows[to / ROW_WIDTH],
                  to % ROW_WIDTH, __builtin_offsetof(paths, at));
        copy_lane(&first->random[from / ROW_WIDTH], from % ROW_WIDTH, &pool->random[to / ROW_WIDTH],
                  to % ROW_WIDTH, sizeof(sampler));
    }
}

/* For one lane. A GPU would carry the last step's surface round the loop, and spill. */
INLINE void forget_step(path_state *all) {
    path_state blank = {.shadows.albedo = all->shadows.albedo};
    all->rows->at = blank.rows->at, all->rows->bsdf = blank.rows->bsdf;
    all->rows->at_stake = blank.rows->at_stake, all->rows->lesson = blank.rows->lesson;
    all->rays = blank.rays, all->shadows = blank.shadows;
}

__kernel void render_path(SCENE_PARAMETERS, VIEW_PARAMETERS, __global float *restrict sums,
                          __global float *restrict guide_sums,
                          const __global float2 *restrict albedo, learned restrict tables,
                          __global uint *restrict trails, __global visit_record *restrict visits) {
    uint item = take_item(counters, true);
    if (item >= patch_count(launch))
        return;
    path_scene world = {SCENE_OF_VIEW(views), views, sky, albedo, tables, trails != 0};
    shadow_target records = {trails, visits}, *pilot = trails ? &records : 0;
    volleys ring = {.item = item};
    path_state first = {.tally = {0, 0}}, pool = {.tally = {0, 0}};
    first.shadows.albedo = pool.shadows.albedo = albedo;
    guide_target guides = {guide_sums}, no_guides = {0};
    for (lane_set leading = 0, pooled = 0, waiting = 0;; sum_volleys(launch, sums, &ring)) {
        /* Guides are summed as they are found, so a volley stays together until it has them all. */
        bool leads = !GROUPED || still_unguided(&guides, leading, &first);
        if (!leads)
            join_pool(&first, &leading, &pool, &pooled);
        /* The lanes share a view, so the next one waits until the pool is empty. */
        bool fresh = !leading && pooled != ALL_LANES &&
                     begin_volley(views, launch, counters, pooled ? world.view : 0, &ring);
        if (fresh) {
            enter_world(&world.scene, world.view = latest_volley(&ring)->patch.view);
            leading = start_volley(&ring, &guides, &first);
        }
        if (!(leading | pooled))
            break;
        if (fresh || leads) {
            if (!GROUPED)
                forget_step(&first);
            guides.lanes = fresh ? leading : 0;
            first.shadows.may_run_alike = fresh;
            find_hits(&world, leading, 0, fresh, &first);
            leading = advance(&world, launch, leading, &guides, pilot, &first);
            /* Those that go on will replace their colours. */
            latest_volley(&ring)->unfinished = count_lanes(leading);
            for (uint row = 0; row < ROWS; row++)
                latest_volley(&ring)->colors[row] = first.rows[row].color;
        } else {
            find_hits(&world, pooled, waiting, false, &pool);
            waiting = worth_waiting(&pool.rays, pooled);
            lane_set ended = pooled & ~waiting;
            ended &= ~advance(&world, launch, ended, &no_guides, pilot, &pool);
            FOR_EACH_ROW (row, ended)
                finish_in_slots(row_truth(ended, row), &pool.rows[row].slot, &pool.rows[row].color,
                                &ring);
            pooled ^= ended;
        }
    }
    tally rays = {first.tally.secondary + pool.tally.secondary,
                  first.tally.shadow + pool.tally.shadow};
    if (!pilot)
        report_tally(counters, rays);
}
