/* Puts the children of a node of the CPU layout in order, within vectors. */
#include "base/gather.cl"

#if TREE_WIDTH == 8

#define EACH_CHILD ((int8)(0, 1, 2, 3, 4, 5, 6, 7))

/* A vector holds four triangles, or four children, for each of several rays. */
#if ROW_WIDTH == 16
#define AT_ONCE 4
typedef float16 fours;
typedef int16 fours_truth;
#define FOURS(X) (fours)(X(0), X(1), X(2), X(3))
#define as_fours_truth as_int16
#define fours_bits mask16
#else
#define AT_ONCE 2
typedef float8 fours;
typedef int8 fours_truth;
#define FOURS(X) (fours)(X(0), X(1))
#define as_fours_truth as_int8
#define fours_bits mask8
#endif

/* Distances that matter are not negative, so their bits order as integers do, and integer minima
 * and maxima are quicker. */
INLINE int8 latest(int8 a, int8 b) {
    return GREATER(a, b);
}

INLINE int8 earliest(int8 a, int8 b) {
    return LESSER(a, b);
}

/* Each child's distance with its number in the low three bits, or -1 if it was missed. */
INLINE int8 child_keys(int8 distances, int8 missed) {
    return (distances & ~7) | EACH_CHILD | missed;
}

INLINE uint count_met(int8 keys) {
    return 8 - popcount(mask8(keys < 0));
}

/* The number of the nearest child, where some was met. */
INLINE uint nearest_child(int8 keys) {
    uint4 least = LESSER(as_uint4(keys.lo), as_uint4(keys.hi));
    least = LESSER(least, least.zwxy);
    return LESSER(least, least.yxwz).x & 7;
}

/* Farthest first, and misses last: bitonic sorting networks. */
#define EXCHANGE(places, bit, partners)                                                            \
    keys = (places & bit) == 0 ? GREATER(keys, keys.partners) : LESSER(keys, keys.partners)
#define SORT_FOURS(places, neighbours, mirrored)                                                   \
    EXCHANGE(places, 1, neighbours), EXCHANGE(places, 2, mirrored), EXCHANGE(places, 1, neighbours)

INLINE int8 sort_keys(int8 keys) {
    SORT_FOURS(EACH_CHILD, s10325476, s32107654);
    EXCHANGE(EACH_CHILD, 4, s76543210);
    EXCHANGE(EACH_CHILD, 2, s23016745);
    EXCHANGE(EACH_CHILD, 1, s10325476);
    return keys;
}

/* Each four keys among themselves. */
INLINE fours_truth sort_fours(fours_truth keys) {
#if AT_ONCE == 4
    SORT_FOURS((int16)(EACH_CHILD, EACH_CHILD), s1032547698badcfe, s32107654ba98fedc);
#else
    SORT_FOURS(EACH_CHILD, s10325476, s32107654);
#endif
    return keys;
}

INLINE uint8 permute(uint8 values, int8 keys) {
#if defined(__clang__) && defined(__AVX2__)
    return as_uint8(__builtin_ia32_permvarsi256(as_int8(values), keys));
#else
    return shuffle(values, as_uint8(keys));
#endif
}

/* `without` moves values to the front, in their order, but for those where `dropped` is negative.
 * Behind them come dropped ones, or -1. */
#if defined(__clang__) && defined(__AVX512VL__)
INLINE uint8 without(uint8 values, int8 dropped) {
    return as_uint8(
        __builtin_ia32_compresssi256_mask(as_int8(values), (int8)(-1), ~mask8(dropped < 0)));
}
#else
/* For each set of dropped lanes: where each value comes from, in four bits. */
#define BITS_IN_BYTE(byte) (((byte)*0x08040201U >> 3 & 0x11111111U) % 15)
#define PLACED(set, i) (i##U << 4 * (((set) >> i & 1 ? 7 : i) - BITS_IN_BYTE((set) % (1 << i))))
#define ORDER(set)                                                                                 \
    PLACED(set, 1) | PLACED(set, 2) | PLACED(set, 3) | PLACED(set, 4) | PLACED(set, 5) |           \
        PLACED(set, 6) | PLACED(set, 7)
#define ORDERS_4(set) ORDER(set), ORDER(set + 1), ORDER(set + 2), ORDER(set + 3)
#define ORDERS_16(set) ORDERS_4(set), ORDERS_4(set + 4), ORDERS_4(set + 8), ORDERS_4(set + 12)
#define ORDERS_32(n) ORDERS_16(32 * n), ORDERS_16(32 * n + 16)
__constant uint ORDERS[256] = {ORDERS_32(0), ORDERS_32(1), ORDERS_32(2), ORDERS_32(3),
                               ORDERS_32(4), ORDERS_32(5), ORDERS_32(6), ORDERS_32(7)};

INLINE uint8 without(uint8 values, int8 dropped) {
    return permute(values,
                   as_int8((uint8)(ORDERS[mask8(dropped < 0)]) >> 4 * as_uint8(EACH_CHILD)));
}
#endif

/* vstore4, vstore8 and vload8, which some compilers split up. */
#ifdef __clang__
typedef uint8 __attribute__((aligned(4))) unaligned_uint8;
#define STORE4(values, address) (*(unaligned_uint4 *)(address) = as_uint4(values))
#define STORE8(values, address) (*(unaligned_uint8 *)(address) = as_uint8(values))
#define LOAD8(address) (*(const unaligned_uint8 *)(address))
#else
#define STORE4(values, address) vstore4(values, 0, address)
#define STORE8(values, address) vstore8(values, 0, address)
#define LOAD8(address) vload8(0, address)
#endif

#endif
