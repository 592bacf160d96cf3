/* Small vector helpers. The built-in dot, normalize, fmin and fmax guard against overflow and NaN,
 * which costs CPUs dearly and which device space makes needless. */

#define INLINE static inline __attribute__((always_inline))

/* For big functions with several callers: one copy compiles far sooner on a CPU. GPUs need them
 * inlined, to keep their arguments in registers. */
#if GROUPED
#define SHARED static __attribute__((noinline))
#else
#define SHARED INLINE
#endif

/* Half the distance between floats, relative to their size. */
#define ROUNDING 0x1p-24f

#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))

INLINE float lesser(float a, float b) {
    return LESSER(a, b);
}

INLINE float greater(float a, float b) {
    return GREATER(a, b);
}

INLINE float3 greater3(float3 a, float3 b) {
    return GREATER(a, b);
}

/* NaN gives 0. */
INLINE float saturate(float x) {
    return lesser(greater(x, 0.0f), 1.0f);
}

INLINE float square(float x) {
    return x * x;
}

INLINE float largest(float3 v) {
    return greater(greater(v.x, v.y), v.z);
}

INLINE float dot3(float3 a, float3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

INLINE float3 cross3(float3 a, float3 b) {
    return a.yzx * b.zxy - a.zxy * b.yzx;
}

INLINE float3 unit(float3 v) {
    return v * rsqrt(dot3(v, v));
}

/* `v` at unit length however short or long it is, or `fallback` if it has no direction. */
INLINE float3 unit_or(float3 v, float3 fallback) {
    float length2 = dot3(v, v);
    if (length2 > 1e-30f && length2 < 1e30f)
        return v * rsqrt(length2);
    float size = largest(fabs(v));
    return size > FLT_MIN && size < 1e37f ? unit(v / size) : fallback;
}

INLINE float3 load3(const __global float *v) {
    return (float3)(v[0], v[1], v[2]);
}

INLINE float luminance(float3 color) {
    return dot3(color, (float3)(0.2126f, 0.7152f, 0.0722f));
}

/* The direction toward the viewer, mirrored about the normal. */
INLINE float3 mirror(float3 view, float3 normal) {
    return 2.0f * dot3(view, normal) * normal - view;
}

/* The squared cosine after refraction, negative under total internal reflection. `eta` is the
 * index beyond the surface over the index before it. */
INLINE float refracted_cosine2(float cosine, float eta) {
    return 1.0f - (1.0f - cosine * cosine) / (eta * eta);
}

INLINE float3 refract(float3 view, float3 normal, float eta) {
    float cosine = dot3(view, normal);
    float beyond = sqrt(greater(refracted_cosine2(cosine, eta), 0.0f));
    return unit((cosine / eta - beyond) * normal - view / eta);
}

/* a b - c d with the right sign, and within two roundings (Kahan). */
#define DIFFERENCE_OF_PRODUCTS(a, b, c, d) (fma(a, b, -((c) * (d))) + fma(-(c), d, (c) * (d)))

typedef struct frame {
    float3 x, y, z;
} frame;

/* Duff et al., "Building an Orthonormal Basis, Revisited", 2017. */
INLINE frame frame_about(float3 z) {
    float side = z.z < 0.0f ? -1.0f : 1.0f;
    float a = -1.0f / (side + z.z);
    float b = z.x * z.y * a;
    frame result = {(float3)(1.0f + side * z.x * z.x * a, side * b, -side * z.x),
                    (float3)(b, side + z.y * z.y * a, -z.y), z};
    return result;
}

INLINE float3 from_frame(frame f, float3 v) {
    return f.x * v.x + f.y * v.y + f.z * v.z;
}

INLINE float3 into_frame(frame f, float3 v) {
    return (float3)(dot3(f.x, v), dot3(f.y, v), dot3(f.z, v));
}

/* The rows of an affine transform. */
typedef const __global float (*matrix)[4];

INLINE float3 transform_vector(matrix m, float3 v) {
    return (float3)(dot3(load3(m[0]), v), dot3(load3(m[1]), v), dot3(load3(m[2]), v));
}

INLINE float3 transform_point(matrix m, float3 p) {
    return transform_vector(m, p) + (float3)(m[0][3], m[1][3], m[2][3]);
}

INLINE float3 transform_normal(matrix inverse, float3 n) {
    return load3(inverse[0]) * n.x + load3(inverse[1]) * n.y + load3(inverse[2]) * n.z;
}

#if defined(__clang__) && defined(__x86_64__)
#define lowest_bit(mask) ((uint)__builtin_ctz(mask))
#else
#define lowest_bit(mask) (31U - clz((mask) & (0U - (mask))))
#endif

/* A bit for each true lane of a vector comparison. */
INLINE uint mask4(int4 lanes) {
#if defined(__clang__) && defined(__SSE__)
    return __builtin_ia32_movmskps(as_float4(lanes));
#else
    int4 bits = lanes & (int4)(1, 2, 4, 8);
    return bits.x | bits.y | bits.z | bits.w;
#endif
}

INLINE uint mask8(int8 lanes) {
#if defined(__clang__) && defined(__AVX__)
    return __builtin_ia32_movmskps256(as_float8(lanes));
#else
    return mask4(lanes.lo) | mask4(lanes.hi) << 4;
#endif
}

#define FOR_EACH_BIT(bit, mask)                                                                    \
    for (uint bit##_left = (mask), bit; bit##_left && (bit = lowest_bit(bit##_left), true);        \
         bit##_left &= bit##_left - 1)
