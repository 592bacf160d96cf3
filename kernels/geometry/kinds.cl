/* The kinds of primitive, behind layout.h's table. A program holds only the solids of its scene. */
#include "geometry/place.cl"
#include "geometry/triangle.cl"

#define HAS_KIND(kind) ((FEATURES & KIND_BIT(kind)) != 0)

/* Runs what follows with `kind` as a constant, if `child` is a leaf of solids. */
#define FOR_SOLID_IN(child, kind)                                                                  \
    _Pragma("unroll") for (uint kind = 1; kind < KINDS;                                            \
                           kind++) if (HAS_KIND(kind) && CHILD_KIND(child) == kind)

#define DEFINE_TEST_OF(name, kind, numbers, types) DEFINE_##name##_TEST types
#define MEETS_IF(name, own, numbers, real) kind == own ? meets_##name##_##real(test):
#define CROSS_IF(name, own, numbers, real) kind == own ? cross_##name##_##real(test):

#define DEFINE_SOLID_TESTS(real, truth)                                                            \
    DEFINE_SOLID_TYPES(real)                                                                       \
    FOR_EACH_SOLID(DEFINE_TEST_OF, (real, truth))                                                  \
                                                                                                   \
    INLINE truth meets_solid_##real(uint kind, const solid_test_##real *test) {                    \
        return FOR_EACH_SOLID(MEETS_IF, real) 0;                                                   \
    }                                                                                              \
                                                                                                   \
    INLINE crossings_##real cross_solid_##real(uint kind, const solid_test_##real *test) {         \
        crossings_##real none = {{NAN, NAN}};                                                      \
        return FOR_EACH_SOLID(CROSS_IF, real) none;                                                \
    }

/* How many numbers each lane's primitive has. */
INLINE whole numbers_at(const place *at) {
#define NUMBERS_AT(name, kind, numbers, at) on_kind(at, kind) ? (whole)(numbers):
    return FOR_EACH_SOLID(NUMBERS_AT, at)(whole)(MOST_NUMBERS);
}

/* `front` is of unit length, and only matters for triangles. */
INLINE spot locate_primitive(const place *at, primitive_rows own, vec front) {
    spot found = locate_triangle(triangle_of(own), at->uvw, front);
#define LOCATE(name, kind, numbers, lanes)                                                         \
    if (HAS_KIND(kind) && some(on_kind(at, kind))) {                                               \
        truth lanes = on_kind(at, kind);                                                           \
        spot own_spot = locate_##name(own, at->uvw, vec_unit_or(at->uvw, front));                  \
        found.position = vec_pick(lanes, own_spot.position, found.position);                       \
        found.error = lanes ? own_spot.error : found.error;                                        \
        found.extent = vec_pick(lanes, own_spot.extent, found.extent);                             \
    }
    FOR_EACH_SOLID(LOCATE, lanes)
    return found;
}

/* The uvw of a random point, to light the point `from` in the primitive's own space. */
INLINE vec sample_primitive(const place *at, primitive_rows own, vec from, duo u) {
    duo weights = triangle_point(u);
    vec uvw = vec_of(weights.x, weights.y, 0.0f);
#define SAMPLE(name, kind, numbers, at)                                                            \
    if (HAS_KIND(kind) && some(on_kind(at, kind)))                                                 \
        uvw = vec_pick(on_kind(at, kind), sample_##name(own, from, u), uvw);
    FOR_EACH_SOLID(SAMPLE, at)
    return uvw;
}

/* Per solid angle at `from`, of the place, which lies `distance` along the unit `direction`. */
INLINE real sampled_density(const place *at, primitive_rows own, vec from, vec direction,
                            real distance) {
    real density = triangle_density(triangle_of(own), direction, distance);
#define DENSITY(name, kind, numbers, at)                                                           \
    if (HAS_KIND(kind) && some(on_kind(at, kind)))                                                 \
        density =                                                                                  \
            on_kind(at, kind) ? name##_density(own, at->uvw, from, direction, distance) : density;
    FOR_EACH_SOLID(DENSITY, at)
    return density;
}
