/* How much light gets along shadow rays. The including kernel defines FOR_PATH: under `path`, only
 * blended surfaces let it through. */
#include "integrate/sums.cl"
#include "shade/light.cl"
#include "shade/look.cl"
#include "traverse/traverse.cl"

/* A shadow ray stops just short of its light, which may lie on a surface. */
#define SHADOW_REACH (1.0f - 0x1p-17f)

typedef struct shadows {
    group rays;
    real reach[ROWS];
    vec share[ROWS]; /* the answer: 0 in lanes that did not ask */
} shadows;

/* Aims a row's rays at the light `a`, which was found for `position`, from `origin` close by. */
INLINE void ask_shadows(vec position, vec origin, arrival a, shadows *all, uint row) {
    vec direction = vec_add_scaled(a.direction, vec_sub(position, origin), 1.0f / a.distance);
    all->reach[row] = a.distance * SHADOW_REACH;
    set_row_rays(&all->rays, row, origin, direction, all->reach[row]);
}

/* Those of `lanes` whose hits are on a surface that may let light through. */
INLINE uint see_through_lanes(const scene *s, const group *g, uint lanes) {
    uint found = 0;
    FOR_EACH_ROW (row, lanes) {
        whole flags = row_place(s, g, lanes, row).flags;
        found |= row_bits(has(flags, PART_BLENDS | (FOR_PATH ? 0 : PART_TRANSMITS)), row);
    }
    return found;
}

/* Dims `lanes` by the surfaces that they hit and sends them on. Gives those with light left. */
INLINE uint cross_layer(const scene *s, uint lanes, shadows *all) {
    uint lit = 0;
    FOR_EACH_ROW (row, lanes) {
        surface at;
        surface_at(s, &all->rays, lanes, row, FOR_PATH, &at);
        vec passed = vec_all(1.0f - at.alpha);
        if (!FOR_PATH) {
            phong terms;
            phong_at(s, &at, &terms);
            passed = vec_add_scaled(passed, terms.transmission, at.alpha);
        }
        all->share[row] = vec_pick(at.live, vec_mul(all->share[row], passed), all->share[row]);
        all->reach[row] -= IN_ROW(real, all->rays.t, row);
        set_row_rays(&all->rays, row, origin_beyond(&at), row_vec(all->rays.direction, row),
                     at_least(all->reach[row], 0.0f));
        lit |= row_bits(at.live & (vec_largest(all->share[row]) > 0.0f), row);
    }
    return lit;
}

INLINE void darken(uint lanes, shadows *all) {
    FOR_EACH_ROW (row, lanes)
        all->share[row] = vec_or_zero(!row_truth(lanes, row), all->share[row]);
}

INLINE void start_shadows(uint lanes, shadows *all, tally *rays) {
    rays->shadow += popcount(lanes);
    all->rays.from_camera = 0;
    for (uint row = 0; row < ROWS; row++)
        all->share[row] = vec_all(or_zero(row_truth(lanes, row), 1.0f));
}

/* Those of the rays of `blocked` whose hits may not be the end of their light. */
INLINE uint may_pass(const scene *s, view v, const group *g, uint blocked) {
    bool has_layers = ((FEATURES & FEATURES_OF_LAYERS) != 0) | (HAS(GLASS) & !FOR_PATH);
    return has_layers && (v->flags & VIEW_SEE_THROUGH) ? see_through_lanes(s, g, blocked) : 0;
}

/* Takes the hits of `lanes`, and gives those that must be traced again.
 *
 * At layer 0 any hit will do, and settles most rays. One that meets a see-through surface starts
 * again, and steps from one nearest hit to the next, so that each crossing counts once however many
 * leaves hold the surface and however many triangles meet there. */
INLINE uint continue_shadows(const scene *s, view v, uint lanes, uint layer, shadows *all) {
    uint blocked = lanes_that_hit(&all->rays, lanes);
    lanes = layer + 1 < MOST_LAYERS ? may_pass(s, v, &all->rays, blocked) : 0;
    darken(blocked & ~lanes, all);
    if (layer > 0)
        return cross_layer(s, lanes, all);
    FOR_EACH_ROW (row, lanes) {
        IN_ROW(real, all->rays.t, row) = all->reach[row];
        IN_ROW(whole, all->rays.part, row) = NONE;
    }
    return lanes;
}

/* Takes rays that have nothing in common from `layer` to their end. */
SHARED void finish_shadows(const scene *s, view v, uint lanes, uint layer, shadows *all) {
    for (; lanes; layer++) {
        trace_apart(s, &all->rays, lanes, 0, layer == 0);
        lanes = continue_shadows(s, v, lanes, layer, all);
    }
}
