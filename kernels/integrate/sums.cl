/* What a launch hands back: the sums of its pixels, and its counts of rays. */
#include "integrate/launch.cl"

INLINE void load_sum(const __global float *sums, size_t index, launch_record launch, tuple *sum,
                     uint i) {
    float4 so_far = launch.first_sample ? vload4(index, sums) : (float4)(0.0f);
    LANE(float, sum->xyz.x, i) = so_far.x, LANE(float, sum->xyz.y, i) = so_far.y;
    LANE(float, sum->xyz.z, i) = so_far.z, LANE(float, sum->w, i) = so_far.w;
}

INLINE void store_sum(__global float *sums, size_t index, const tuple *sum, uint i) {
    vstore4((float4)(vec_lane(&sum->xyz, i), LANE(const float, sum->w, i)), index, sums);
}

INLINE size_t lane_index(patch p, uint lane) {
    uint2 pixel = patch_pixel(p, lane);
    return PIXEL_INDEX(p, pixel.x, pixel.y);
}

/* Each four lanes of a whole patch are side by side in the picture, and move together. */
#define FOR_EACH_FOUR(lane) _Pragma("unroll") for (uint lane = 0; lane < LANES / 4 * 4; lane += 4)
#define FOUR_SUMS sums + 4 * (corner + TILE_Y(lane) * width + TILE_X(lane))
#define FOUR_OF(field) LANE(float4, totals[lane / ROW_WIDTH].field, lane % ROW_WIDTH / 4)

INLINE void load_sums(const __global float *sums, patch p, launch_record launch, tuple *totals) {
    if (GROUPED && p.lanes == ALL_LANES) {
        size_t corner = lane_index(p, 0), width = p.view->width;
        FOR_EACH_FOUR (lane) {
            float16 four = launch.first_sample ? vload16(0, FOUR_SUMS) : 0.0f;
            FOUR_OF(xyz.x) = four.s048c, FOUR_OF(xyz.y) = four.s159d;
            FOUR_OF(xyz.z) = four.s26ae, FOUR_OF(w) = four.s37bf;
        }
        return;
    }
    FOR_EACH_LANE (lane, p.lanes)
        load_sum(sums, lane_index(p, lane), launch, &totals[lane / ROW_WIDTH], lane % ROW_WIDTH);
}

INLINE void store_sums(__global float *sums, patch p, tuple *totals) {
    if (GROUPED && p.lanes == ALL_LANES) {
        size_t corner = lane_index(p, 0), width = p.view->width;
        FOR_EACH_FOUR (lane) {
            float16 four = (float16)(FOUR_OF(xyz.x), FOUR_OF(xyz.y), FOUR_OF(xyz.z), FOUR_OF(w));
            vstore16(four.s048c159d26ae37bf, 0, FOUR_SUMS);
        }
        return;
    }
    FOR_EACH_LANE (lane, p.lanes)
        store_sum(sums, lane_index(p, lane), &totals[lane / ROW_WIDTH], lane % ROW_WIDTH);
}

/* A sample that overflowed or is NaN must not spoil its pixel. The limit is such that the most
 * samples allowed still have a finite sum. */
INLINE real finite_sample(truth lanes, real value) {
    return or_zero(lanes & (value > -1e32f), at_most(value, 1e32f));
}

/* A sum of many like samples would round the same way at each, and drift. So from this sample on,
 * each is first moved by up to half of the sum's last place, in steps of the golden ratio, which
 * makes the rounding right on average. */
#define FIRST_DITHERED 1024

INLINE void add_sample(truth lanes, tuple value, whole sample, tuple *sum) {
    value = tuple_of(vec_of(finite_sample(lanes, value.xyz.x), finite_sample(lanes, value.xyz.y),
                            finite_sample(lanes, value.xyz.z)),
                     finite_sample(lanes, value.w));
    truth is_dithered = lanes & (sample >= FIRST_DITHERED);
    if (some(is_dithered)) {
        real dither = or_zero(is_dithered,
                              (fraction(sample * 0x9E3779B9U) - 0.5f) * (0.999f * 2.0f * ROUNDING));
        vec places =
            vec_of(power_below(sum->xyz.x), power_below(sum->xyz.y), power_below(sum->xyz.z));
        value = tuple_of(vec_add_scaled(value.xyz, places, dither),
                         value.w + power_below(sum->w) * dither);
    }
    *sum = tuple_of(vec_add(sum->xyz, value.xyz), sum->w + value.w);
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

INLINE void count_rays(__global uint count[2], uint more) {
    if (more && atomic_add(&count[0], more) > ~more)
        atomic_inc(&count[1]);
}

INLINE void report_tally(__global counter_record *counters, tally rays) {
    __global counter_record *own = counters + get_group_id(0) % COUNTER_RECORDS;
    count_rays(own->secondary, rays.secondary);
    count_rays(own->shadow, rays.shadow);
}
