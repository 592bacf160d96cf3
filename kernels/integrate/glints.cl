/* Glints as a source of light, and the share of it that paths leave to them: see learned.h. */
#include "integrate/sources.cl"
#include "shade/glint.cl"

INLINE const __global glint_set *glints_of(learned tables) {
    return &head_of(tables)->glints;
}

INLINE bool has_glints(const path_scene *w) {
    return GROUPED && w->learned && glints_of(w->learned)->blocks;
}

/* Glints were lit in plain air, and a shadow ray to one knows of no other. */
INLINE truth is_in_plain_air(whole history) {
    return !has(history, HAS_HISTORY ? MEDIA_MASK | BEHIND_VEIL : 0);
}

INLINE truth is_among_glints(learned tables, vec position) {
    vec offset = vec_sub(position, vec_load(glints_of(tables)->low));
    real past = vec_largest(vec_sub(offset, vec_load(glints_of(tables)->size)));
    return at_least(past, vec_largest(vec_negate(offset))) < 0.0f;
}

/* What stands for a density when a glint and a bounce share their light. By the power heuristic, no
 * one glint then adds more than a set part of the zone's brightness to it, so none leaves a mark.
 * Past a path's first surface, marks are blurred, and may be this much brighter. */
#define UNSEEN_MARKS 16.0f
INLINE real density_of_glint(learned tables, whole zone, truth is_seen, const glint *g,
                             vec to_viewer, real distance, vec radiance) {
    real limit = glints_of(tables)->limit * zone_number(tables, zone, ZONE_WORTH);
    limit *= is_seen ? (real)(1.0f) : (real)(UNSEEN_MARKS);
    return at_most(
        limit * square(distance) / (luminance(radiance) * vec_dot(g->geometric, to_viewer)), 1e15f);
}

#define BLOCK_ROWS (BLOCK_GLINTS / ROW_WIDTH)

/* Roughly what a row of a block's glints give to a point, and more than 0 wherever they give any.
 */
INLINE real rate_glints(const __global glint_block *block, uint row, vec from, vec normal) {
#define OF_ROW(field) (((const __global real *)block->field)[row])
#define VEC_OF_ROW(field) vec_of(OF_ROW(field[0]), OF_ROW(field[1]), OF_ROW(field[2]))
    vec to_viewer = vec_sub(from, VEC_OF_ROW(position)), own = VEC_OF_ROW(normal);
    real nearness = inverse_root(vec_dot(to_viewer, to_viewer) + 1e-12f);
    to_viewer = vec_scale(to_viewer, nearness);
    vec halfway = vec_add(to_viewer, VEC_OF_ROW(toward));
    real length2 = vec_dot(halfway, halfway), along2 = square(vec_dot(halfway, own));
    real spread = at_least(length2 - along2, 0.0f) + OF_ROW(alpha2) * length2 + 1e-6f;
    /* The even part is for where the normal is bent. */
    real lobe = or_zero(vec_dot(to_viewer, own) > 0.0f, square(length2 / spread)) + 10.0f;
    return OF_ROW(strength) * square(nearness) * lobe *
           at_least(-vec_dot(to_viewer, normal), 0.02f);
#undef VEC_OF_ROW
#undef OF_ROW
}

/* The first of some rates at which their sum passes the share `u` of the whole. Sets that whole. */
INLINE uint pick_by_rate(const float *rates, uint stride, uint count, float u, float *total) {
    float running[BLOCK_ROWS + ROW_WIDTH], sum = 0.0f;
    uint index = 0;
#pragma unroll
    for (uint i = 0; i < count; i++)
        running[i] = sum += rates[stride * i];
#pragma unroll
    for (uint i = 0; i + 1 < count; i++)
        index += running[i] <= u * sum;
    *total = sum;
    return index;
}

/* Picks one of a block by its rate: first a lane, and then a row. Sets the inverse of its chance,
 * or 0. */
INLINE uint pick_glint(const __global glint_block *block, vec from, vec normal, float2 u,
                       float *scale) {
    real rates[BLOCK_ROWS], totals = 0.0f;
    for (uint row = 0; row < BLOCK_ROWS; row++)
        totals += rates[row] = rate_glints(block, row, from, normal);
    float total, in_lane;
    uint lane = pick_by_rate(&LANE(float, totals, 0), 1, ROW_WIDTH, u.x, &total);
    uint row = pick_by_rate(&LANE(float, rates, lane), ROW_WIDTH, BLOCK_ROWS, u.y, &in_lane);
    float rate = LANE(float, rates[row], lane);
    *scale = rate > 0.0f ? total / rate : 0.0f;
    return ROW_WIDTH * row + lane;
}

INLINE const __global glint_block *glint_blocks(learned tables) {
    return (const __global glint_block *)(tables + glints_of(tables)->offset);
}

INLINE const __global glint_record *glint_records(learned tables) {
    return (const __global glint_record *)(glint_blocks(tables) + glints_of(tables)->blocks);
}

typedef struct glint_choice {
    whole index;
    real scale; /* the inverse of its chance, or 0 */
} glint_choice;

/* Picks a glint for each of `lanes`. `point` is the one whose x chose the source. */
SHARED void choose_glints(learned tables, const choice *source, sample_2d point, truth lanes,
                          const surface *at, glint_choice *picked) {
    uint blocks = glints_of(tables)->blocks;
    whole block = cell_at(source->leftover, blocks);
    real u = fraction(point.y), other = fraction(mix_bits(point.y));
    picked->index = 0, picked->scale = 0.0f;
    FOR_EACH_TRUE (i, lanes)
        fetch_ahead(glint_blocks(tables) + LANE(uint, block, i), sizeof(glint_block));
    FOR_EACH_TRUE (i, lanes) {
        float3 from = vec_lane(&at->position, i), normal = vec_lane(&at->normal, i);
        uint index = LANE(uint, picked->index, i) =
            BLOCK_GLINTS * LANE(uint, block, i) +
            pick_glint(glint_blocks(tables) + LANE(uint, block, i), vec_of(from.x, from.y, from.z),
                       vec_of(normal.x, normal.y, normal.z),
                       (float2)(LANE(float, u, i), LANE(float, other, i)),
                       &LANE(float, picked->scale, i));
        fetch_ahead(glint_records(tables) + index, sizeof(glint_record));
    }
    picked->scale *= blocks / source->chance;
}

/* Sets the light from the glints that were picked, and what stands for its density. */
SHARED void sample_glints(learned tables, whole zone, truth is_seen, const glint_choice *picked,
                          const surface *at, arrival *a, real *density) {
    const __global glint_record *records = glint_records(tables);
    whole index = picked->index;
    glint g = {READ_VEC(records, index, geometric), READ_VEC(records, index, normal),
               READ_VEC(records, index, toward),    READ_VEC(records, index, head_on),
               READ_VEC(records, index, light),     READ_REAL(records, index, grazing),
               READ_REAL(records, index, alpha),    READ_REAL(records, index, density)};
    vec offset = vec_sub(READ_VEC(records, index, position), at->position);
    /* The shadow ray's own rounding grows with its length. */
    offset = vec_add_scaled(offset, g.geometric, 8.0f * ROUNDING * vec_largest(vec_abs(offset)));
    a->distance = sqrt(vec_dot(offset, offset));
    a->direction = vec_scale(offset, 1.0f / a->distance);
    vec to_viewer = vec_negate(a->direction), radiance;
    glint_radiance(&g, &to_viewer, &radiance);
    *density =
        or_zero(luminance(radiance) * picked->scale > 0.0f,
                density_of_glint(tables, zone, is_seen, &g, to_viewer, a->distance, radiance));
    real solid_angle = vec_dot(g.geometric, to_viewer) / square(a->distance);
    a->strength = vec_scale(vec_mul(radiance, READ_VEC(records, index, area)),
                            solid_angle * *density * picked->scale);
}
