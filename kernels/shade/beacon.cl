/* Directions toward beacons: see learned.h. */
#include "base/sample.cl"
#include "learned.h"

/* To one part in 200,000 or better. A CPU's exact one would take most of a beacon's time. */
INLINE real inverse_root(real x) {
#if GROUPED
    real less = -0.5f * x;
#if ROW_WIDTH == 16 && defined(__clang__) && defined(__AVX512F__)
    real y = __builtin_ia32_rsqrt14ps512_mask(x, x, -1);
#else
    real y = as_real(0x5F375A86U - (as_whole(x) >> 1));
    y *= 1.5f + less * y * y;
#endif
    return y * (1.5f + less * y * y);
#else
    return rsqrt(x);
#endif
}

DEFINE_BEACON_DENSITY(INLINE, real, __global, inverse_root, at_most)

INLINE const __global beacon_record *beacons_in(const __global uint *tables, beacon_set set) {
    return (const __global beacon_record *)(tables + set.offset);
}

/* Sets the density of a direction among a set's beacons, whose chances are in a choice table.
 * `totals` is the offset of the running total before the first one. */
SHARED void beacons_density(const __global uint *tables, beacon_set set, whole totals,
                            const vec *from, const vec *direction, real *density) {
    const __global beacon_record *beacon = beacons_in(tables, set);
    real sum = 0.0f;
    quad ahead = {(whole)(0)};
    whole before = word_at(tables, totals);
    for (uint i = 0; i < set.count; i++) {
        if (i % (GROUPED ? 4 : 1) == 0)
            ahead = words_at(tables + i + 1, totals);
        sum += to_real(ahead.x - before) * beacon_density(beacon + i, from->x, from->y, from->z,
                                                          direction->x, direction->y, direction->z);
        before = ahead.x, ahead.x = ahead.y, ahead.y = ahead.z, ahead.z = ahead.w;
    }
    *density = sum * (1.0f / CHOICE_TOTAL);
}

SHARED void aim_at_beacon(const __global uint *tables, beacon_set set, whole index, const vec *from,
                          const duo *u, vec *direction) {
    const __global beacon_record *beacons = beacons_in(tables, set);
    vec offset = vec_sub(READ_VEC(beacons, index, center), *from);
    vec diagonal = READ_VEC(beacons, index, diagonal), below = READ_VEC(beacons, index, below);
    vec axis = vec_of(diagonal.x * offset.x, below.x * offset.x + diagonal.y * offset.y,
                      below.y * offset.x + below.z * offset.y + diagonal.z * offset.z);
    real distance2 = vec_dot(axis, axis) + BEACON_NEAREST;
    real tangent2 = u->x * rsqrt((1.0f - u->x) * (1.0f + u->x)) /
                    (4.0f * at_most(distance2, BEACON_FARTHEST) + 1.0f);
    duo across = disc_point(duo_of(4.0f * tangent2, u->y));
    vec own = from_frame(frame_about(vec_unit_or(axis, vec_of(0.0f, 0.0f, 1.0f))),
                         vec_of(across.x, across.y, 1.0f - tangent2));
    own.x /= diagonal.x;
    own.y = (own.y - below.x * own.x) / diagonal.y;
    own.z = (own.z - below.y * own.x - below.z * own.y) / diagonal.z;
    *direction = vec_unit(own);
}
