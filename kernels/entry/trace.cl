#include "geometry/locate.cl"
#include "traverse/stream.cl"

/* The caller's photic_ray records, and where their answers go. */
typedef struct queries {
    query_record query;
    bool skips_backs;
    const __global float *given;
    __global uint *hits;
    __global float *barycentrics;
    __global uchar *blocked;
    real factor[ROWS]; /* from the caller's distances to the group's: a power of two */
} queries;

/* A CPU works in the caller's arrays, which may lie anywhere. NVIDIA's buffers are aligned. */
#define IS_ALIGNED USES_PTX

INLINE tuple half_of_ray(const queries *all, whole index, int which) {
    const __global float *given = all->given + 4 * which;
    return as_tuple(IS_ALIGNED ? gather_aligned(given, index, sizeof(float[8]))
                               : gather_quad(given, index, sizeof(float[8])));
}

INLINE void store_pair(uint first, uint second, __global uint *to) {
    if (IS_ALIGNED)
        *(__global uint2 *)to = (uint2)(first, second);
    else
        vstore2((uint2)(first, second), 0, to);
}

/* Puts rays in a row, and gives the lanes that can hit something. */
INLINE truth load_row(queries *all, whole index, uint row, group *g, real *t_min) {
    query_record query = all->query;
    tuple first = half_of_ray(all, index, 0), second = half_of_ray(all, index, 1);
    vec center = vec_of(query.center[0], query.center[1], query.center[2]);
    vec origin = vec_scale(vec_sub(first.xyz, center), query.scale);
    vec direction = vec_of(first.w, second.xyz.x, second.xyz.y);
    /* A power of two brings the direction near unit length without turning it. */
    real length = power_below(vec_largest(vec_abs(direction)));
    direction = vec_scale(direction, power_inverse(length));
    real factor = all->factor[row] = length * query.scale, reach = second.w * factor;
    set_row_rays(g, row, origin, direction, reach);
    t_min[row] = at_least(second.xyz.z * factor, 0.0f);
    real size = vec_dot(vec_add(vec_abs(origin), vec_abs(direction)), vec_all(1.0f));
    return (size < 1e18f) & (length < 1e38f) & (second.xyz.z < second.w) & (reach > 0.0f);
}

INLINE lane_set load_queries(const scene *s, queries *all, uint first, lane_set lanes, group *g,
                             real *t_min) {
    lane_set sound = 0;
    if (GROUPED) { /* the next rays, and the room for these ones' hits */
        fetch_ahead(all->given + 8 * ((size_t)first + LANES), LANES * sizeof(float[8]));
        fetch_to_write(all->hits + 6 * (size_t)first, LANES * sizeof(uint[6]));
    }
    g->from_camera = all->skips_backs ? ALL_LANES : 0;
    FOR_EACH_ROW (row, lanes) {
        whole index = first + index_if(row_truth(lanes, row), LANE_NUMBERS + ROW_WIDTH * row);
        sound |= row_bits(load_row(all, index, row, g, t_min), row);
    }
    return sound & lanes;
}

/* Writes a row's photic_hit records. */
INLINE void store_row(const scene *s, const queries *all, const group *g, lane_set lanes,
                      lane_set hitting, uint row, uint first) {
    __global uint *hits = all->hits + 6 * (size_t)first;
    real t = INFINITY, u = 0.0f, v = 0.0f;
    whole object = NONE, face = NONE;
    vec normal = vec_all(0.0f);
    if (some(row_truth(hitting, row))) {
        place at = row_place(s, g, hitting, row);
        primitive_rows own = row_primitives(s, g, row, &at);
        normal = vec_or_zero(at.live, vec_unit_or(front_direction(s, &at, own), normal));
        /* A triangle too thin to have a normal faces the ray, read again to spare registers. */
        truth is_thin = at.live & (vec_dot(normal, normal) == 0.0f);
        if (some(is_thin)) {
            whole index = first + index_if(is_thin, LANE_NUMBERS + ROW_WIDTH * row);
            vec rest = half_of_ray(all, index, 1).xyz;
            vec along = vec_of(half_of_ray(all, index, 0).w, rest.x, rest.y);
            normal = vec_pick(is_thin, vec_unit_or(vec_scale(along, minus_if(!at.is_back)), normal),
                              normal);
        }
        t = at.live ? IN_ROW(const real, g->t, row) * power_inverse(all->factor[row]) : t;
        object = at.live ? at.object : object;
        face = at.live ? face_at(s, &at) : face;
        truth is_flat = at.live & !on_solid(&at), is_swapped = has(at.flags, PART_MIRRORED);
        u = or_zero(is_flat, is_swapped ? at.uvw.y : at.uvw.x);
        v = or_zero(is_flat, is_swapped ? at.uvw.x : at.uvw.y);
    }
    FOR_EACH_TRUE (i, row_truth(lanes, row)) {
        __global uint *record = hits + 6 * (ROW_WIDTH * row + i);
        uint3 front = as_uint3(vec_lane(&normal, i));
        store_pair(as_uint(LANE(float, t, i)), LANE(uint, object, i), record);
        store_pair(LANE(uint, face, i), front.x, record + 2);
        store_pair(front.y, front.z, record + 4);
        if (all->barycentrics)
            vstore2((float2)(LANE(float, u, i), LANE(float, v, i)), first + ROW_WIDTH * row + i,
                    all->barycentrics);
    }
}

INLINE void store_answers(const scene *s, queries *all, uint first, lane_set lanes,
                          lane_set hitting, const group *g) {
    FOR_EACH_LANE (lane, all->blocked ? lanes : 0)
        all->blocked[first + lane] = hitting >> lane & 1;
    FOR_EACH_ROW (row, all->hits ? lanes : 0)
        store_row(s, all, g, lanes, hitting, row, first);
}

DEFINE_RAY_STREAM(answer_queries, queries, load_queries, store_answers)

/* Any output may be NULL, but `barycentrics` need `hits`. */
__kernel void trace_rays(SCENE_PARAMETERS, __global counter_record *counters, query_record query,
                         uint skips_backs, const __global float *restrict given,
                         __global uint *restrict hits, __global float *restrict barycentrics,
                         __global uchar *restrict blocked) {
    scene s = SCENE_FROM_PARAMETERS(query.root);
    queries all = {query, skips_backs != 0, given, hits, barycentrics, blocked};
    answer_queries(&s, &all, query.count, &counters->next_item, hits == 0);
}
