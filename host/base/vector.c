#include "base/vector.h"

transform transform_compose(const transform *outer, const transform *inner) {
    transform result;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++)
            result.m[row][column] =
                vec3_dot(vec3_from(outer->m[row]), transform_column(inner, column));
        result.m[row][3] += outer->m[row][3];
    }
    return result;
}

bool transform_invert(const transform *t, transform *inverse) {
    double scale = 1 / transform_determinant(t);
    transform result;
    for (int row = 0; row < 3; row++) {
        vec3 cofactors =
            vec3_cross(transform_column(t, (row + 1) % 3), transform_column(t, (row + 2) % 3));
        vec3 entries = vec3_scale(cofactors, scale);
        vec3_store(entries, result.m[row]);
        result.m[row][3] = -vec3_dot(entries, transform_column(t, 3));
        if (!vec3_is_finite(entries) || !isfinite(result.m[row][3]))
            return false;
    }
    *inverse = result;
    return true;
}

transform transform_rotation(vec3 axis, double angle) {
    transform result = transform_identity();
    for (int row = 0; row < 3; row++) {
        vec3 unit = vec3_from(result.m[row]);
        vec3 entries = vec3_add_scaled(vec3_scale(unit, cos(angle)), axis,
                                       vec3_at(axis, row) * (1 - cos(angle)));
        vec3_store(vec3_add_scaled(entries, vec3_cross(unit, axis), sin(angle)), result.m[row]);
    }
    return result;
}

/* Rounding is monotonic, so this gives the very box of the eight transformed corners (Arvo, 1990).
 */
box3 transform_box(const transform *t, box3 box) {
    box3 result = {0};
    for (int column = 0; column < 3; column++) {
        vec3 from_low = vec3_scale(transform_column(t, column), vec3_at(box.low, column));
        vec3 from_high = vec3_scale(transform_column(t, column), vec3_at(box.high, column));
        result.low = vec3_add(result.low, vec3_min(from_low, from_high));
        result.high = vec3_add(result.high, vec3_max(from_low, from_high));
    }
    vec3 shift = transform_column(t, 3);
    return (box3){vec3_add(result.low, shift), vec3_add(result.high, shift)};
}

double transform_stretch(const transform *t) {
    double scale2 = vec3_dot(transform_column(t, 0), transform_column(t, 0)), most = 0;
    for (int i = 0; i < 3; i++)
        for (int k = i; k < 3; k++) {
            double product = vec3_dot(transform_column(t, i), transform_column(t, k));
            most = fmax(most, fabs(product - (i == k ? scale2 : 0)));
        }
    return most / scale2;
}
