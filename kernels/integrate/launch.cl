/* How a launch's work is shared among work-items, and what they hand back. */
#include "shade/camera.cl"
#include "traverse/group.cl"

/* An item is LANES pixels or rays. A GPU has a work-item for each. A CPU's few threads take the
 * next one as they become free, which balances them better than its driver does. */
INLINE uint take_item(__global counter_record *counters, bool is_first) {
#if GROUPED
    return atomic_inc(&counters->next_item);
#else
    return is_first ? get_global_id(0) : NONE;
#endif
}

#define FOR_EACH_ITEM(item, count, counters)                                                       \
    for (uint item = take_item(counters, true); item < (count); item = take_item(counters, false))

#define VIEW_PARAMETERS                                                                            \
    __global counter_record *counters, const __global view_record *restrict v,                     \
        const __global uint *restrict sky, launch_record launch

INLINE uint patch_count(launch_record launch) {
    return launch.tile_count * (TILE_PIXELS / LANES);
}

#define FOR_EACH_PATCH(item) FOR_EACH_ITEM (item, patch_count(launch), counters)

/* The pixels of one item. */
typedef struct patch {
    uint2 corner;
    uint first; /* which of its tile's pixels is in lane 0 */
    uint lanes; /* those inside the band */
} patch;

/* Where a tile's pixel `i` lies. Each eight are four by two, to keep a row's close together. */
#define TILE_X(i) (((i)&3) | ((i) >> 1 & 4))
#define TILE_Y(i) (((i) >> 2 & 1) | ((i) >> 3 & 2))

INLINE uint2 patch_pixel(patch p, uint lane) {
    return p.corner + (uint2)(TILE_X(p.first + lane), TILE_Y(p.first + lane));
}

INLINE whole patch_x(patch p, uint row) {
    return p.corner.x + TILE_X(LANE_NUMBERS + (p.first + 8 * row));
}

INLINE whole patch_y(patch p, uint row) {
    return p.corner.y + TILE_Y(LANE_NUMBERS + (p.first + 8 * row));
}

INLINE patch patch_for(view v, launch_record launch, uint item) {
    uint tile = launch.first_tile + item / (TILE_PIXELS / LANES);
    uint across = (v->width + TILE_WIDTH - 1) / TILE_WIDTH;
    patch p = {(uint2)(tile % across * TILE_WIDTH, launch.first_row + tile / across * TILE_HEIGHT),
               item % (TILE_PIXELS / LANES) * LANES, ALL_LANES};
    uint end_row = launch.first_row + launch.row_count;
    if (p.corner.x + TILE_WIDTH > v->width || p.corner.y + TILE_HEIGHT > end_row)
        FOR_EACH_LANE (lane, ALL_LANES) {
            uint2 pixel = patch_pixel(p, lane);
            if (pixel.x >= v->width || pixel.y >= end_row)
                p.lanes &= ~(1U << lane);
        }
    return p;
}

/* A pixel's place in the launch's buffers. */
#define BAND_INDEX(x, y) (((y)-launch.first_row) * v->width + (x))

INLINE void load_sum(const __global float *sums, size_t index, launch_record launch, tuple *sum,
                     uint i) {
    float4 so_far = launch.first_sample ? vload4(index, sums) : (float4)(0.0f);
    LANE(float, sum->xyz.x, i) = so_far.x, LANE(float, sum->xyz.y, i) = so_far.y;
    LANE(float, sum->xyz.z, i) = so_far.z, LANE(float, sum->w, i) = so_far.w;
}

INLINE void store_sum(__global float *sums, size_t index, const tuple *sum, uint i) {
    vstore4((float4)(vec_lane(&sum->xyz, i), LANE(const float, sum->w, i)), index, sums);
}

/* A sample that overflowed or is NaN must not spoil its pixel. The limit is such that the most
 * samples allowed still have a finite sum. */
INLINE real finite_sample(truth lanes, real value) {
    return or_zero(lanes & (value > -1e32f), at_most(value, 1e32f));
}

INLINE void add_sample(truth lanes, tuple value, tuple *sum) {
    sum->xyz = vec_add(sum->xyz,
                       vec_of(finite_sample(lanes, value.xyz.x), finite_sample(lanes, value.xyz.y),
                              finite_sample(lanes, value.xyz.z)));
    sum->w += finite_sample(lanes, value.w);
}

SHARED void add_guides(__global float *guides, truth lanes, whole pixels, whole samples, vec albedo,
                       vec normal) {
    albedo = vec_at_most(albedo, 1.0f);
    FOR_EACH_TRUE (i, lanes) {
        __global float *own = guides + 6 * (size_t)LANE(uint, pixels, i);
        bool is_first = LANE(uint, samples, i) == 0;
        vstore3(vec_lane(&albedo, i) + (is_first ? (float3)(0.0f) : vload3(0, own)), 0, own);
        vstore3(vec_lane(&normal, i) + (is_first ? (float3)(0.0f) : vload3(1, own)), 1, own);
    }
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
