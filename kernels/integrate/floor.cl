/* The shadows on the floor. It lies below everything, so only rays that would see the backdrop meet
 * it. They send a round of shadow rays to each light, and then one to the fill light. */
#include "integrate/shadow.cl"
#include "shade/sky.cl"

typedef struct floor_row {
    vec position, at_stake;
    real total, blocked; /* luminances */
    real width;          /* for its lights' shadows, where lace is filtered */
} floor_row;

/* One sample of the fill light, whose mean without shadows is v->floor_fill. */
INLINE arrival sample_fill(view v, const __global uint *sky, sample_2d point) {
    vec up = vec_load(v->up);
    bool has_picture = FOR_PATH && v->sky_size[0];
    /* With a sky picture, half the samples go by its brightness and half by the cosine. */
    truth by_sky = has(point.x, 0x80000000U);
    point.x <<= has_picture ? 1 : 0;
    arrival a = {cosine_direction(up, fractions(point)),
                 vec_load(FOR_PATH ? v->sky_color : v->ambient),
                 (real)(FOR_PATH ? INFINITY : v->ao_distance)};
    if (has_picture) {
        arrival picked;
        finding found;
        real picked_density;
        look_at_sky(v, sky, &a.direction, &a.strength, &found);
        sample_sky(v, sky, point, &picked, &picked_density);
        a = arrival_pick(by_sky, picked, a);
        real by_cosine = vec_dot(a.direction, up) * M_1_PI_F;
        real both = by_cosine + (by_sky ? picked_density : whole_sky_density(v, sky, found));
        a.strength = vec_or_zero(by_cosine > 0.0f, vec_scale(a.strength, 2.0f * by_cosine / both));
    }
    return a;
}

/* Starts the rows of `lanes`, and gives the lanes whose rays meet the floor. */
INLINE lane_set meet_floor(view v, const group *g, lane_set lanes, floor_row *rows) {
    if (!HAS(FLOOR) || !(v->flags & VIEW_FLOOR))
        return 0;
    vec up = vec_load(v->up);
    lane_set meeting = 0;
    FOR_EACH_ROW (row, lanes) {
        vec origin = row_vec(g->origin, row), direction = row_vec(g->direction, row);
        real descent = -vec_dot(direction, up);
        real t = (vec_dot(origin, up) - v->floor_height) / descent;
        vec reached = vec_add_scaled(origin, direction, t);
        rows[row].position = vec_add_scaled(reached, up, v->floor_height - vec_dot(reached, up));
        rows[row].total = v->floor_fill, rows[row].blocked = 0.0f;
        meeting |= row_bits(
            (descent > 0.0f) & (t > -fabs(distance_skipped(v, direction))) & (t < 1e15f), row);
    }
    return meeting & lanes;
}

INLINE uint floor_rounds(view v) {
    return v->light_count + (FOR_PATH || (v->flags & VIEW_OCCLUSION));
}

/* Sets a round's shadow rays, and gives the lanes that need one. */
INLINE lane_set ask_floor(view v, const __global uint *sky, const sampler *random, lane_set lanes,
                          uint round, floor_row *rows, shadows *asked) {
    bool is_fill = round == v->light_count;
    lane_set asking = 0;
    asked->is_punctual = true; /* no path leaves the floor, so none finds the sky either */
    FOR_EACH_ROW (row, lanes) {
        floor_row *own = &rows[row];
        arrival a;
        if (is_fill) {
            a = sample_fill(v, sky, draw_2d(&random[row], 0, FOR_FLOOR));
        } else {
            a = light_arrival(light_of(v, round), own->position);
            real cosine = at_least(vec_dot(a.direction, vec_load(v->up)), 0.0f);
            a.strength = vec_scale(a.strength, cosine);
            own->total += luminance(a.strength);
        }
        own->at_stake = a.strength;
        ask_shadows(own->position, own->position, 0, a, asked, row);
        if (FILTERS_LACE && !is_fill)
            asked->width[row] = own->width;
        asking |= row_bits(vec_largest(a.strength) > 0.0f, row) & lanes;
    }
    return FOR_PATH || is_fill || (v->flags & VIEW_SHADOWS) ? asking : 0;
}

INLINE void take_floor_answers(lane_set asking, const shadows *asked, floor_row *rows) {
    FOR_EACH_ROW (row, asking) {
        vec lost = vec_mul(rows[row].at_stake, vec_sub(vec_all(1.0f), asked->share[row]));
        rows[row].blocked += or_zero(row_truth(asking, row), luminance(lost));
    }
}

/* A smaller picture is all frame. */
#define LEAST_FADED_SIDE 16

/* From 0 in the first and last pixel of a side, to 1 at `margin` pixels from them. */
INLINE real fade_in(whole pixel, uint side, float margin) {
    real t = saturate(to_real(min(pixel, side - 1 - pixel)) / margin);
    return t * t * (3.0f - 2.0f * t);
}

/* From 0 to 1. `lanes` are those that met the floor. In a transparent picture it fades toward the
 * frame, which would otherwise show as a box on the page. */
INLINE real floor_shadow(view v, const floor_row *rows, lane_set lanes, uint row, whole x,
                         whole y) {
    truth meets = row_truth(lanes, row);
    if (!some(meets))
        return 0.0f;
    real shadow = or_zero(meets & (rows[row].total > 0.0f), rows[row].blocked / rows[row].total);
    uint side = min(v->width, v->height);
    if (!(v->flags & VIEW_TRANSPARENT) || side < LEAST_FADED_SIDE)
        return shadow;
    return shadow * fade_in(x, v->width, 0.1f * side) * fade_in(y, v->height, 0.1f * side);
}
