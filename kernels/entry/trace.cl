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

/* Puts rays in a row, and gives the lanes that can hit something. */
INLINE truth load_row(queries *all, whole index, uint row, group *g, real *t_min) {
    query_record query = all->query;
    tuple first = gather4(all->given, index, sizeof(float[8]));
    tuple second = gather4(all->given + 4, index, sizeof(float[8]));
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

INLINE uint load_queries(const scene *s, queries *all, uint first, uint lanes, group *g,
                         real *t_min) {
    uint sound = 0;
    if (GROUPED) { /* the next rays, and the room for these ones' hits */
        fetch_ahead(all->given + 8 * ((size_t)first + LANES), LANES * sizeof(float[8]));
        fetch_ahead(all->hits + 6 * (size_t)first, LANES * sizeof(uint[6]));
    }
    g->from_camera = all->skips_backs ? ALL_LANES : 0;
    FOR_EACH_ROW (row, lanes) {
        whole index = first + index_if(row_truth(lanes, row), LANE_NUMBERS + ROW_WIDTH * row);
        sound |= row_bits(load_row(all, index, row, g, t_min), row);
    }
    return sound & lanes;
}

/* Writes a row's photic_hit records. */
INLINE void store_row(const scene *s, const queries *all, const group *g, uint lanes, uint hitting,
                      uint row, uint first) {
    __global uint *hits = all->hits + 6 * (size_t)first;
    real t = INFINITY, u = 0.0f, v = 0.0f;
    whole object = NONE, face = NONE;
    vec normal = vec_all(0.0f);
    if (some(row_truth(hitting, row))) {
        place at = row_place(s, g, hitting, row);
        primitive_rows own = row_primitives(s, g, row, &at);
        vec fallback = vec_scale(vec_unit(row_vec(g->direction, row)), minus_if(!at.is_back));
        normal = vec_or_zero(at.live, vec_unit_or(front_direction(s, &at, own), fallback));
        t = at.live ? IN_ROW(const real, g->t, row) * power_inverse(all->factor[row]) : t;
        object = at.live ? at.object : object;
        face = at.live ? face_at(s, &at) : face;
        truth is_flat = at.live & !on_solid(&at), is_swapped = has(at.flags, PART_MIRRORED);
        u = or_zero(is_flat, is_swapped ? at.uvw.y : at.uvw.x);
        v = or_zero(is_flat, is_swapped ? at.uvw.x : at.uvw.y);
    }
    FOR_EACH_TRUE (i, row_truth(lanes, row)) {
        uint3 ids = (uint3)(as_uint(LANE(float, t, i)), LANE(uint, object, i), LANE(uint, face, i));
        vstore3(ids, 2 * (ROW_WIDTH * row + i), hits);
        vstore3(as_uint3(vec_lane(&normal, i)), 2 * (ROW_WIDTH * row + i) + 1, hits);
        if (all->barycentrics)
            vstore2((float2)(LANE(float, u, i), LANE(float, v, i)), first + ROW_WIDTH * row + i,
                    all->barycentrics);
    }
}

INLINE void store_answers(const scene *s, queries *all, uint first, uint lanes, uint hitting,
                          const group *g) {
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
