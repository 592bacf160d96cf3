/* Spheres: a centre and a radius. A hit's uvw is its point from the centre. */
#include "base/sample.cl"
#include "geometry/solid.cl"

/* Haines et al., "Precision Improvements for Ray/Sphere Intersection", 2019: the ray's closest
 * point to the centre is found first, so nothing large is ever squared and subtracted. */
#define DEFINE_sphere_TEST(real, truth)                                                            \
    typedef struct chord_##real {                                                                  \
        real middle, closest[3], half_length2; /* the ray crosses at middle -+ half the length */  \
    } chord_##real;                                                                                \
                                                                                                   \
    INLINE chord_##real chord_through_##real(const solid_test_##real *test, const real center[3],  \
                                             real radius) {                                        \
        chord_##real c;                                                                            \
        real from_center[3];                                                                       \
        EACH_AXIS (k)                                                                              \
            from_center[k] = test->origin[k] - center[k];                                          \
        c.middle = -DOT(from_center, test->direction) * test->inverse_length2;                     \
        EACH_AXIS (k)                                                                              \
            c.closest[k] = fma(c.middle, test->direction[k], from_center[k]);                      \
        c.half_length2 = (radius * radius - DOT(c.closest, c.closest)) * test->inverse_length2;    \
        return c;                                                                                  \
    }                                                                                              \
                                                                                                   \
    INLINE truth meets_sphere_##real(const solid_test_##real *test) {                              \
        chord_##real c = chord_through_##real(test, test->numbers, test->numbers[3]);              \
        /* Most crossings that are of no use are of the sphere that the ray has just left. */      \
        truth is_behind = (c.middle < 0.0f) & (c.middle * c.middle > c.half_length2);              \
        return CULLS_EARLY ? (c.half_length2 >= 0.0f) & !is_behind : c.half_length2 >= 0.0f;       \
    }                                                                                              \
                                                                                                   \
    INLINE crossings_##real cross_sphere_##real(const solid_test_##real *test) {                   \
        chord_##real c = chord_through_##real(test, test->numbers, test->numbers[3]);              \
        real step = sqrt(c.half_length2);                                                          \
        crossings_##real both = {{c.middle - step, c.middle + step}};                              \
        EACH_AXIS (k) {                                                                            \
            both.uvw[0][k] = c.closest[k] - step * test->direction[k];                             \
            both.uvw[1][k] = c.closest[k] + step * test->direction[k];                             \
        }                                                                                          \
        return both;                                                                               \
    }

INLINE whole sphere_vertex(whole primitive, vec uvw) {
    return primitive;
}

INLINE spot locate_sphere(primitive_rows own, vec uvw, vec outward) {
    vec center = own.rows[0];
    real radius = own.rows[1].x;
    spot found = {vec_add_scaled(center, outward, radius),
                  ROUNDING * (4.0f * vec_dot(vec_abs(center), vec_abs(outward)) + 12.0f * radius),
                  vec_add(vec_abs(center), vec_all(2.0f * radius))};
    return found;
}

/* A sphere as seen from a point. */
typedef struct cone {
    vec to_center;
    real sine2; /* of its half angle */
    real cap;   /* 1 - its cosine, or 0 from inside, where the sphere is not sampled */
} cone;

INLINE cone cone_toward(primitive_rows own, vec from) {
    cone c = {vec_sub(own.rows[0], from)};
    c.sine2 = square(own.rows[1].x) / vec_dot(c.to_center, c.to_center);
    c.cap = or_zero(c.sine2 < 0.9999f, c.sine2 / (1.0f + sqrt(1.0f - c.sine2)));
    return c;
}

/* Where a uniform direction within the cone first meets the sphere. */
INLINE vec sample_sphere(primitive_rows own, vec from, duo u) {
    cone c = cone_toward(own, from);
    real drop = u.x * c.cap, sine2 = drop * (2.0f - drop);
    real cosine = sine2 * rsqrt(c.sine2) + (1.0f - drop) * sqrt(saturate(1.0f - sine2 / c.sine2));
    return from_frame(frame_about(vec_negate(vec_unit(c.to_center))),
                      sphere_point(saturate(cosine), u.y));
}

INLINE real sphere_density(primitive_rows own, vec uvw, vec from, vec direction, real distance) {
    real cap = cone_toward(own, from).cap;
    return or_zero(cap > 0.0f, 0.5f * M_1_PI_F / cap);
}
