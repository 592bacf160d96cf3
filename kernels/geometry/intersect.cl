/* Rays against boxes, triangles and spheres, and the rule for which hit wins. The tests are macros
 * over the number type, so that one text serves a ray and a primitive, a ray and four primitives,
 * and eight rays and a primitive. Vectors are arrays of three such numbers. */
#include "shade/texture.cl"

/* Hits closer together than this share of their distance are tied. */
#define TIE 0x1p-20f

INLINE float reach_of(const hit *best) {
    return best->t * (1.0f + TIE);
}

#define DOT(a, b) ((a)[0] * (b)[0] + (a)[1] * (b)[1] + (a)[2] * (b)[2])

/* A ray in the space of the tree that it is walking, made ready for the tests.
 *
 * A box's plane is at distance plane * inverse + offset. The builder pads boxes for the rounding
 * that grows with a primitive's coordinates, and the offsets pad them for what grows with the
 * ray's origin, allowing for a GPU's division of 2.5 units in the last place. A zero in the
 * direction counts as a tiny number, so no NaN arises.
 *
 * For triangles, the axes are turned until the ray runs mostly along the last. */
#define DEFINE_WALK(real, whole)                                                                   \
    typedef struct walk_##real {                                                                   \
        real origin[3], direction[3];                                                              \
        real inverse[3], near_offset[3], far_offset[3];                                            \
        real turned_origin[3], shear[2], turned_inverse;                                           \
        whole axis;                                                                                \
    } walk_##real;                                                                                 \
                                                                                                   \
    INLINE real longest_##real(const real v[3]) {                                                  \
        real xy = GREATER(fabs(v[0]), fabs(v[1]));                                                 \
        return GREATER(xy, fabs(v[2]));                                                            \
    }                                                                                              \
                                                                                                   \
    /* Component k of `v` once `axis` has been turned to be the last. */                           \
    INLINE real turned_##real(const real v[3], whole axis, int k) {                                \
        return axis == 0 ? v[(k + 1) % 3] : axis == 1 ? v[(k + 2) % 3] : v[k];                     \
    }                                                                                              \
                                                                                                   \
    /* Fills in the rest from the origin and the direction. */                                     \
    INLINE void prepare_walk_##real(walk_##real *w) {                                              \
        const real *o = w->origin, *d = w->direction;                                              \
        real padding = 20.0f * ROUNDING * longest_##real(o), length = longest_##real(d);           \
        real tiny = 0x1p-50f * length;                                                             \
        w->axis = fabs(d[2]) == length ? (whole)(2) : fabs(d[1]) == length ? (whole)(1) : 0;       \
        _Pragma("unroll") for (int k = 0; k < 3; k++) {                                            \
            real inverse = w->inverse[k] = 1.0f / (fabs(d[k]) < tiny ? tiny : d[k]);               \
            w->near_offset[k] = -o[k] * inverse - padding * fabs(inverse);                         \
            w->far_offset[k] = -o[k] * inverse + padding * fabs(inverse);                          \
            w->turned_origin[k] = turned_##real(o, w->axis, k);                                    \
        }                                                                                          \
        real along = turned_##real(d, w->axis, 2);                                                 \
        w->turned_inverse = turned_##real(w->inverse, w->axis, 2);                                 \
        w->shear[0] = turned_##real(d, w->axis, 0) / along;                                        \
        w->shear[1] = turned_##real(d, w->axis, 1) / along;                                        \
    }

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
        real edges[3];                                                                             \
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
    INLINE void locate_crossing_##real(triangle_test_##real *test) {                               \
        const real *o = test->origin, *a = test->a, *b = test->b, *c = test->c;                    \
        real p[3] = {b[0] - a[0], b[1] - a[1], b[2] - a[2]};                                       \
        real q[3] = {c[0] - a[0], c[1] - a[1], c[2] - a[2]};                                       \
        real n[3] = {DIFFERENCE_OF_PRODUCTS(p[1], q[2], p[2], q[1]),                               \
                     DIFFERENCE_OF_PRODUCTS(p[2], q[0], p[0], q[2]),                               \
                     DIFFERENCE_OF_PRODUCTS(p[0], q[1], p[1], q[0])};                              \
        real to_a[3] = {a[0] - o[0], a[1] - o[1], a[2] - o[2]};                                    \
        real z = DOT(n, to_a) / (n[0] * test->shear[0] + n[1] * test->shear[1] + n[2]);            \
        real low = LESSER(LESSER(a[2], b[2]), c[2]) - o[2];                                        \
        real high = GREATER(GREATER(a[2], b[2]), c[2]) - o[2];                                     \
        z = GREATER(z, low);                                                                       \
        test->t = LESSER(z, high) * test->inverse;                                                 \
        real scale = 1.0f / (test->edges[0] + test->edges[1] + test->edges[2]);                    \
        test->u = test->edges[1] * scale;                                                          \
        test->v = test->edges[2] * scale;                                                          \
        test->is_back = scale * test->inverse < 0.0f;                                              \
    }

/* Haines et al., "Precision Improvements for Ray/Sphere Intersection", 2019: the ray's closest
 * point to the centre is found first, so nothing large is ever squared and subtracted. */
#define DEFINE_SPHERE_TEST(real, truth)                                                            \
    typedef struct sphere_test_##real {                                                            \
        real from_center[3], direction[3], inverse_length2, radius;                                \
        real middle, closest[3], half_chord2; /* the ray crosses at middle -+ half the chord */    \
    } sphere_test_##real;                                                                          \
                                                                                                   \
    INLINE truth crosses_sphere_##real(sphere_test_##real *test) {                                 \
        test->middle = -DOT(test->from_center, test->direction) * test->inverse_length2;           \
        _Pragma("unroll") for (int axis = 0; axis < 3; axis++) test->closest[axis] =               \
            fma(test->middle, test->direction[axis], test->from_center[axis]);                     \
        real inside = test->radius * test->radius - DOT(test->closest, test->closest);             \
        test->half_chord2 = inside * test->inverse_length2;                                        \
        return inside >= 0.0f;                                                                     \
    }

#define ARRAY_OF(v)                                                                                \
    { (v).x, (v).y, (v).z }

/* The flags of parts that turn some hits down. */
#define HIT_FILTERS ((HAS(HIDDEN_BACKS) ? PART_HIDES_BACK : 0) | (HAS(CUT_OUTS) ? PART_CUT_OUT : 0))

/* Keeps `found` if it beats `best`, and says so. */
INLINE bool offer_hit(const scene *s, const ray *r, hit found, hit *best) {
    if (!(found.t > r->t_min && found.t <= reach_of(best)))
        return false;
    if (best->t <= reach_of(&found)) {
        bool wins = best->part == NONE         ? found.t < best->t
                    : found.part == best->part ? found.primitive < best->primitive
                                               : found.part < best->part;
        if (!wins)
            return false;
    }
    uint flags = part_of(s, &found)->flags & HIT_FILTERS;
    if ((flags & PART_HIDES_BACK) && r->from_camera && (found.part & HIT_BACK))
        return false;
    if ((flags & PART_CUT_OUT) && some(are_cut_out(s, all_if(true), found.part, found.primitive,
                                                   vec_of(found.u, found.v, found.w))))
        return false;
    *best = found;
    return true;
}

/* Offers where a ray enters a sphere, then where it leaves. `found` comes with its ids. */
INLINE bool offer_sphere(const scene *s, const ray *r, float3 direction, float middle,
                         float3 closest, float half_chord2, hit found, hit *best) {
    float step = -sqrt(half_chord2);
    for (int side = 0; side < 2; side++, step = -step, found.part |= HIT_BACK) {
        float3 point = closest + step * direction;
        found.t = middle + step;
        found.u = point.x, found.v = point.y, found.w = point.z;
        if (offer_hit(s, r, found, best))
            return true;
    }
    return false;
}
