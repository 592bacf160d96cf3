/* How a launch's work is shared among work-items, and what they hand back. */
#include "camera.cl"
#include "group.cl"

/* An item is LANES pixels or rays. A GPU has a work-item for each. A CPU's few threads take the
 * next one as they become free, which balances them better than its driver does. */
INLINE uint take_item(__global counter_record *counters, bool is_first) {
#if GROUPED
    return atomic_inc(&counters->next_item);
#else
    return is_first ? get_global_id(0) : NONE;
#endif
}

#define FOR_EACH_ITEM(item, count, counters) \
    for (uint item = take_item(counters, true); item < (count); item = take_item(counters, false))

#define VIEW_PARAMETERS                                                                            \
    __global counter_record *counters, const __global view_record *restrict v,                     \
        const __global float *restrict sky, launch_record launch

INLINE uint patch_count(launch_record launch) {
    return launch.tile_count * (TILE_PIXELS / LANES);
}

#define FOR_EACH_PATCH(item) FOR_EACH_ITEM(item, patch_count(launch), counters)

/* The pixels of one item. */
typedef struct patch {
    uint2 corner;
    uint first; /* which of its tile's pixels is in lane 0 */
    uint lanes; /* those inside the band */
} patch;

/* Each eight lanes are four pixels by two, to keep them close together. */
INLINE uint2 patch_pixel(patch p, uint lane) {
    uint i = p.first + lane;
    return p.corner + (uint2)((i & 3) | (i >> 1 & 4), (i >> 2 & 1) | (i >> 3 & 2));
}

INLINE patch patch_for(view v, launch_record launch, uint item) {
    uint tile = launch.first_tile + item / (TILE_PIXELS / LANES);
    uint across = (v->width + TILE_WIDTH - 1) / TILE_WIDTH;
    patch p = {(uint2)(tile % across * TILE_WIDTH, launch.first_row + tile / across * TILE_HEIGHT),
               item % (TILE_PIXELS / LANES) * LANES, ALL_LANES};
    uint end_row = launch.first_row + launch.row_count;
    if (p.corner.x + TILE_WIDTH > v->width || p.corner.y + TILE_HEIGHT > end_row)
        FOR_EACH_LANE(lane, ALL_LANES) {
            uint2 pixel = patch_pixel(p, lane);
            if (pixel.x >= v->width || pixel.y >= end_row)
                p.lanes &= ~(1U << lane);
        }
    return p;
}

/* A pixel's place in the launch's buffers. */
INLINE size_t band_index(view v, launch_record launch, uint2 pixel) {
    return (size_t)(pixel.y - launch.first_row) * v->width + pixel.x;
}

INLINE float4 load_sum(const __global float *sums, size_t index, uint samples_so_far) {
    return samples_so_far ? vload4(index, sums) : (float4)(0.0f);
}

/* A sample that overflowed or is NaN must not spoil its pixel. */
INLINE float4 finite_sample(float4 value) {
    const float limit = 1e32f; /* so that the most samples allowed still have a finite sum */
    return value < limit ? value : value >= limit ? (float4)(limit) : (float4)(0.0f);
}

INLINE void add_guides(__global float *guides, size_t index, uint sample, float3 albedo,
                       float3 normal) {
    albedo = LESSER(albedo, (float3)(1.0f));
    if (sample) {
        albedo += vload3(2 * index, guides);
        normal += vload3(2 * index + 1, guides);
    }
    vstore3(albedo, 2 * index, guides);
    vstore3(normal, 2 * index + 1, guides);
}

typedef struct tally {
    uint secondary, shadow;
} tally;

INLINE void report_tally(__global counter_record *counters, tally rays) {
    __global counter_record *stripe = counters + get_group_id(0) % COUNTER_STRIPES;
    if (rays.secondary)
        atomic_add(&stripe->secondary, rays.secondary);
    if (rays.shadow)
        atomic_add(&stripe->shadow, rays.shadow);
}
