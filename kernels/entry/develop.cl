#include "develop.h"

/* Develops `count` pixels from `first` on. Either output may be NULL, and `means` may be `sums`. */
__kernel void develop(const __global float4 *sums, uint first, uint count, float samples,
                      const __global tone_record *tone, __global float4 *means,
                      __global uchar4 *bytes) {
    uint i = (uint)get_global_id(0);
    if (i >= count)
        return;
    float4 sum = sums[(size_t)first + i];
    float color[4] = {mean_of(sum.x, samples), mean_of(sum.y, samples), mean_of(sum.z, samples),
                      mean_of(sum.w, samples)};
    if (means)
        means[i] = (float4)(color[0], color[1], color[2], color[3]);
    if (bytes) {
        uchar levels[4];
        tone_map_pixel(tone, color, 4, levels);
        bytes[i] = (uchar4)(levels[0], levels[1], levels[2], levels[3]);
    }
}
