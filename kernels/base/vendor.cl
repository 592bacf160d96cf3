/* Instructions that only NVIDIA's compiler offers, each with a portable twin. */
#include "base/math.cl"

#ifndef USES_PTX
#ifdef __NV_CL_C_VERSION
#define USES_PTX 1
#else
#define USES_PTX 0
#endif
#endif

/* 1 + byte i of `word` / 2^15. Placing the byte in a mantissa is quicker than converting it. */
INLINE float one_plus_byte(uint word, uint i) {
    uint bits = 0x3F800000U;
#if USES_PTX
    __asm__("prmt.b32 %0, %1, %0, %2;" : "+r"(bits) : "r"(word), "r"(0x7604 + 16 * i));
#else
    bits |= (word >> 8 * i & 0xFF) << 8;
#endif
    return as_float(bits);
}

#if USES_PTX

/* A bit for each of a warp's 32 lanes that are here together. */
INLINE uint lanes_here(void) {
    uint lanes;
    __asm__ volatile("activemask.b32 %0;" : "=r"(lanes));
    return lanes;
}

INLINE uint from_first_lane(uint lanes, uint value) {
    __asm__ volatile("shfl.sync.idx.b32 %0, %0, %1, 31, %2;"
                     : "+r"(value)
                     : "r"(lowest_bit(lanes)), "r"(lanes));
    return value;
}

INLINE bool is_same_in(uint lanes, uint value) {
    uint sharing, first = from_first_lane(lanes, value);
    __asm__ volatile("{ .reg .pred p; setp.eq.u32 p, %1, %2; vote.sync.ballot.b32 %0, p, %3; }"
                     : "=r"(sharing)
                     : "r"(first), "r"(value), "r"(lanes));
    return sharing == lanes;
}

#endif

/* How many of a warp's lanes are here together. Only speed may depend on it. The twin makes a count
 * up from `salt`, so that tests on any device take every branch that a warp would. */
INLINE uint busy_lanes(uint salt) {
#if USES_PTX
    return popcount(lanes_here());
#else
    return 1 + (salt * 0x9E3779B9U >> 27);
#endif
}

/* Whether a branch on `value` is known to keep the warp together. Only speed may depend on it. */
INLINE bool is_same_in_warp(uint value) {
#if USES_PTX
    return is_same_in(lanes_here(), value);
#elif defined(__x86_64__) || defined(__aarch64__)
    return true;
#else
    return false;
#endif
}

/* atomic_inc, for a counter that every work-item uses. One address takes about an update a cycle,
 * which is far too few, so one lane takes places for its whole warp. NVIDIA's compiler does that by
 * itself only where it can see that the lanes share the address. */
INLINE uint take_place(__global uint *counter) {
#if USES_PTX
    uint lanes = lanes_here(), below, first = 0;
    __asm__("mov.u32 %0, %%lanemask_lt;" : "=r"(below));
    if (is_same_in(lanes, (uint)(size_t)counter)) {
        if (!(lanes & below))
            first = atomic_add(counter, popcount(lanes));
        return from_first_lane(lanes, first) + popcount(lanes & below);
    }
#endif
    return atomic_inc(counter);
}
