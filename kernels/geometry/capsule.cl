/* Capsules: a start, an end and a radius. A hit's uvw is its normal, whose length tells where it is
 * along the axis: 1 on the start's cap, 4 on the end's, and from 2 to 3 between them. */
#include "geometry/sphere.cl"

/* Both tests start from the ray's closest point to the capsule's start, as a sphere's does. */
#define DEFINE_capsule_TEST(real, truth)                                                           \
    /* Seen along the ray, the axis is a segment on a plane, and the ray a point. */               \
    INLINE truth meets_capsule_##real(const solid_test_##real *test) {                             \
        const real *start = test->numbers, *d = test->direction, radius = test->numbers[6];        \
        chord_##real c = chord_through_##real(test, start, radius);                                \
        real axis[3], seen[3], gap[3], from_start[3];                                              \
        EACH_AXIS (k)                                                                              \
            axis[k] = test->numbers[3 + k] - start[k], from_start[k] = test->origin[k] - start[k]; \
        real depth = DOT(axis, d) * test->inverse_length2;                                         \
        EACH_AXIS (k)                                                                              \
            seen[k] = axis[k] - depth * d[k];                                                      \
        real share = DOT(c.closest, seen) / DOT(seen, seen);                                       \
        share = LESSER(GREATER(share, 0.0f), 1.0f);                                                \
        EACH_AXIS (k)                                                                              \
            gap[k] = c.closest[k] - share * seen[k];                                               \
        truth meets = DOT(gap, gap) <= radius * radius;                                            \
        /* Most crossings that are of no use are of the capsule that the ray has just left. */     \
        share = DOT(from_start, axis) / DOT(axis, axis);                                           \
        share = LESSER(GREATER(share, 0.0f), 1.0f);                                                \
        EACH_AXIS (k)                                                                              \
            gap[k] = from_start[k] - share * axis[k];                                              \
        truth is_behind = (DOT(gap, gap) > radius * radius) & (DOT(gap, d) > 0.0f);                \
        return CULLS_EARLY ? meets & !is_behind : meets;                                           \
    }                                                                                              \
                                                                                                   \
    /* Where the ray crosses the endless cylinder beyond an end, that end's sphere decides. */     \
    INLINE crossings_##real cross_capsule_##real(const solid_test_##real *test) {                  \
        const real *start = test->numbers, *d = test->direction, radius = test->numbers[6];        \
        chord_##real caps[2] = {chord_through_##real(test, start, radius),                         \
                                chord_through_##real(test, start + 3, radius)};                    \
        real axis[3], aside[3], drift[3];                                                          \
        EACH_AXIS (k)                                                                              \
            axis[k] = test->numbers[3 + k] - start[k];                                             \
        real inverse_length2 = DOT(axis, axis) > 1e-36f ? 1.0f / DOT(axis, axis) : (real)(0.0f);   \
        real share = DOT(caps[0].closest, axis) * inverse_length2,                                 \
             climb = DOT(d, axis) * inverse_length2;                                               \
        EACH_AXIS (k)                                                                              \
            aside[k] = caps[0].closest[k] - share * axis[k], drift[k] = d[k] - climb * axis[k];    \
        real inverse_drift2 = 1.0f / GREATER(DOT(drift, drift), 1e-24f * DOT(d, d));               \
        real middle = -DOT(aside, drift) * inverse_drift2;                                         \
        EACH_AXIS (k)                                                                              \
            aside[k] = fma(middle, drift[k], aside[k]);                                            \
        real half_length = sqrt((radius * radius - DOT(aside, aside)) * inverse_drift2);           \
        crossings_##real both;                                                                     \
        _Pragma("unroll") for (int side = 0; side < 2; side++) {                                   \
            real step = side ? half_length : -half_length,                                         \
                 along = share + (middle + step) * climb;                                          \
            truth is_past = along > 1.0f, is_capped = (along < 0.0f) | is_past;                    \
            real cap_step = sqrt(is_past ? caps[1].half_length2 : caps[0].half_length2);           \
            cap_step = side ? cap_step : -cap_step;                                                \
            both.t[side] = (is_past ? caps[1].middle : caps[0].middle) +                           \
                           (is_capped ? cap_step : middle + step);                                 \
            real *uvw = both.uvw[side];                                                            \
            EACH_AXIS (k)                                                                          \
                uvw[k] = is_capped ? (is_past ? caps[1].closest[k] : caps[0].closest[k]) +         \
                                         cap_step * d[k]                                           \
                                   : aside[k] + step * drift[k];                                   \
            real length = is_past ? (real)(4.0f) : is_capped ? (real)(1.0f) : 2.0f + along;        \
            real scale = length * rsqrt(DOT(uvw, uvw));                                            \
            EACH_AXIS (k)                                                                          \
                uvw[k] *= scale;                                                                   \
        }                                                                                          \
        return both;                                                                               \
    }

/* Each half has the colour of its end. */
INLINE whole capsule_vertex(whole primitive, vec uvw) {
    return 2 * primitive + index_if(vec_dot(uvw, uvw) > 2.5f * 2.5f, 1);
}

INLINE spot locate_capsule(primitive_rows own, vec uvw, vec outward) {
    vec start = own.rows[0], axis = vec_sub(own.rows[1], start);
    real radius = own.rows[2].x, along = saturate(sqrt(vec_dot(uvw, uvw)) - 2.0f);
    real size = radius + vec_largest(vec_abs(axis));
    spot found = {vec_add_scaled(vec_add_scaled(start, axis, along), outward, radius),
                  ROUNDING * (4.0f * vec_dot(vec_abs(start), vec_abs(outward)) + 16.0f * size),
                  vec_add(vec_abs(start), vec_all(2.0f * size))};
    return found;
}

INLINE real capsule_length(primitive_rows own) {
    vec axis = vec_sub(own.rows[1], own.rows[0]);
    return sqrt(vec_dot(axis, axis));
}

/* Uniform by area, which is uniform from tip to tip along the axis. */
INLINE vec sample_capsule(primitive_rows own, vec from, duo u) {
    real radius = own.rows[2].x, length = capsule_length(own);
    real height = u.x * (length + 2.0f * radius) - radius;
    real beyond = (height - at_most(at_least(height, 0.0f), length)) / radius;
    frame about =
        frame_about(vec_unit_or(vec_sub(own.rows[1], own.rows[0]), vec_of(0.0f, 0.0f, 1.0f)));
    return vec_scale(from_frame(about, sphere_point(at_most(beyond, 1.0f), u.y)),
                     height <= 0.0f     ? (real)(1.0f)
                     : height >= length ? (real)(4.0f)
                                        : 2.0f + height / length);
}

/* 0 for the inside, which is not sampled. */
INLINE real capsule_density(primitive_rows own, vec uvw, vec from, vec direction, real distance) {
    real radius = own.rows[2].x, cosine = -vec_dot(vec_unit(uvw), direction);
    real area = 2.0f * M_PI_F * radius * (capsule_length(own) + 2.0f * radius);
    return or_zero(cosine > 0.0f, square(distance) / at_least(area * cosine, 1e-30f));
}
