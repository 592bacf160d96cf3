/* How rough glass blurs what it shows under `phong` and `ao`. Each sample's ray strays by a fixed
 * pattern, and maps are filtered over what lies between the samples. */
#include "shade/history.cl"

/* A point of the unit sphere. The pixels' shifts are a lattice chosen for its fine grain. */
INLINE vec stray_of(whole x, whole y, uint sample) {
    sample_2d shift = {(20120 * x + 26129 * y) << 16, (60562 * x + 3696 * y) << 16};
    sample_2d point = pattern_bits(sample);
    point.x += shift.x, point.y += shift.y;
    duo u = fractions(point);
    return sphere_point(1.0f - 2.0f * u.x, u.y);
}

/* About the median angle by which facets of this roughness turn a ray. */
INLINE real frost_spread(real roughness, truth is_thin, real eta) {
    real turn = is_thin ? (real)(2.0f) : fabs(1.0f - 1.0f / eta);
    return at_most(square(roughness) * turn, 0.75f);
}

/* A ray that would not get through stays as it is. */
INLINE vec frosted(const surface *at, vec direction, whole x, whole y, uint sample, real spread) {
    truth is_rough = spread > 0.0f;
    /* Given the pixel alone, a compiler finds the stray early and holds it through every walk. */
    vec stray = stray_of(is_rough ? x : 0, is_rough ? y : 0, sample);
    vec strayed = vec_unit(vec_add_scaled(direction, stray, spread));
    return vec_pick(is_rough & (vec_dot(strayed, at->geometric) < 0.0f), strayed, direction);
}

/* A history keeps its widest spread, as the nearest power of 2. */
INLINE whole with_spread(whole history, real spread) {
    whole own = exponent_of(spread * (M_SQRT2_F * 0x1p15f), 15) << SPREAD_SHIFT;
    return max(history, own | (history & ((1U << SPREAD_SHIFT) - 1)));
}

INLINE real spread_in(whole history) {
    whole power = history >> SPREAD_SHIFT;
    return or_zero(power != 0, as_real((power + 127 - 15) << 23));
}
