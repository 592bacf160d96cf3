/* Pilot paths leave a record of each ray for the host to learn from, in place of a picture. */
#include "integrate/path_step.cl"

/* The first of `trails` counts the visits. Then each path has its latest one's index. Where a visit
 * lies depends on timing, but the host reads them path by path. */
struct shadow_target {
    __global uint *trails;
    __global visit_record *visits;
};

INLINE void clear_lessons(path_state *all) {
    for (uint row = 0; row < ROWS; row++) {
        lesson *own = &all->rows[row].lesson;
        own->source = NONE, own->weight = own->lit = own->glare = 0.0f;
        all->rows[row].color.xyz = vec_all(0.0f);
    }
}

INLINE void note_shadows(lane_set asking, uint round, path_state *all) {
    for (uint row = 0; row < ROWS; row++) {
        paths *p = &all->rows[row];
        truth lanes = row_truth(asking, row);
        vec light = vec_mul(p->at_stake, all->shadows.share[row]);
        p->lesson.lit += or_zero(lanes, luminance(vec_mul(light, p->weight)));
        if (GROUPED)
            p->lesson.glare +=
                or_zero(lanes, p->lesson.glare_at_stake * luminance(all->shadows.share[row]));
        if (round == 0)
            p->lesson.offer = or_zero(lanes, p->lesson.offer * luminance(all->shadows.share[row]));
    }
}

/* Gives those of `going` that have room for another visit. */
SHARED lane_set record_visits(const shadow_target *pilot, view v, launch_record launch,
                              lane_set lanes, lane_set going, bool is_first,
                              const path_state *all) {
    uint index = atomic_add(pilot->trails, count_lanes(lanes));
    FOR_EACH_ROW (row, lanes) {
        const paths *p = &all->rows[row];
        whole facing = p->lesson.weight > 0.0f ? facing_of(p->at.normal) : (whole)(NONE);
        whole path =
            (p->y * v->width + p->x) * launch.sample_count + p->sample - launch.first_sample;
        real found = luminance(p->color.xyz) - p->lesson.lit;
        real weight = or_zero(row_truth(going, row), luminance(p->weight));
        real cosine = vec_dot(p->bsdf.normal, p->rays.direction) * M_1_PI_F;
        FOR_EACH_TRUE (i, row_truth(lanes, row)) {
            __global uint *trail = pilot->trails + 1 + LANE(uint, path, i);
#define IN_LANE(type, field) LANE(const type, field, i)
#define VEC_IN_LANE(v) {IN_LANE(float, v.x), IN_LANE(float, v.y), IN_LANE(float, v.z)}
            visit_record visit = {is_first ? NONE : *trail,
                                  all->rays.t[ROW_WIDTH * row + i],
                                  IN_LANE(float, found),
                                  IN_LANE(uint, facing),
                                  IN_LANE(float, p->lesson.lit),
                                  VEC_IN_LANE(p->at.position),
                                  {IN_LANE(float, p->lesson.weight), IN_LANE(float, weight)},
                                  IN_LANE(uint, p->lesson.source),
                                  VEC_IN_LANE(p->lesson.toward),
                                  IN_LANE(float, p->lesson.offer),
                                  IN_LANE(float, p->lesson.density.within),
                                  IN_LANE(float, p->lesson.density.all),
                                  IN_LANE(float, p->lesson.rival),
                                  IN_LANE(uint, p->lesson.bin),
                                  VEC_IN_LANE(p->rays.direction),
                                  IN_LANE(float, cosine),
                                  IN_LANE(float, p->lesson.guided),
                                  IN_LANE(float, p->lesson.glare)};
#undef VEC_IN_LANE
#undef IN_LANE
            pilot->visits[ *trail = index++] = visit;
        }
        going &= ~row_bits(p->step >= MOST_VISITS, row);
    }
    return going;
}
