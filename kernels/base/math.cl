/* Helpers for single numbers and vectors. The built-in dot, normalize, fmin and fmax guard against
 * overflow and NaN, which costs CPUs dearly and which device space makes needless. */

#define INLINE static inline __attribute__((always_inline))

/* For big functions with several callers: one copy compiles far sooner on a CPU. So does the bulk
 * of a kernel, since PoCL compiles a kernel's own body three times. GPUs need them inlined, to keep
 * their arguments in registers. */
#if GROUPED
#define SHARED static __attribute__((noinline))
#else
#define SHARED INLINE
#endif

#define JOIN_AS_WRITTEN(a, b) a##b
#define JOIN(a, b) JOIN_AS_WRITTEN(a, b)

/* Half the distance between floats, relative to their size. */
#define ROUNDING 0x1p-24f

/* One instruction on either kind of device. They give `b` where `a` is NaN. */
#if TREE_WIDTH == 2 || TREE_WIDTH == 4
#define LESSER(a, b) fmin(a, b)
#define GREATER(a, b) fmax(a, b)
#else
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))
#endif

INLINE float lesser(float a, float b) {
    return LESSER(a, b);
}

INLINE float greater(float a, float b) {
    return GREATER(a, b);
}

/* For vectors that are arrays of three numbers of any type. */
#define DOT(a, b) ((a)[0] * (b)[0] + (a)[1] * (b)[1] + (a)[2] * (b)[2])
#define EACH_AXIS(k) _Pragma("unroll") for (int k = 0; k < 3; k++)

/* a b - c d with the right sign, and within two roundings (Kahan). */
#define DIFFERENCE_OF_PRODUCTS(a, b, c, d) (fma(a, b, -((c) * (d))) + fma(-(c), d, (c) * (d)))

/* The rows of an affine transform. */
typedef const __global float (*matrix)[4];

#if defined(__clang__) && defined(__x86_64__)
#define lowest_bit(mask)                                                                           \
    ((uint)(sizeof(mask) > 4 ? __builtin_ctzll(mask) : __builtin_ctz((uint)(mask))))
#else
#define lowest_bit(mask) ((uint)(8 * sizeof(mask) - 1 - clz((mask) & -(mask))))
#endif

INLINE uint highest_bit_alone(uint mask) {
    return 0x80000000U >> clz(mask);
}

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

INLINE uint mask16(int16 lanes) {
#if defined(__clang__) && defined(__AVX512DQ__)
    return __builtin_ia32_cvtd2mask512(lanes);
#else
    return mask8(lanes.lo) | mask8(lanes.hi) << 8;
#endif
}

/* Has the compiler read through a pointer anew, where it would copy all of it to the stack. */
#if defined(__clang__) && defined(__x86_64__)
#define KEEP_IN_MEMORY(pointer) __asm__ volatile("" : "+r"(pointer))
#else
#define KEEP_IN_MEMORY(pointer)
#endif

/* Ask for memory that will soon be read, or written. The address may be anything. */
#if defined(__clang__) && defined(__x86_64__)
#define FETCH(start, bytes, to_write)                                                              \
    _Pragma("unroll") for (size_t line = 0; line < (bytes); line += 64)                            \
        __builtin_prefetch((const char *)(size_t)(start) + line, to_write)
#else
#define FETCH(start, bytes, to_write)
#endif

INLINE void fetch_ahead(const __global void *start, size_t bytes) {
    FETCH(start, bytes, 0);
}

INLINE void fetch_to_write(const __global void *start, size_t bytes) {
    FETCH(start, bytes, 1);
}

#define FOR_EACH_BIT_OF(type, bit, mask)                                                           \
    for (type bit##_left = (mask); bit##_left; bit##_left = 0)                                     \
        for (uint bit; bit##_left && (bit = lowest_bit(bit##_left), true);                         \
             bit##_left &= bit##_left - 1)
#define FOR_EACH_BIT(bit, mask) FOR_EACH_BIT_OF (uint, bit, mask)
