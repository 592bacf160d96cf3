/* Frames, transforms, mirrors and lenses for a row of lanes. */
#include "base/gather.cl"

/* The direction toward the viewer, mirrored about the normal. */
INLINE vec mirror(vec to_viewer, vec normal) {
    return vec_add_scaled(vec_negate(to_viewer), normal, 2.0f * vec_dot(to_viewer, normal));
}

/* The squared cosine after refraction, negative under total internal reflection. `eta` is the
 * index beyond the surface over the index before it. */
INLINE real refracted_cosine2(real cosine, real eta) {
    return 1.0f - (1.0f - cosine * cosine) / (eta * eta);
}

INLINE vec refract(vec to_viewer, vec normal, real eta) {
    real cosine = vec_dot(to_viewer, normal), inverse = 1.0f / eta;
    real beyond = sqrt(at_least(refracted_cosine2(cosine, eta), 0.0f));
    return vec_unit(vec_blend(normal, cosine * inverse - beyond, to_viewer, -inverse));
}

/* Three axes, or the rows of a matrix. */
typedef struct frame {
    vec x, y, z;
} frame;

/* Duff et al., "Building an Orthonormal Basis, Revisited", 2017. */
INLINE frame frame_about(vec z) {
    real side = minus_if(z.z < 0.0f);
    real a = -1.0f / (side + z.z);
    real b = z.x * z.y * a;
    frame result = {vec_of(1.0f + side * z.x * z.x * a, side * b, -side * z.x),
                    vec_of(b, side + z.y * z.y * a, -z.y), z};
    return result;
}

INLINE vec from_frame(frame f, vec v) {
    return vec_add_scaled(vec_blend(f.x, v.x, f.y, v.y), f.z, v.z);
}

INLINE vec into_frame(frame f, vec v) {
    return vec_of(vec_dot(f.x, v), vec_dot(f.y, v), vec_dot(f.z, v));
}

/* Directions go through into_frame(rows), and normals back through from_frame(rows). */
typedef struct affine {
    frame rows;
    vec shift;
} affine;

INLINE vec move_point(affine m, vec point) {
    return vec_add(into_frame(m.rows, point), m.shift);
}

typedef struct triangle {
    vec a, b, c;
} triangle;

/* On the counter-clockwise side, and twice as long as the area. */
INLINE vec area_normal(triangle t) {
    return vec_cross(vec_sub(t.b, t.a), vec_sub(t.c, t.a));
}

/* atan2(y, x) / pi to within 1e-7, by a series about the nearest multiple of 45 degrees: several
 * times quicker on a CPU than the built-in function. */
INLINE real turn_angle(real y, real x) {
    real low = at_most(fabs(x), fabs(y)), high = at_least(fabs(x), fabs(y));
    truth is_diagonal = low > 0.41421356f * high;
    real t = (is_diagonal ? low - high : low) / at_least(is_diagonal ? low + high : high, FLT_MIN);
    real sum = 0.0f;
#pragma unroll
    for (int power = 15; power > 0; power -= 2)
        sum = 1.0f / power - sum * (t * t);
    real angle = sum * t * M_1_PI_F + or_zero(is_diagonal, 0.25f);
    angle = fabs(y) > fabs(x) ? 0.5f - angle : angle;
    angle = x < 0.0f ? 1.0f - angle : angle;
    return y < 0.0f ? -angle : angle;
}

/* x to a positive power, for x from 0 to 1, to within 1e-6. Series again beat the built-in. */
INLINE real raise(real x, real power) {
#if GROUPED
    /* x is 2^exponent times a number near 1, whose logarithm is an odd series in `t`. */
    whole exponent = (as_whole(x) + (0x3F800000U - 0x3F3504F3U)) >> 23;
    real near_one = as_real(as_whole(x) - ((exponent - 127) << 23));
    real t = (near_one - 1.0f) / (near_one + 1.0f), sum = 0.0f;
#pragma unroll
    for (int n = 7; n > 0; n -= 2)
        sum = 1.0f / n + sum * (t * t);
    real halvings =
        at_least(power * (to_real(exponent - 127) + 2.0f * M_LOG2E_F * t * sum), -100.0f);
    real whole_part = floor(halvings + 0.5f), rest = (halvings - whole_part) * M_LN2_F,
         result = 1.0f;
#pragma unroll
    for (int n = 6; n > 0; n--)
        result = 1.0f + result * (rest * (1.0f / n));
    result *= as_real((to_whole(whole_part) + 127) << 23);
    return or_zero((x > 0.0f) & (halvings > -100.0f), result);
#else
    return x > 0.0f ? exp2(power * log2(x)) : 0.0f;
#endif
}
