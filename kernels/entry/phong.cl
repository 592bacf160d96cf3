#define FOR_PATH false
#define FILTERS_MAPS ((FEATURES & FEATURE_MAPS) != 0)
#include "integrate/phong_loop.cl"

__kernel void render_phong(SCENE_PARAMETERS, VIEW_PARAMETERS, __global float *restrict sums,
                           __global float *restrict guides) {
    /* The stack is apart from the state, which a GPU can then keep in registers. */
    branches stack;
    for (uint i = 0; i < sizeof stack.order * HAS_BRANCHES; i++)
        stack.order[i] = i;
    phong_state all;
    all.tally.secondary = all.tally.shadow = 0;
    FOR_EACH_PATCH (item) {
        patch p = patch_for(views, launch, item);
        scene s = SCENE_OF_VIEW(p.view);
        tuple totals[ROWS] = {{.w = 0.0f}};
        for (uint y = 0; y < (GROUPED ? TILE_HEIGHT : 0); y++)
            fetch_ahead(sums + 4 * (size_t)PIXEL_INDEX(p, p.corner.x, p.corner.y + y),
                        sizeof(float4[TILE_WIDTH]));
        FOR_EACH_LANE (lane, launch.first_sample ? p.lanes : 0) {
            uint2 pixel = patch_pixel(p, lane);
            load_sum(sums, PIXEL_INDEX(p, pixel.x, pixel.y), launch, &totals[lane / ROW_WIDTH],
                     lane % ROW_WIDTH);
        }
        for (uint i = 0; p.lanes && i < launch.sample_count; i++) {
            phong_sample(&s, sky, p, launch.first_sample + i, guides, &stack, &all);
            FOR_EACH_ROW (row, p.lanes)
                add_sample(all_if(true), all.rows[row].color, launch.first_sample + i,
                           &totals[row]);
        }
        FOR_EACH_ROW (row, p.lanes) {
            whole pixels = patch_indices(p, row);
            FOR_EACH_TRUE (i, row_truth(p.lanes, row))
                store_sum(sums, LANE(uint, pixels, i), &totals[row], i);
        }
    }
    report_tally(counters, all.tally);
}
