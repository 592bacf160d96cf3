/* Instructions that only NVIDIA's compiler offers, each with a portable twin. */
#include "base/math.cl"

#ifndef USES_PTX
#ifdef __NV_CL_C_VERSION
#define USES_PTX 1
#else
#define USES_PTX 0
#endif
#endif

/* 1 + byte i of `word` / 2^15. Placing the byte in a mantissa is quicker than converting it. A dot
 * product can place it too, from compute capability 6.1, and leaves the integer unit free. */
INLINE float one_plus_byte(uint word, uint i, bool by_dot_product) {
    uint bits = 0x3F800000U;
#if USES_PTX
    uint weights = 256U << 16 * (i % 2);
    if (by_dot_product && i < 2)
        __asm__("dp2a.lo.u32.u32 %0, %1, %2, %0;" : "+r"(bits) : "r"(weights), "r"(word));
    else if (by_dot_product)
        __asm__("dp2a.hi.u32.u32 %0, %1, %2, %0;" : "+r"(bits) : "r"(weights), "r"(word));
    else
        __asm__("prmt.b32 %0, %1, %0, %2;" : "+r"(bits) : "r"(word), "r"(0x7604 + 16 * i));
#else
    bits |= (word >> 8 * i & 0xFF) << 8;
#endif
    return as_float(bits);
}

/* How many of a warp's 32 lanes are here together. Only speed may depend on it. The twin makes a
 * count up from `salt`, so that tests on any device take every branch that a warp would. */
INLINE uint busy_lanes(uint salt) {
#if USES_PTX
    uint lanes;
    __asm__ volatile("activemask.b32 %0;" : "=r"(lanes));
    return popcount(lanes);
#else
    return 1 + (salt * 0x9E3779B9U >> 27);
#endif
}
