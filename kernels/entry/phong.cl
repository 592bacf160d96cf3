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
    /* Empty patches come in runs. The first is rendered, and leaves its colour for the rest. */
    bool has_hit = false;
    view painted = 0;
    FOR_EACH_PATCH (item) {
        patch p = patch_for(views, launch, item);
        scene s = SCENE_OF_VIEW(p.view);
        tuple totals[ROWS] = {{.w = 0.0f}};
        for (uint y = 0; y < (GROUPED ? TILE_HEIGHT : 0); y++)
            fetch_to_write(sums + 4 * (size_t)PIXEL_INDEX(p, p.corner.x, p.corner.y + y),
                           sizeof(float4[TILE_WIDTH]));
        if (launch.first_sample)
            load_sums(sums, p, launch, totals);
        bool is_empty = !has_hit && !guides && is_patch_empty(&s, p, &all.shadows.rays);
        for (uint i = 0; p.lanes && i < launch.sample_count; i++) {
            if (!is_empty || painted != p.view) {
                has_hit = phong_sample(&s, sky, p, launch.first_sample + i, guides, &stack, &all);
                painted = is_empty && p.lanes == ALL_LANES ? p.view : 0;
            }
            FOR_EACH_ROW (row, p.lanes)
                add_sample(all_if(true), all.rows[row].color, launch.first_sample + i,
                           &totals[row]);
        }
        store_sums(sums, p, totals);
    }
    report_tally(counters, all.tally);
}
