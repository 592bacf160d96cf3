/* Shading works on a row of lanes at a time: 8 or 16 on a CPU, where each number below is a vector,
 * and one on a GPU, where it is a plain number and the code is what one would write for one ray.
 *
 * A branch that lanes may take differently is `if (some(lanes))`, and its results are picked by
 * those lanes. Idle lanes may hold anything, NaN too, so their indices are zeroed before a gather.
 * A truth is negated with !, never with ~. */
#include "base/math.cl"

/* Vectors wider than the processor's are only passed between functions that are compiled alike. */
#if defined(__clang__) && defined(__x86_64__) && __clang_major__ >= 11
#pragma clang diagnostic ignored "-Wpsabi"
#endif

#if GROUPED
#if defined(CPU_LANES)
#define ROW_WIDTH CPU_LANES
#elif defined(__AVX512F__)
#define ROW_WIDTH 16
#else
#define ROW_WIDTH 8
#endif
typedef JOIN(float, ROW_WIDTH) real;
typedef JOIN(uint, ROW_WIDTH) whole;
typedef JOIN(int, ROW_WIDTH) truth;
#define as_real JOIN(as_float, ROW_WIDTH)
#define as_whole JOIN(as_uint, ROW_WIDTH)
#define as_truth JOIN(as_int, ROW_WIDTH)
#define to_real(x) JOIN(convert_float, ROW_WIDTH)(as_truth(x))
#define to_whole(x) as_whole(JOIN(convert_int, ROW_WIDTH)(x))
#define truth_bits JOIN(mask, ROW_WIDTH)
/* A list of X(lane) for all the lanes. */
#define LIST_OF_8(X) X(0), X(1), X(2), X(3), X(4), X(5), X(6), X(7)
#define LIST_OF_16(X) LIST_OF_8(X), X(8), X(9), X(10), X(11), X(12), X(13), X(14), X(15)
#define LIST_OF_LANES JOIN(LIST_OF_, ROW_WIDTH)
#define LANE_NUMBERS ((whole)(LIST_OF_LANES((uint))))
#define FOR_EACH_TRUE(i, lanes) FOR_EACH_BIT (i, truth_bits(lanes))
#else
#define ROW_WIDTH 1
typedef float real;
typedef uint whole;
typedef int truth;
#define as_real as_float
#define as_whole as_uint
#define as_truth as_int
#define to_real(x) ((float)(int)(x))
#define to_whole(x) ((uint)(int)(x))
#define truth_bits(lanes) ((uint)((lanes) != 0))
#define LANE_NUMBERS 0U
#define FOR_EACH_TRUE(i, lanes) for (uint i = 0; i < 1 && (lanes); i++)
#endif

/* A lane of a vector in private memory. */
#define LANE(type, vector, lane) (((type *)&(vector))[lane])

typedef uint __attribute__((may_alias)) any_word;

/* Copies one lane to another, through `size` bytes of rows. */
INLINE void copy_lane(const void *from, uint i, void *to, uint j, size_t size) {
#pragma unroll
    for (size_t word = 0; word < size / sizeof(uint); word += ROW_WIDTH)
        ((any_word *)to + j)[word] = ((const any_word *)from + i)[word];
}

INLINE bool some(truth lanes) {
    return truth_bits(lanes) != 0;
}

/* The same truth in every lane. */
INLINE truth all_if(bool condition) {
    return (whole)((uint)condition) != 0;
}

INLINE truth has(whole flags, uint flag) {
    return (flags & flag) != 0;
}

/* These three turn NaN into the limit, or 0. Left to itself, the compiler often takes the floats
 * for integers, and then needs a comparison and a masked move. */
#if ROW_WIDTH == 16 && defined(__clang__) && defined(__AVX512F__)
#define USUAL_ROUNDING 4
#define ROW_GREATER(a, b) __builtin_ia32_maxps512(a, b, USUAL_ROUNDING)
#define ROW_LESSER(a, b) __builtin_ia32_minps512(a, b, USUAL_ROUNDING)
#else
#define ROW_GREATER GREATER
#define ROW_LESSER LESSER
#endif

INLINE real at_least(real x, real limit) {
    return ROW_GREATER(x, limit);
}

INLINE real at_most(real x, real limit) {
    return ROW_LESSER(x, limit);
}

INLINE real saturate(real x) {
    return at_most(at_least(x, 0.0f), 1.0f);
}

INLINE real square(real x) {
    return x * x;
}

INLINE real or_zero(truth lanes, real x) {
    return lanes ? x : (real)(0.0f);
}

INLINE whole index_if(truth lanes, whole index) {
    return lanes ? index : (whole)(0);
}

INLINE real minus_if(truth lanes) {
    return lanes ? (real)(-1.0f) : (real)(1.0f);
}

/* ---- Points, directions and colours ---- */

typedef struct vec {
    real x, y, z;
} vec;

typedef struct duo {
    real x, y;
} duo;

INLINE vec vec_of(real x, real y, real z) {
    vec v = {x, y, z};
    return v;
}

INLINE duo duo_of(real x, real y) {
    duo d = {x, y};
    return d;
}

INLINE vec vec_all(real x) {
    return vec_of(x, x, x);
}

/* The same three floats in every lane. */
INLINE vec vec_load(const __global float *v) {
    return vec_of(v[0], v[1], v[2]);
}

INLINE float3 vec_lane(const vec *v, uint i) {
    return (float3)(LANE(const float, v->x, i), LANE(const float, v->y, i),
                    LANE(const float, v->z, i));
}

INLINE vec vec_add(vec a, vec b) {
    return vec_of(a.x + b.x, a.y + b.y, a.z + b.z);
}

INLINE vec vec_sub(vec a, vec b) {
    return vec_of(a.x - b.x, a.y - b.y, a.z - b.z);
}

INLINE vec vec_mul(vec a, vec b) {
    return vec_of(a.x * b.x, a.y * b.y, a.z * b.z);
}

INLINE vec vec_scale(vec v, real s) {
    return vec_of(v.x * s, v.y * s, v.z * s);
}

INLINE vec vec_negate(vec v) {
    return vec_of(-v.x, -v.y, -v.z);
}

/* a + b s */
INLINE vec vec_add_scaled(vec a, vec b, real s) {
    return vec_of(a.x + b.x * s, a.y + b.y * s, a.z + b.z * s);
}

/* a s + b t */
INLINE vec vec_blend(vec a, real s, vec b, real t) {
    return vec_add_scaled(vec_scale(a, s), b, t);
}

INLINE vec vec_pick(truth lanes, vec a, vec b) {
    return vec_of(lanes ? a.x : b.x, lanes ? a.y : b.y, lanes ? a.z : b.z);
}

INLINE vec vec_or_zero(truth lanes, vec v) {
    return vec_pick(lanes, v, vec_all(0.0f));
}

INLINE vec vec_abs(vec v) {
    return vec_of(fabs(v.x), fabs(v.y), fabs(v.z));
}

INLINE vec vec_at_most(vec v, real limit) {
    return vec_of(at_most(v.x, limit), at_most(v.y, limit), at_most(v.z, limit));
}

INLINE real vec_largest(vec v) {
    return at_least(at_least(v.x, v.y), v.z);
}

INLINE real vec_dot(vec a, vec b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

/* Accurate even for nearly parallel vectors. */
INLINE vec vec_cross(vec a, vec b) {
    return vec_of(DIFFERENCE_OF_PRODUCTS(a.y, b.z, a.z, b.y),
                  DIFFERENCE_OF_PRODUCTS(a.z, b.x, a.x, b.z),
                  DIFFERENCE_OF_PRODUCTS(a.x, b.y, a.y, b.x));
}

INLINE vec vec_unit(vec v) {
    return vec_scale(v, rsqrt(vec_dot(v, v)));
}

/* The power of two at or below `x`, and its inverse. */
INLINE real power_below(real x) {
    return as_real(as_whole(x) & 0x7F800000U);
}

INLINE real power_inverse(real power) {
    return as_real(0x7F000000U - as_whole(power));
}

/* `v` at unit length however short or long it is, or `fallback` if it has no direction. */
INLINE vec vec_unit_or(vec v, vec fallback) {
    real size = power_below(vec_largest(vec_abs(v)));
    return vec_pick((size > 0.0f) & (size < 1e37f), vec_unit(vec_scale(v, power_inverse(size))),
                    fallback);
}

INLINE real luminance(vec color) {
    return vec_dot(color, vec_of(0.2126f, 0.7152f, 0.0722f));
}

typedef struct tuple {
    vec xyz;
    real w;
} tuple;

INLINE tuple tuple_of(vec xyz, real w) {
    tuple q = {xyz, w};
    return q;
}
