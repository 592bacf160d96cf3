/* How much light gets along shadow rays. The including kernel defines FOR_PATH. */
#include "integrate/sums.cl"
#include "shade/light.cl"
#include "shade/look.cl"
#include "shade/pane.cl"
#include "traverse/traverse.cl"

/* A shadow ray stops just short of its light, which may lie on a surface. */
#define SHADOW_REACH (1.0f - 0x1p-17f)

#define FILTERS_LACE (FILTERS_MAPS && HAS(LACE))

typedef struct shadows {
    group rays;
    real reach[ROWS];
    vec share[ROWS]; /* the answer: 0 in lanes that did not ask */
    whole history[ROWS];
    real width[ROWS]; /* over which lace is filtered; it narrows to 0 at the light */
    /* For `path`: whether the light is one that no path finds from here, and the albedo tables. */
    bool is_punctual;
    const __global float2 *albedo;
    bool may_run_alike; /* the rays start in one patch */
} shadows;

/* Aims a row's rays at the light `a`, which was found for `position`, from `origin` close by. */
INLINE void ask_shadows(vec position, vec origin, whole history, arrival a, shadows *all,
                        uint row) {
    vec direction = vec_add_scaled(a.direction, vec_sub(position, origin), 1.0f / a.distance);
    all->reach[row] = a.distance * SHADOW_REACH;
    if (FILTERS_LACE)
        all->width[row] = 0.0f;
    if (HAS_HISTORY)
        all->history[row] = history & BEHIND_VEIL;
    set_row_rays(&all->rays, row, origin, direction, all->reach[row]);
}

/* The width of a disc as large as a sample's footprint on a surface. */
INLINE real shadow_width(real sample_width, vec normal, vec direction) {
    return sample_width * rsqrt(at_least(fabs(vec_dot(normal, direction)), 0x1p-10f));
}

/* Those of the rays of `blocked` whose hits may not be the end of their light. */
INLINE lane_set may_pass(const scene *s, const group *g, lane_set blocked, bool is_punctual,
                         const whole *history) {
    uint glass = FOR_PATH && !is_punctual ? PART_PANE : PART_TRANSMITS;
    lane_set found = 0;
    FOR_EACH_ROW (row, FEATURES & FEATURES_OF_LAYERS ? blocked : 0) {
        place at = row_place(s, g, blocked, row);
        truth passes = has(at.flags, PART_BLENDS | LACE_PARTS | glass);
        if (HAS(VEILS))
            passes |= is_behind_veil(history[row]) & has(at.flags, PART_VEIL) & !at.is_back;
        found |= row_bits(passes, row);
    }
    return found;
}

/* Takes a shadow ray up to a surface, and gives the share that the solid part of that lets through.
 */
INLINE vec through_glass(const scene *s, shadows *all, uint row, surface *at) {
    all->share[row] = reach_surface(s, all->history[row], ior_at(s, at),
                                    IN_ROW(real, all->rays.t, row), all->share[row], at);
    all->history[row] = history_beyond(all->history[row], at);
    if (FOR_PATH)
        return clear_share(s, all->albedo, at, vec_negate(row_vec(all->rays.direction, row)),
                           all->is_punctual);
    phong terms;
    phong_at(s, at, &terms);
    return terms.transmission;
}

/* Dims `lanes` by the surfaces that they hit and sends them on. Gives those with light left. */
INLINE lane_set cross_layer(const scene *s, view v, lane_set lanes, shadows *all) {
    lane_set lit = 0;
    FOR_EACH_ROW (row, lanes) {
        surface at;
        real width = 0.0f;
        if (FILTERS_LACE) {
            all->width[row] *= 1.0f - IN_ROW(real, all->rays.t, row) / all->reach[row];
            width = or_zero(has(row_place(s, &all->rays, lanes, row).flags, PART_LACE),
                            all->width[row]);
        }
        surface_at(s, &all->rays, lanes, row, FOR_PATH, FILTERS_LACE ? &width : 0, &at);
        if (HAS(VEILS))
            at.alpha = or_zero(!is_unseen_veil(v, all->history[row], &at), at.alpha);
        vec passed = vec_all(1.0f - at.alpha);
        if (HAS(GLASS))
            passed = vec_add_scaled(passed, through_glass(s, all, row, &at), at.alpha);
        all->share[row] = vec_pick(at.live, vec_mul(all->share[row], passed), all->share[row]);
        all->reach[row] -= IN_ROW(real, all->rays.t, row);
        set_row_rays(&all->rays, row, origin_beyond(&at), row_vec(all->rays.direction, row),
                     at_least(all->reach[row], 0.0f));
        lit |= row_bits(at.live & (vec_largest(all->share[row]) > 0.0f), row);
    }
    return lit;
}

INLINE void darken(lane_set lanes, shadows *all) {
    FOR_EACH_ROW (row, lanes)
        all->share[row] = vec_or_zero(!row_truth(lanes, row), all->share[row]);
}

INLINE void start_shadows(lane_set lanes, shadows *all, tally *rays) {
    rays->shadow += count_lanes(lanes);
    all->rays.from_camera = 0;
    for (uint row = 0; row < ROWS; row++)
        all->share[row] = vec_all(or_zero(row_truth(lanes, row), 1.0f));
}

/* Takes the hits of `lanes`, and gives those that must be traced again.
 *
 * At layer 0 any hit will do, and settles most rays. One that meets a see-through surface starts
 * again, and steps from one nearest hit to the next, so that each crossing counts once however many
 * leaves hold the surface and however many triangles meet there. */
INLINE lane_set continue_shadows(const scene *s, view v, lane_set lanes, uint layer, shadows *all) {
    lane_set blocked = lanes_that_hit(&all->rays, lanes);
    lanes = layer + 1 < MOST_LAYERS
                ? may_pass(s, &all->rays, blocked, all->is_punctual, all->history)
                : 0;
    darken(blocked & ~lanes, all);
    if (layer > 0)
        return cross_layer(s, v, lanes, all);
    FOR_EACH_ROW (row, lanes) {
        IN_ROW(real, all->rays.t, row) = all->reach[row];
        IN_ROW(whole, all->rays.part, row) = NONE;
    }
    return lanes;
}

/* Takes rays from `layer` to their end. */
SHARED void finish_shadows(const scene *s, view v, lane_set lanes, uint layer, shadows *all) {
    for (; lanes; layer++) {
        if (GROUPED && all->may_run_alike)
            trace_group(s, &all->rays, lanes, layer == 0);
        else
            trace_apart(s, &all->rays, lanes, 0, layer == 0);
        lanes = continue_shadows(s, v, lanes, layer, all);
    }
}
