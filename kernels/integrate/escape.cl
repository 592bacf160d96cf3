/* What a camera ray that hits nothing sees: the background, and the shadows on the floor. */
#include "integrate/shadow.cl"
#include "shade/sky.cl"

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
        real density, picked_density;
        look_at_sky(v, sky, &a.direction, &a.strength, &density);
        sample_sky(v, sky, point, &picked, &picked_density);
        a = arrival_pick(by_sky, picked, a);
        real by_cosine = vec_dot(a.direction, up) * M_1_PI_F;
        real both = by_cosine + (by_sky ? picked_density : density);
        a.strength = vec_or_zero(by_cosine > 0.0f, vec_scale(a.strength, 2.0f * by_cosine / both));
    }
    return a;
}

/* Sets where the rays of `lanes` meet the floor, and gives those that do. */
INLINE uint meet_floor(view v, const group *g, uint lanes, vec *positions) {
    vec up = vec_load(v->up);
    uint meeting = 0;
    FOR_EACH_ROW (row, lanes) {
        vec origin = row_vec(g->origin, row), direction = row_vec(g->direction, row);
        real descent = -vec_dot(direction, up);
        real t = (vec_dot(origin, up) - v->floor_height) / descent;
        vec reached = vec_add_scaled(origin, direction, t);
        positions[row] = vec_add_scaled(reached, up, v->floor_height - vec_dot(reached, up));
        meeting |=
            row_bits((descent > 0.0f) & (t > -distance_skipped(v, direction)) & (t < 1e15f), row);
    }
    return meeting & lanes;
}

/* Sets the shadow, from 0 to 1, in the rows of `lanes`. */
SHARED void shade_floor(const scene *s, view v, const __global uint *sky, const group *g,
                        uint lanes, const sampler *random, real *shadow, tally *rays) {
    vec positions[ROWS];
    real total[ROWS], blocked[ROWS];
    lanes = meet_floor(v, g, lanes, positions);
    FOR_EACH_ROW (row, lanes)
        total[row] = v->floor_fill, blocked[row] = 0.0f;
    uint count = v->light_count + (FOR_PATH || (v->flags & VIEW_OCCLUSION));
    for (uint i = 0; lanes && i < count; i++) {
        bool is_fill = i == v->light_count;
        shadows asked;
        vec at_stake[ROWS];
        uint asking = 0;
        FOR_EACH_ROW (row, lanes) {
            arrival a;
            if (is_fill) {
                a = sample_fill(v, sky, draw_2d(&random[row], 0, FOR_FLOOR));
            } else {
                a = light_arrival(light_of(v, i), positions[row]);
                real cosine = at_least(vec_dot(a.direction, vec_load(v->up)), 0.0f);
                a.strength = vec_scale(a.strength, cosine);
                total[row] += luminance(a.strength);
            }
            at_stake[row] = a.strength;
            ask_shadows(positions[row], positions[row], a, &asked, row);
            asking |= row_bits(vec_largest(a.strength) > 0.0f, row) & lanes;
        }
        if (!FOR_PATH && !is_fill && !(v->flags & VIEW_SHADOWS))
            continue;
        answer_shadows(s, v, asking, !FOR_PATH && !is_fill, &asked, rays);
        FOR_EACH_ROW (row, asking) {
            vec lost = vec_mul(at_stake[row], vec_sub(vec_all(1.0f), asked.share[row]));
            blocked[row] += or_zero(row_truth(asking, row), luminance(lost));
        }
    }
    FOR_EACH_ROW (row, lanes)
        shadow[row] =
            or_zero(row_truth(lanes, row) & (total[row] > 0.0f), blocked[row] / total[row]);
}

/* Sets premultiplied colour and alpha in the rows of `lanes`. The floor is below everything, so
 * only these rays can meet it. */
INLINE void see_past_scene(const scene *s, view v, const __global uint *sky, const group *g,
                           uint lanes, const sampler *random, tuple *seen, tally *rays) {
    real shadow[ROWS];
    for (uint row = 0; row < ROWS; row++)
        shadow[row] = 0.0f;
    if (v->flags & VIEW_FLOOR)
        shade_floor(s, v, sky, g, lanes, random, shadow, rays);
    FOR_EACH_ROW (row, lanes) {
        if (v->flags & VIEW_TRANSPARENT)
            seen[row] = tuple_of(vec_all(0.0f), shadow[row]);
        else
            seen[row] = tuple_of(
                vec_scale(background(v, sky, row_vec(g->direction, row), true), 1.0f - shadow[row]),
                1.0f);
    }
}

/* Adds the denoiser's guides for the first rays of a row. `at` counts only where they hit. */
INLINE void guide_denoiser(view v, const __global uint *sky, const group *g, uint lanes, uint row,
                           const surface *at, whole pixels, whole samples, __global float *guides) {
    truth hit = row_truth(lanes_that_hit(g, lanes), row);
    vec behind = v->flags & VIEW_TRANSPARENT ? vec_all(1.0f)
                                             : background(v, sky, row_vec(g->direction, row), true);
    vec albedo = vec_pick(hit, at->color, behind);
    add_guides(guides, row_truth(lanes, row), pixels, samples, albedo,
               vec_or_zero(hit, at->normal));
}
