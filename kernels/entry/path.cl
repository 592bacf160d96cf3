/* `path` as one kernel, with a path in each lane. A lane starts its pixel's next sample as soon as
 * a path ends, and then takes another pixel, so that none waits for the longest path. */
#define FOR_PATH true
#include "integrate/pilot.cl"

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

/* The pixels that a work-item has taken and not yet begun. */
typedef struct pixel_supply {
    patch patch;
    uint item;
} pixel_supply;

/* False when the launch has no pixel left. */
INLINE bool fill_supply(view views, launch_record launch, __global counter_record *counters,
                        pixel_supply *supply) {
    while (!supply->patch.lanes && supply->item < patch_count(launch)) {
        supply->patch = patch_for(views, launch, supply->item);
        supply->item = take_item(counters, false);
    }
    return supply->patch.lanes;
}

/* Finds the hits of `lanes`. Those of `waiting` have theirs already. */
SHARED void find_hits(const path_scene *w, lane_set lanes, lane_set waiting, path_state *all) {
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
    /* Never as a packet: which paths are side by side depends on timing, and must not matter. */
    trace_apart(&w->scene, g, lanes & ~waiting, 0, false);
}

/* Rows cost as much to shade however few of their lanes have hit. So where many rays escape, the
 * hits wait for those lanes' next paths. */
INLINE lane_set worth_waiting(const group *g, lane_set lanes) {
    lane_set hitting = lanes_that_hit(g, lanes);
    return GROUPED && 2 * count_lanes(lanes & ~hitting) > count_lanes(hitting) ? hitting : 0;
}

/* Takes each path one surface further, and gives those that go on. */
SHARED lane_set advance(const path_scene *w, lane_set lanes, const guide_target *guides,
                        shadow_target *pilot, path_state *all) {
    lane_set past = past_scene(all, lanes);
    if (past)
        see_past_scene(w, past, true, all);
    lane_set going = shade_hits(w, lanes, guides, pilot, all);
    all->tally.secondary += count_lanes(going);
    return going;
}

__kernel void render_path(SCENE_PARAMETERS, VIEW_PARAMETERS, __global float *restrict sums,
                          __global float *restrict guide_sums,
                          const __global float2 *restrict albedo, learned restrict tables,
                          __global uint *restrict trails, __global visit_record *restrict visits) {
    pixel_supply supply = {.item = take_item(counters, true)};
    if (supply.item >= patch_count(launch))
        return;
    path_scene world = {SCENE_OF_VIEW(views), views, sky, albedo, tables};
    shadow_target pilot = {trails, visits};
    path_state all = {.tally = {0, 0}};
    all.shadows.albedo = albedo;
    guide_target guides = {guide_sums};
    tuple totals[ROWS] = {{.w = 0.0f}};
    for (lane_set busy = 0, going = 0, waiting = 0, fresh = 0;;) {
        FOR_EACH_LANE (lane, ALL_LANES & ~busy) {
            /* The lanes share a view, so the next one waits until they are all idle. */
            if (!fill_supply(views, launch, counters, &supply) ||
                (busy && supply.patch.view != world.view))
                break;
            enter_world(&world.scene, world.view = supply.patch.view);
            uint2 pixel = patch_pixel(supply.patch, lowest_bit(supply.patch.lanes));
            supply.patch.lanes &= supply.patch.lanes - 1;
            uint index = LANE(uint, guides.places[lane / ROW_WIDTH], lane % ROW_WIDTH) =
                PIXEL_INDEX(supply.patch, pixel.x, pixel.y);
            paths *p = &all.rows[lane / ROW_WIDTH];
            LANE(uint, p->x, lane % ROW_WIDTH) = pixel.x,
                                    LANE(uint, p->y, lane % ROW_WIDTH) = pixel.y;
            LANE(uint, p->sample, lane % ROW_WIDTH) = launch.first_sample;
            load_sum(sums, index, launch, &totals[lane / ROW_WIDTH], lane % ROW_WIDTH);
            busy |= lane_if(true, lane);
        }
        if (!busy)
            break;
        lane_set starting = busy & ~going;
        FOR_EACH_ROW (row, starting) {
            start_paths(world.view, row_truth(starting, row), &all.random[row], &all.rows[row]);
            guides.samples[row] = all.rows[row].sample;
        }
        find_hits(&world, busy, waiting, &all);
        fresh = (fresh & waiting) | starting;
        waiting = worth_waiting(&all.rays, busy);
        guides.lanes = fresh & ~waiting;
        if (trails)
            clear_lessons(&all);
        going = advance(&world, busy & ~waiting, &guides, trails ? &pilot : 0, &all);
        if (trails)
            going = record_visits(&pilot, launch, busy & ~waiting, going, &guides, &all);
        going |= waiting;
        lane_set ended = busy & ~going;
        FOR_EACH_ROW (row, ended) {
            paths *p = &all.rows[row];
            truth lanes = row_truth(ended, row);
            add_sample(lanes, p->color, p->sample, &totals[row]);
            p->sample += index_if(lanes, 1);
            lanes &= p->sample == launch.first_sample + launch.sample_count;
            FOR_EACH_TRUE (i, lanes)
                store_sum(sums, LANE(uint, guides.places[row], i), &totals[row], i);
            busy &= ~row_bits(lanes, row);
        }
    }
    if (!trails)
        report_tally(counters, all.tally);
}
