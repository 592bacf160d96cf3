#define FOR_PATH false
#include "phong.cl"

__kernel void render_phong(SCENE_PARAMETERS, VIEW_PARAMETERS, __global float *restrict sums,
                           __global float *restrict guides) {
    scene s = SCENE_FROM_PARAMETERS(v->root);
    phong_state all = {0};
    FOR_EACH_PATCH(item) {
        patch p = patch_for(v, launch, item);
        float4 sum[LANES];
        FOR_EACH_LANE(lane, p.lanes)
            sum[lane] =
                load_sum(sums, band_index(v, launch, patch_pixel(p, lane)), launch.first_sample);
        for (uint i = 0; i < launch.sample_count; i++) {
            phong_sample(&s, v, sky, launch, p, launch.first_sample + i, guides, &all);
            FOR_EACH_LANE(lane, p.lanes)
                sum[lane] += finite_sample(all.lanes[lane].color);
        }
        FOR_EACH_LANE(lane, p.lanes)
            vstore4(sum[lane], band_index(v, launch, patch_pixel(p, lane)), sums);
    }
    report_tally(counters, all.tally);
}
