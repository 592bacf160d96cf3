/* Each lane's words from a buffer. Words are loaded as integers and only then taken for floats:
 * an id or a flag is a denormal or a NaN as a float, which a device may flush. */
#include "base/row.cl"

/* Four words in a row, which cost little more to load than one. */
typedef struct quad {
    whole x, y, z, w;
} quad;

/* vload4, which some compilers split up. */
#ifdef __clang__
typedef uint4 __attribute__((aligned(4))) unaligned_uint4;
#define LOAD4(address) (*(const __global unaligned_uint4 *)(address))
#else
#define LOAD4(address) vload4(0, address)
#endif

/* A row finds all its offsets with one product. They count words, as no buffer has 2^32 of those.
 */
#define OFFSETS_OF(index, stride) ((index) * (uint)((stride) / sizeof(uint)))
#define ITEM_AT(i) ((const __global uint *)base + LANE(uint, offsets, i))

/* The word `index` items of `stride` bytes past `base`. */
INLINE whole gather_word(const __global void *base, whole index, size_t stride) {
    whole offsets = OFFSETS_OF(index, stride);
#if GROUPED
    /* Volatile, or a compiler would use the processor's gathers, which are slower. */
    return (whole)(LIST_OF_LANES(*(const volatile __global uint *)ITEM_AT));
#else
    return *ITEM_AT(0);
#endif
}

#ifdef __clang__
#define SHUFFLE(a, b, lanes) __builtin_shufflevector(a, b, lanes)
#else
#define SHUFFLE(a, b, lanes) shuffle2(a, b, (whole)(lanes))
#endif

/* Each four lanes, picked from those four of `a`, which count 0 to 3, and of `b`, 4 to 7. */
#define MIXED(first, i) ((first) + (i) % 4 + (i) / 4 * ROW_WIDTH)
#define MIXED_4(first, i, j, k, l)                                                                 \
    MIXED(first, i), MIXED(first, j), MIXED(first, k), MIXED(first, l)
#define MIXED_8(first, i, j, k, l) MIXED_4(first, i, j, k, l), MIXED_4(first + 4, i, j, k, l)
#define MIXED_16(first, i, j, k, l) MIXED_8(first, i, j, k, l), MIXED_8(first + 8, i, j, k, l)
#define MIX(a, b, i, j, k, l) SHUFFLE(a, b, JOIN(MIXED_, ROW_WIDTH)(0, i, j, k, l))

INLINE quad gather_quad(const __global void *base, whole index, size_t stride) {
    whole offsets = OFFSETS_OF(index, stride);
#if GROUPED
#define ITEM(i) LOAD4(ITEM_AT(i))
#if ROW_WIDTH == 16
#define EVERY_FOURTH(i) (whole)(ITEM(i), ITEM(i + 4), ITEM(i + 8), ITEM(i + 12))
#else
#define EVERY_FOURTH(i) (whole)(ITEM(i), ITEM(i + 4))
#endif
    whole a = EVERY_FOURTH(0), b = EVERY_FOURTH(1), c = EVERY_FOURTH(2), d = EVERY_FOURTH(3);
#if defined(__clang__) && (defined(__AVX512F__) || (defined(__AVX2__) && ROW_WIDTH == 8))
    /* Or the compiler would load the words that are used in ones and twos. */
    __asm__("" : "+v"(a), "+v"(b), "+v"(c), "+v"(d));
#endif
#undef EVERY_FOURTH
#undef ITEM
    whole ab_xy = MIX(a, b, 0, 4, 1, 5), ab_zw = MIX(a, b, 2, 6, 3, 7);
    whole cd_xy = MIX(c, d, 0, 4, 1, 5), cd_zw = MIX(c, d, 2, 6, 3, 7);
    quad words = {MIX(ab_xy, cd_xy, 0, 1, 4, 5), MIX(ab_xy, cd_xy, 2, 3, 6, 7),
                  MIX(ab_zw, cd_zw, 0, 1, 4, 5), MIX(ab_zw, cd_zw, 2, 3, 6, 7)};
#else
    const __global uint *item = ITEM_AT(0);
    quad words = {item[0], item[1], item[2], item[3]};
#endif
    return words;
}

/* For items on multiples of 16 bytes, which a GPU loads with one instruction. */
INLINE quad gather_aligned(const __global void *base, whole index, size_t stride) {
#if GROUPED
    return gather_quad(base, index, stride);
#else
    uint4 item = ((const __global uint4 *)((const __global char *)base + index * stride))[0];
    quad words = {item.x, item.y, item.z, item.w};
    return words;
#endif
}

#undef ITEM_AT
#undef OFFSETS_OF

INLINE tuple as_tuple(quad words) {
    return tuple_of(vec_of(as_real(words.x), as_real(words.y), as_real(words.z)), as_real(words.w));
}

/* ---- Arrays ---- */

INLINE real gather(const __global void *floats, whole index, size_t stride) {
    return as_real(gather_word(floats, index, stride));
}

INLINE tuple gather4(const __global void *floats, whole index, size_t stride) {
    return as_tuple(gather_quad(floats, index, stride));
}

INLINE whole word_at(const __global uint *words, whole offset) {
    return gather_word(words, offset, sizeof *words);
}

INLINE quad words_at(const __global uint *words, whole offset) {
    return gather_quad(words, offset, sizeof *words);
}

INLINE tuple floats_at(const __global uint *words, whole offset) {
    return as_tuple(words_at(words, offset));
}

INLINE void fetch_words_ahead(const __global uint *words, whole offset) {
#pragma unroll
    for (int i = 0; i < ROW_WIDTH; i++)
        fetch_ahead(words + LANE(uint, offset, i), sizeof *words);
}

/* ---- Records ---- */

/* A row that sees one object reads its record once. */
INLINE quad record_quad(const __global void *first, whole index, size_t stride) {
#if GROUPED
    if (__builtin_expect(!some(index != index.s0), 1)) {
        const __global uint *own =
            (const __global uint *)((const __global char *)first + index.s0 * stride);
        quad words = {own[0], own[1], own[2], own[3]};
        return words;
    }
#endif
    return gather_aligned(first, index, stride);
}

/* A field is read with the aligned quad that holds it. The compiler loads that once for all the
 * fields read from it, if nothing is stored through a pointer in between. */
INLINE whole whole_field(const __global uint *field, uint place, whole index, size_t stride) {
    quad words = record_quad(field - place, index, stride);
    return place == 0 ? words.x : place == 1 ? words.y : place == 2 ? words.z : words.w;
}

INLINE real real_field(const __global float *field, uint place, whole index, size_t stride) {
    return as_real(whole_field((const __global uint *)field, place, index, stride));
}

INLINE tuple tuple_field(const __global float *field, uint place, whole index, size_t stride) {
    return as_tuple(record_quad(field, index, stride));
}

/* A field's place in its quad. It does not compile if that is above `last`, or if the records are
 * not made of whole quads. */
#define PLACE_IN_QUAD(records, field) (__builtin_offsetof(__typeof__(*(records)), field) / 4 % 4)
#define CHECKED_PLACE(records, field, last)                                                        \
    (PLACE_IN_QUAD(records, field) *                                                               \
     sizeof(                                                                                       \
         char[sizeof *(records) % 16 == 0 && PLACE_IN_QUAD(records, field) <= (last) ? 1 : -1]))

/* A field of each lane's record: an unsigned, a float, or an array of three or four floats. */
#define READ_WHOLE(records, index, field)                                                          \
    whole_field(&(records)->field, CHECKED_PLACE(records, field, 3), index, sizeof *(records))
#define READ_REAL(records, index, field)                                                           \
    real_field(&(records)->field, CHECKED_PLACE(records, field, 3), index, sizeof *(records))
#define READ_TUPLE(records, index, field)                                                          \
    tuple_field((records)->field, CHECKED_PLACE(records, field, 0), index, sizeof *(records))
#define READ_VEC(records, index, field) READ_TUPLE(records, index, field).xyz
