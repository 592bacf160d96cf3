/* One phong sample of a patch. Its lanes go through the tree of mirror and glass rays together, one
 * branch at a time, so that the rays of each step run alike.
 *
 * A GPU inlines every walk, and pays for each in code and registers. So this is one loop around one
 * walk, which traces in turn a branch's rays and then each round of its shadow rays. */
#include "integrate/phong.cl"

/* Bounds the work for a sample between materials that give out more light than they take in. */
#define MOST_STEPS (1U << 16)

#define HAS_BRANCHES (HAS(MIRRORS) | HAS(BLENDING) | HAS(VEILS))

/* The floor's rounds count up to 0, where the lit points' begin. */
#define BRANCH_ROUND INT_MIN

/* Where a sample has got to. */
typedef struct phong_step {
    uint step, depth, waiting; /* branches done; surfaces before this one; branches stacked */
    lane_set lit, on_floor;    /* this branch's lanes that need rounds */
    int round;
    bool has_hit;    /* in any branch */
    lane_set asking; /* a round's shadow rays */
    uint layer;
} phong_step;

/* The next round sets all of this before it reads any. A compiler cannot see that through the loop,
 * and would hold the last round's in registers while the maps are read. */
INLINE void forget_round(phong_step *at, phong_state *all) {
    at->asking = at->layer = 0;
    for (uint row = 0; row < ROWS; row++) {
        all->shadows.share[row] = all->rows[row].at_stake = vec_all(0.0f);
        all->shadows.reach[row] = 0.0f;
        set_row_rays(&all->shadows.rays, row, vec_all(0.0f), vec_all(0.0f), 0.0f);
    }
    set_lane_hit(&all->shadows.rays, 0, miss_within(0.0f));
}

/* The same for the last branch's points. */
INLINE void forget_points(phong_row *state) {
    phong_row fresh = {state->color, state->weight, state->history};
    *state = fresh;
}

/* Takes the hits of a branch's rays. */
INLINE void meet_branch(const scene *s, const __global uint *sky, patch p, uint sample,
                        lane_set lanes, __global float *guides, branches *stack, phong_step *at,
                        phong_state *all) {
    view v = p.view;
    const group *g = &all->shadows.rays;
    branch *offshoots[OFFSHOOTS];
#pragma unroll
    for (uint i = 0; i < OFFSHOOTS * HAS_BRANCHES; i++) {
        offshoots[i] = &stack->pool[stack->order[at->waiting + i]];
        offshoots[i]->lanes = 0, offshoots[i]->heaviest = 0.0f;
        offshoots[i]->depth = at->depth + (i != BLENDED);
    }
    lane_set hitting = lanes_that_hit(g, lanes);
    at->has_hit |= hitting != 0;
    lane_set unguided = guides && at->step == 0 ? lanes : 0;
    FOR_EACH_ROW (row, HAS(VEILS) && guides ? lanes : 0)
        unguided |= row_bits(has(all->rows[row].history, UNGUIDED), row) & lanes;
    if (!GROUPED)
        forget_points(all->rows);
    at->lit = 0;
    FOR_EACH_ROW (row, hitting)
        at->lit |=
            meet_surface(s, p, g, hitting, row, sample, at->depth, &all->rows[row], offshoots);
    at->on_floor = lanes & ~hitting ? escape(v, sky, lanes & ~hitting, at->depth, all) : 0;
    FOR_EACH_ROW (row, unguided)
        guide_denoiser(s, v, sky, g, unguided, row, &all->rows[row].at, patch_indices(p, row),
                       sample, guides);
    if (HAS_BRANCHES)
        at->waiting = keep_offshoots(stack, at->waiting);
    if (!GROUPED)
        forget_round(at, all);
    at->round = at->on_floor ? -(int)floor_rounds(v) : 0;
}

/* Goes on to the next round that has shadow rays, and gives their lanes, or 0 after the last. */
INLINE lane_set start_round(view v, const __global uint *sky, phong_step *at, phong_state *all) {
    int end = at->lit ? 1 + v->light_count : 0;
    for (; at->round < end; at->round++) {
        if (HAS(FLOOR) && at->round < 0)
            at->asking = ask_floor(v, sky, all->random, at->on_floor, at->round + floor_rounds(v),
                                   all->floors, &all->shadows);
        else if (at->round > 0 || (v->flags & VIEW_OCCLUSION))
            at->asking = ask_light(v, at->step, at->lit, at->round, all);
        else
            continue;
        if (at->asking) {
            start_shadows(at->asking, &all->shadows, &all->tally);
            at->layer = 0;
            return at->asking;
        }
    }
    return 0;
}

INLINE void finish_round(phong_step *at, phong_state *all) {
    if (HAS(FLOOR) && at->round < 0)
        take_floor_answers(at->asking, &all->shadows, all->floors);
    else
        take_light_answers(at->asking, at->round, all);
    at->round++;
}

/* Gives the lanes of the next branch, or 0 after the last. */
INLINE lane_set start_branch(const branches *stack, phong_step *at, phong_state *all) {
    if (!HAS_BRANCHES || !at->waiting || ++at->step == MOST_STEPS)
        return 0;
    const branch *next = &stack->pool[stack->order[--at->waiting]];
    at->depth = next->depth, at->round = BRANCH_ROUND;
    all->tally.secondary += count_lanes(next->lanes);
    all->shadows.rays.from_camera = skipping_backs(next->depth == 0 ? ALL_LANES : 0);
    FOR_EACH_ROW (row, next->lanes) {
        set_row_rays(&all->shadows.rays, row, next->rays[row].origin, next->rays[row].direction,
                     INFINITY);
        all->rows[row].weight = next->weight[row];
        if (HAS_HISTORY)
            all->rows[row].history = next->history[row];
    }
    return next->lanes;
}

/* Occlusion rays, of the floor or of lit points, go every way. */
INLINE bool round_scatters(view v, int round) {
    return (round == 0 || round == -1) && (v->flags & VIEW_OCCLUSION);
}

/* True only if every sample of the patch sees nothing but the view's one colour. */
INLINE bool is_patch_empty(const scene *s, patch p, group *g) {
#if GROUPED
    view v = p.view;
    if ((v->flags & (VIEW_FLOOR | VIEW_LENS | VIEW_WARPED)) ||
        (v->sky_size[0] && !(v->flags & (VIEW_BACKDROP | VIEW_TRANSPARENT))))
        return false;
    /* Four rays just outside its corners. */
    truth is_right = has(LANE_NUMBERS, 1), is_low = has(LANE_NUMBERS, 2);
    rays r = camera_rays(v, p.corner.x + index_if(is_right, TILE_WIDTH),
                         p.corner.y + index_if(is_low, TILE_HEIGHT),
                         duo_of(-0.25f * minus_if(is_right), -0.25f * minus_if(is_low)), 0);
    set_row_rays(g, 0, r.origin, r.direction, INFINITY);
    return is_beam_clear(s, g, FIRST_LANES(4));
#else
    return false;
#endif
}

/* Leaves the sample's colour in each lane of the patch, and says whether it hit anything. */
SHARED bool phong_sample(const scene *s, const __global uint *sky, patch p, uint sample,
                         __global float *guides, branches *stack, phong_state *all) {
    view v = p.view;
    start_sample(p, sample, all);
    phong_step at = {.round = BRANCH_ROUND};
    for (lane_set lanes = p.lanes; lanes;) {
        bool is_branch = at.round == BRANCH_ROUND, any_will_do = !is_branch && at.layer == 0;
        if (GROUPED && round_scatters(v, at.round))
            trace_apart(s, &all->shadows.rays, lanes, 0, any_will_do);
        else
            trace_group(s, &all->shadows.rays, lanes, any_will_do);
        if (is_branch) {
            meet_branch(s, sky, p, sample, lanes, guides, stack, &at, all);
            lanes = 0;
        } else if (!(lanes = continue_shadows(s, v, lanes, at.layer++, &all->shadows))) {
            finish_round(&at, all);
        }
        if (!lanes)
            lanes = start_round(v, sky, &at, all);
        if (!lanes) {
            finish_points(p, at.lit, at.on_floor, all);
            lanes = start_branch(stack, &at, all);
        }
    }
    return at.has_hit;
}
