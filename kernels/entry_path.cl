/* Runs a path in each lane. A lane starts its pixel's next sample as soon as a path ends, and then
 * takes another pixel, so that none waits for the longest path. */
#define FOR_PATH true
#include "path.cl"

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

INLINE void gather_lights(const path_scene *w, path *paths, uint lanes, group *shadows,
                          tally *rays) {
    for (int round = first_light_round(w->view); round < light_rounds_end(w->view); round++) {
        shadow_query queries[LANES];
        uint asking = 0;
        FOR_EACH_LANE(lane, lanes)
            asking |= (uint)prepare_light(w, &paths[lane], round, &queries[lane], shadows, lane)
                      << lane;
        if (!asking)
            continue;
        rays->shadow += popcount(asking);
        trace_apart(&w->scene, shadows, asking, 0, true);
        FOR_EACH_LANE(lane, asking)
            gather(w->view, &paths[lane],
                   queries[lane].at_stake * shadow_answer(&w->scene, &queries[lane], shadows, lane));
    }
}

/* Takes each path one surface further, and returns those that go on. */
INLINE uint advance(const path_scene *w, launch_record launch, path *paths, uint lanes,
                    __global float *guides, group *g, tally *rays) {
    g->from_camera = 0;
    FOR_EACH_LANE(lane, lanes) {
        set_lane_ray(g, lane, paths[lane].ray.origin, paths[lane].ray.direction, INFINITY);
        g->from_camera |= (uint)paths[lane].ray.from_camera << lane;
    }
    trace_apart(&w->scene, g, lanes, 0, false);
    uint going = 0, scattering = 0, lit = 0;
    FOR_EACH_LANE(lane, lanes) {
        path *p = &paths[lane];
        hit h = lane_hit(g, lane);
        outcome next =
            arrive(w, &h, guides ? guides + 6 * band_index(w->view, launch, p->pixel) : 0, p, rays);
        going |= (uint)(next == PATH_PASSES) << lane;
        scattering |= (uint)(next == PATH_SCATTERS) << lane;
    }
    FOR_EACH_LANE(lane, scattering) {
        paths[lane].bits = draw_bits(paths[lane].random, paths[lane].step);
        lit |= (uint)takes_light(&paths[lane]) << lane;
    }
    g->from_camera = 0;
    gather_lights(w, paths, lit, g, rays);
    FOR_EACH_LANE(lane, scattering)
        going |= (uint)scatter(w->view, &paths[lane]) << lane;
    rays->secondary += popcount(going);
    return going;
}

__kernel void render_path(SCENE_PARAMETERS, VIEW_PARAMETERS, __global float *restrict sums,
                          __global float *restrict guides,
                          const __global float2 *restrict albedo) {
    pixel_supply supply = {.item = take_item(counters, true)};
    path_scene world = {SCENE_FROM_PARAMETERS(v->root), v, sky, albedo};
    path paths[LANES];
    float4 totals[LANES];
    group g = {0};
    tally rays = {0, 0};
    for (uint busy = 0, going = 0;;) {
        FOR_EACH_LANE(lane, ALL_LANES & ~busy) {
            path *p = &paths[lane];
            if (!take_pixel(v, launch, counters, &supply, &p->pixel))
                break;
            p->sample = launch.first_sample;
            totals[lane] = load_sum(sums, band_index(v, launch, p->pixel), p->sample);
            busy |= 1U << lane;
        }
        if (!busy)
            break;
        FOR_EACH_LANE(lane, busy & ~going)
            start_path(v, &paths[lane]);
        going = advance(&world, launch, paths, busy, guides, &g, &rays);
        FOR_EACH_LANE(lane, busy & ~going) {
            path *p = &paths[lane];
            totals[lane] += finite_sample(p->color);
            if (++p->sample == launch.first_sample + launch.sample_count) {
                vstore4(totals[lane], band_index(v, launch, p->pixel), sums);
                busy &= ~(1U << lane);
            }
        }
    }
    report_tally(counters, rays);
}
