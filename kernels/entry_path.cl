#define FOR_PATH true
#include "path.cl"

__kernel void render_path(SCENE_PARAMETERS, VIEW_PARAMETERS, __global float *restrict sums,
                          __global float *restrict guides,
                          const __global float2 *restrict albedo) {
    path_scene world = {SCENE_FROM_PARAMETERS(v->root), v, sky, albedo};
    tally rays = {0, 0};
    FOR_EACH_PATCH(item) {
        patch pixels = patch_for(v, launch, item);
        FOR_EACH_LANE(lane, pixels.lanes) {
            uint2 pixel = patch_pixel(pixels, lane);
            size_t index = band_index(v, launch, pixel);
            float4 sum = load_sum(sums, index, launch.first_sample);
            /* One loop for all samples, so that a GPU's lanes do not wait for the longest path. */
            path p;
            bool is_going = false;
            for (uint sample = launch.first_sample;
                 sample < launch.first_sample + launch.sample_count;) {
                if (!is_going)
                    start_path(v, pixel, sample, &p);
                rays.secondary += is_going;
                hit h = miss_within(INFINITY);
                trace_nearest(&world.scene, &p.ray, &h);
                is_going =
                    advance_path(&world, &h, guides ? guides + 6 * index : 0, sample, &p, &rays);
                if (!is_going) {
                    sum += finite_sample(p.color);
                    sample++;
                }
            }
            vstore4(sum, index, sums);
        }
    }
    report_tally(counters, rays);
}
