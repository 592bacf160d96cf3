/* Triangles. A hit's u and v are the weights of corners 1 and 2. */
#include "geometry/solid.cl"

/* Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection", 2013. All in the walk's
 * turned axes. The edge functions have exact signs, so neighbours agree on
 * which side of their edge a ray passes.
 *
 * The distance comes from the triangle's plane rather than from the edge functions: for a plane
 * along the axes it is then exact however large the triangle, so coplanar surfaces tie and a huge
 * floor needs no large ray offset. It is clamped to the corners' range for edge-on triangles. */
#define DEFINE_TRIANGLE_TEST(real, truth)                                                          \
    typedef struct triangle_test_##real {                                                          \
        real origin[3], shear[2], inverse;                                                         \
        real a[3], b[3], c[3];                                                                     \
        real edges[3], normal[3], least_z, most_z;                                                 \
        real t, u, v;                                                                              \
        truth is_back;                                                                             \
    } triangle_test_##real;                                                                        \
                                                                                                   \
    INLINE truth crosses_triangle_##real(triangle_test_##real *test) {                             \
        const real *o = test->origin;                                                              \
        real az = test->a[2] - o[2], bz = test->b[2] - o[2], cz = test->c[2] - o[2];               \
        real ax = fma(-test->shear[0], az, test->a[0] - o[0]);                                     \
        real ay = fma(-test->shear[1], az, test->a[1] - o[1]);                                     \
        real bx = fma(-test->shear[0], bz, test->b[0] - o[0]);                                     \
        real by = fma(-test->shear[1], bz, test->b[1] - o[1]);                                     \
        real cx = fma(-test->shear[0], cz, test->c[0] - o[0]);                                     \
        real cy = fma(-test->shear[1], cz, test->c[1] - o[1]);                                     \
        real e0 = test->edges[0] = DIFFERENCE_OF_PRODUCTS(cx, by, cy, bx);                         \
        real e1 = test->edges[1] = DIFFERENCE_OF_PRODUCTS(ax, cy, ay, cx);                         \
        real e2 = test->edges[2] = DIFFERENCE_OF_PRODUCTS(bx, ay, by, ax);                         \
        real low = LESSER(LESSER(e0, e1), e2), high = GREATER(GREATER(e0, e1), e2);                \
        return (low >= 0.0f) ^ (high <= 0.0f);                                                     \
    }                                                                                              \
                                                                                                   \
    /* Sets what is the same for any ray. */                                                       \
    INLINE void span_triangle_##real(triangle_test_##real *test) {                                 \
        const real *a = test->a, *b = test->b, *c = test->c;                                       \
        real p[3] = {b[0] - a[0], b[1] - a[1], b[2] - a[2]};                                       \
        real q[3] = {c[0] - a[0], c[1] - a[1], c[2] - a[2]};                                       \
        test->normal[0] = DIFFERENCE_OF_PRODUCTS(p[1], q[2], p[2], q[1]);                          \
        test->normal[1] = DIFFERENCE_OF_PRODUCTS(p[2], q[0], p[0], q[2]);                          \
        test->normal[2] = DIFFERENCE_OF_PRODUCTS(p[0], q[1], p[1], q[0]);                          \
        test->least_z = LESSER(LESSER(a[2], b[2]), c[2]);                                          \
        test->most_z = GREATER(GREATER(a[2], b[2]), c[2]);                                         \
    }                                                                                              \
                                                                                                   \
    /* Sets `t` from that, without the edges. */                                                   \
    INLINE void reach_triangle_##real(triangle_test_##real *test) {                                \
        const real *o = test->origin, *a = test->a, *n = test->normal;                             \
        real to_a[3] = {a[0] - o[0], a[1] - o[1], a[2] - o[2]};                                    \
        real z = DOT(n, to_a) / (n[0] * test->shear[0] + n[1] * test->shear[1] + n[2]);            \
        real low = test->least_z - o[2], high = test->most_z - o[2];                               \
        z = GREATER(z, low);                                                                       \
        test->t = LESSER(z, high) * test->inverse;                                                 \
    }                                                                                              \
                                                                                                   \
    INLINE void weigh_corners_##real(triangle_test_##real *test) {                                 \
        real scale = 1.0f / (test->edges[0] + test->edges[1] + test->edges[2]);                    \
        test->u = test->edges[1] * scale;                                                          \
        test->v = test->edges[2] * scale;                                                          \
        test->is_back = scale * test->inverse < 0.0f;                                              \
    }                                                                                              \
                                                                                                   \
    INLINE void locate_crossing_##real(triangle_test_##real *test) {                               \
        span_triangle_##real(test);                                                                \
        reach_triangle_##real(test);                                                               \
        weigh_corners_##real(test);                                                                \
    }

INLINE triangle triangle_of(primitive_rows own) {
    triangle t = {own.rows[0], own.rows[1], own.rows[2]};
    return t;
}

INLINE spot locate_triangle(triangle own, vec uvw, vec front) {
    vec p = vec_sub(own.b, own.a), q = vec_sub(own.c, own.a);
    /* A little inward, so that a point on an edge is not inside the wall that meets it there. */
    real u = uvw.x * (1.0f - 24.0f * ROUNDING) + 8.0f * ROUNDING;
    real v = uvw.y * (1.0f - 24.0f * ROUNDING) + 8.0f * ROUNDING;
    spot found = {vec_add(own.a, vec_blend(p, u, q, v))};
    vec size = vec_add(vec_abs(p), vec_abs(q));
    vec errors = vec_blend(vec_abs(found.position), 4.0f * ROUNDING, size, 8.0f * ROUNDING);
    /* Never 0, or a ray from the plane y = 0 would start on it. */
    found.error = vec_dot(vec_abs(front), errors) + 0x1p-40f * vec_largest(size);
    found.extent = vec_add(vec_abs(own.a), size);
    return found;
}

INLINE real triangle_density(triangle own, vec direction, real distance) {
    return 2.0f * square(distance) / at_least(fabs(vec_dot(area_normal(own), direction)), 1e-30f);
}
