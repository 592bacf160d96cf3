/* Vectors, boxes and affine transforms in double precision. */
#ifndef PHOTIC_BASE_VECTOR_H
#define PHOTIC_BASE_VECTOR_H

#include <math.h>
#include <stdbool.h>

typedef struct vec3 {
    double x, y, z;
} vec3;

static inline vec3 vec3_from(const double v[3]) {
    return (vec3){v[0], v[1], v[2]};
}

static inline vec3 vec3_from_floats(const float v[3]) {
    return (vec3){v[0], v[1], v[2]};
}

static inline void vec3_store(vec3 v, double out[3]) {
    out[0] = v.x, out[1] = v.y, out[2] = v.z;
}

static inline void vec3_store_floats(vec3 v, float out[3]) {
    out[0] = (float)v.x, out[1] = (float)v.y, out[2] = (float)v.z;
}

static inline double vec3_at(vec3 v, int axis) {
    return axis == 0 ? v.x : axis == 1 ? v.y : v.z;
}

static inline vec3 vec3_add(vec3 a, vec3 b) {
    return (vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline vec3 vec3_sub(vec3 a, vec3 b) {
    return (vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline vec3 vec3_mul(vec3 a, vec3 b) {
    return (vec3){a.x * b.x, a.y * b.y, a.z * b.z};
}

static inline vec3 vec3_scale(vec3 v, double s) {
    return (vec3){v.x * s, v.y * s, v.z * s};
}

/* a + b * s */
static inline vec3 vec3_add_scaled(vec3 a, vec3 b, double s) {
    return vec3_add(a, vec3_scale(b, s));
}

static inline double vec3_dot(vec3 a, vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline vec3 vec3_cross(vec3 a, vec3 b) {
    return (vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double vec3_length(vec3 v) {
    return sqrt(vec3_dot(v, v));
}

/* The zero vector stays zero. */
static inline vec3 vec3_normalize(vec3 v) {
    double length = vec3_length(v);
    return length > 0 ? vec3_scale(v, 1 / length) : v;
}

static inline vec3 vec3_min(vec3 a, vec3 b) {
    return (vec3){a.x < b.x ? a.x : b.x, a.y < b.y ? a.y : b.y, a.z < b.z ? a.z : b.z};
}

static inline vec3 vec3_max(vec3 a, vec3 b) {
    return (vec3){a.x > b.x ? a.x : b.x, a.y > b.y ? a.y : b.y, a.z > b.z ? a.z : b.z};
}

static inline double vec3_largest(vec3 v) {
    return fmax(v.x, fmax(v.y, v.z));
}

static inline bool vec3_is_finite(vec3 v) {
    return isfinite(v.x) && isfinite(v.y) && isfinite(v.z);
}

static inline double luminance(vec3 color) {
    return vec3_dot(color, (vec3){0.2126, 0.7152, 0.0722});
}

static inline double radians(double degrees) {
    return degrees * (M_PI / 180);
}

/* For qsort. */
static inline int compare_doubles(const void *a, const void *b) {
    double x = *(const double *)a;
    double y = *(const double *)b;
    return (x > y) - (x < y);
}

typedef struct box3 {
    vec3 low, high;
} box3;

static inline box3 box3_empty(void) {
    return (box3){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}

static inline box3 box3_join(box3 a, box3 b) {
    return (box3){vec3_min(a.low, b.low), vec3_max(a.high, b.high)};
}

static inline box3 box3_grow(box3 box, vec3 point) {
    return box3_join(box, (box3){point, point});
}

static inline vec3 box3_center(box3 box) {
    return vec3_scale(vec3_add(box.low, box.high), 0.5);
}

static inline double box3_diagonal(box3 box) {
    return vec3_length(vec3_sub(box.high, box.low));
}

static inline bool box3_surrounds(box3 box, vec3 point) {
    return vec3_largest(vec3_max(vec3_sub(box.low, point), vec3_sub(point, box.high))) < 0;
}

/* `corner` runs from 0 to 7. */
static inline vec3 box3_corner(box3 box, int corner) {
    return (vec3){corner & 1 ? box.high.x : box.low.x, corner & 2 ? box.high.y : box.low.y,
                  corner & 4 ? box.high.z : box.low.z};
}

/* The top three rows of a 4x4 matrix. */
typedef struct transform {
    double m[3][4];
} transform;

static inline transform transform_identity(void) {
    return (transform){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
}

static inline vec3 transform_vector(const transform *t, vec3 v) {
    return (vec3){vec3_dot(vec3_from(t->m[0]), v), vec3_dot(vec3_from(t->m[1]), v),
                  vec3_dot(vec3_from(t->m[2]), v)};
}

static inline vec3 transform_point(const transform *t, vec3 p) {
    return vec3_add(transform_vector(t, p), (vec3){t->m[0][3], t->m[1][3], t->m[2][3]});
}

static inline vec3 transform_column(const transform *t, int column) {
    return (vec3){t->m[0][column], t->m[1][column], t->m[2][column]};
}

/* Carries a normal forward, given the transform's inverse. The result is not normalised. */
static inline vec3 transform_normal(const transform *inverse, vec3 n) {
    return (vec3){vec3_dot(transform_column(inverse, 0), n),
                  vec3_dot(transform_column(inverse, 1), n),
                  vec3_dot(transform_column(inverse, 2), n)};
}

static inline bool transform_equals(const transform *a, const transform *b) {
    bool same = true;
    for (int i = 0; i < 12; i++)
        same &= a->m[i / 4][i % 4] == b->m[i / 4][i % 4];
    return same;
}

static inline double transform_determinant(const transform *t) {
    return vec3_dot(vec3_from(t->m[0]), vec3_cross(vec3_from(t->m[1]), vec3_from(t->m[2])));
}

/* `inner` first, then `outer`. */
transform transform_compose(const transform *outer, const transform *inner);
/* False when there is no finite inverse. */
bool transform_invert(const transform *t, transform *inverse);
/* Counter-clockwise, seen from the tip of the unit vector `axis`. */
transform transform_rotation(vec3 axis, double angle);
box3 transform_box(const transform *t, box3 box);
/* How far it is from keeping spheres round, as a share: 0 if it does. */
double transform_stretch(const transform *t);

#endif
