#include "geometry/locate.cl"
#include "integrate/launch.cl"
#include "traverse/traverse.cl"

/* A group of the caller's rays. */
typedef struct queries {
    group rays;
    real t_min[ROWS];
    real factor[ROWS]; /* from the caller's distances to the group's: a power of two */
} queries;

/* Puts photic_ray records in a row, and gives the lanes that can hit something. */
INLINE truth load_queries(const __global float *given, whole index, query_record query,
                          queries *all, uint row) {
    tuple first = gather4(given, index, sizeof(float[8]));
    tuple second = gather4(given + 4, index, sizeof(float[8]));
    vec center = vec_of(query.center[0], query.center[1], query.center[2]);
    vec origin = vec_scale(vec_sub(first.xyz, center), query.scale);
    vec direction = vec_of(first.w, second.xyz.x, second.xyz.y);
    /* A power of two brings the direction near unit length without turning it. */
    real length = power_below(vec_largest(vec_abs(direction)));
    direction = vec_scale(direction, power_inverse(length));
    real factor = all->factor[row] = length * query.scale, reach = second.w * factor;
    set_row_rays(&all->rays, row, origin, direction, reach);
    all->t_min[row] = at_least(second.xyz.z * factor, 0.0f);
    real size = vec_dot(vec_add(vec_abs(origin), vec_abs(direction)), vec_all(1.0f));
    return (size < 1e18f) & (length < 1e38f) & (second.xyz.z < second.w) & (reach > 0.0f);
}

/* Writes a row's photic_hit records. */
INLINE void store_hits(const scene *s, const queries *all, uint lanes, uint hitting, uint row,
                       __global uint *hits) {
    const group *g = &all->rays;
    real t = INFINITY;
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
    }
    FOR_EACH_TRUE (i, row_truth(lanes, row)) {
        uint3 ids = (uint3)(as_uint(LANE(float, t, i)), LANE(uint, object, i), LANE(uint, face, i));
        vstore3(ids, 2 * (8 * row + i), hits);
        vstore3(as_uint3(vec_lane(&normal, i)), 2 * (8 * row + i) + 1, hits);
    }
}

/* One output is NULL: `hits` or `blocked`. */
__kernel void trace_rays(SCENE_PARAMETERS, __global counter_record *counters, query_record query,
                         const __global float *restrict given, __global uint *restrict hits,
                         __global uchar *restrict blocked) {
    scene s = SCENE_FROM_PARAMETERS(query.root);
    queries all;
    all.rays.from_camera = 0;
    FOR_EACH_ITEM (item, (query.count + LANES - 1) / LANES, counters) {
        uint first = item * LANES, sound = 0, starting_late = 0;
        uint lanes = ALL_LANES >> (LANES - min((uint)LANES, query.count - first));
        FOR_EACH_ROW (row, lanes) {
            whole index = min(LANE_NUMBERS + (first + 8 * row), (whole)(query.count - 1));
            sound |= row_bits(load_queries(given, index, query, &all, row), row) & lanes;
            starting_late |= row_bits(all.t_min[row] > 0.0f, row);
        }
        if (sound && GROUPED && !starting_late)
            trace_group(&s, &all.rays, sound, blocked != 0);
        else if (sound)
            trace_apart(&s, &all.rays, sound, (const float *)all.t_min, blocked != 0);
        uint hitting = lanes_that_hit(&all.rays, sound);
        FOR_EACH_LANE (lane, blocked ? lanes : 0)
            blocked[first + lane] = hitting >> lane & 1;
        FOR_EACH_ROW (row, hits ? lanes : 0)
            store_hits(&s, &all, lanes, hitting, row, hits + 6 * (size_t)first);
    }
}
