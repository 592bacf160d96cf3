/* What the walks through the CPU layout keep for their rays: rows, and sorted stacks. */
#include "traverse/group.cl"

#if TREE_WIDTH == 8

DEFINE_WALK(real, truth)

#define EACH_CHILD ((int8)(0, 1, 2, 3, 4, 5, 6, 7))

/* A row of rays on their way. */
typedef struct walk_row {
    walk_real ray;
    whole near_plane[3];  /* byte offsets in a node */
    whole turned_axis[3]; /* byte offsets in a leaf */
    real t_min, reach;
    whole child, top; /* where the ray is, and its stack's last entry */
    whole first_part;
} walk_row;

INLINE void prepare_row(walk_row *row) {
    prepare_walk_real(&row->ray);
    EACH_AXIS (k) {
        row->near_plane[k] = 64 * k + index_if(row->ray.inverse[k] < 0.0f, 32);
        whole axis = as_whole(row->ray.axis) + (k + 1);
        row->turned_axis[k] = 16 * (axis - index_if(axis > 2, 3));
    }
}

/* Idle lanes follow the first ray, so that they hold nothing slow or misleading. */
SHARED void start_rows(const group *g, lane_set lanes, bool idle_rows_too, walk_row *rows) {
    uint first = lowest_bit(lanes);
    FOR_EACH_ROW (row, idle_rows_too ? ALL_LANES : lanes) {
        truth is_live = row_truth(lanes, row);
        walk_real *ray = &rows[row].ray;
        EACH_AXIS (k) {
            ray->origin[k] = is_live ? IN_ROW(const real, g->origin[k], row) : g->origin[k][first];
            ray->direction[k] =
                is_live ? IN_ROW(const real, g->direction[k], row) : g->direction[k][first];
        }
        prepare_row(&rows[row]);
    }
}

/* A ray's own lane of row 0's fields: `walker` points as far past the rows' start as they lie. */
typedef char *walker;
#define OWN(type, field) (*(type *)(w + (size_t) & ((walk_row *)0)->field))

#if GROUPED
/* One load, where working it out takes five instructions at every step of every ray. */
#define OFFSET_OF(lane) (lane) / ROW_WIDTH * sizeof(walk_row) + (lane) % ROW_WIDTH * sizeof(float)
#define EIGHT_OFFSETS(n)                                                                           \
    OFFSET_OF(8 * n), OFFSET_OF(8 * n + 1), OFFSET_OF(8 * n + 2), OFFSET_OF(8 * n + 3),            \
        OFFSET_OF(8 * n + 4), OFFSET_OF(8 * n + 5), OFFSET_OF(8 * n + 6), OFFSET_OF(8 * n + 7)
__constant uint LANE_OFFSETS[LANES] = {LIST_OF_8(EIGHT_OFFSETS)};
#define walker_of(rows, lane) ((walker)(rows) + LANE_OFFSETS[lane])
#else
#define walker_of(rows, lane) ((walker)(rows))
#endif

/* Children to visit, under the bits of their distances. Each lane has a stretch. */
typedef struct stacks {
    uint children[LANES * WIDE_STACK_SIZE];
    int distances[LANES * WIDE_STACK_SIZE];
} stacks;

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

/* Farthest first, and misses last: a bitonic sorting network, for each eight keys. */
#define DEFINE_SORT(name, type, EXCHANGE)                                                          \
    INLINE type name(type keys) {                                                                  \
        EXCHANGE(1, s10325476, s1032547698badcfe);                                                 \
        EXCHANGE(2, s32107654, s32107654ba98fedc);                                                 \
        EXCHANGE(1, s10325476, s1032547698badcfe);                                                 \
        EXCHANGE(4, s76543210, s76543210fedcba98);                                                 \
        EXCHANGE(2, s23016745, s23016745ab89efcd);                                                 \
        EXCHANGE(1, s10325476, s1032547698badcfe);                                                 \
        return keys;                                                                               \
    }
#define EXCHANGE(places, bit, partners)                                                            \
    keys = (places & bit) == 0 ? GREATER(keys, keys.partners) : LESSER(keys, keys.partners)
#define EXCHANGE_8(bit, partners, unused) EXCHANGE(EACH_CHILD, bit, partners)
#define EXCHANGE_16(bit, unused, partners) EXCHANGE((int16)(EACH_CHILD, EACH_CHILD), bit, partners)
DEFINE_SORT(sort_keys, int8, EXCHANGE_8)
DEFINE_SORT(sort_two, int16, EXCHANGE_16)

INLINE uint8 permute(uint8 values, int8 keys) {
#if defined(__clang__) && defined(__AVX2__)
    return as_uint8(__builtin_ia32_permvarsi256(as_int8(values), keys));
#else
    return shuffle(values, as_uint8(keys));
#endif
}

/* Moves the values that are not dropped to the front, in their order. */
INLINE uint8 without(uint8 values, int8 dropped) {
#if defined(__clang__) && defined(__AVX512VL__)
    return as_uint8(
        __builtin_ia32_compresssi256_mask(as_int8(values), as_int8(values), ~mask8(dropped)));
#else
    return permute(values, sort_keys(child_keys(8 * (7 - EACH_CHILD), dropped)));
#endif
}

/* vstore8 and vload8, which some compilers split up. */
#ifdef __clang__
typedef uint8 __attribute__((aligned(4))) unaligned_uint8;
#define STORE8(values, address) (*(unaligned_uint8 *)(address) = as_uint8(values))
#define LOAD8(address) (*(const unaligned_uint8 *)(address))
#else
#define STORE8(values, address) vstore8(values, 0, address)
#define LOAD8(address) vload8(0, address)
#endif

INLINE const __global wide_node *wide_node_at(const scene *s, uint child) {
    return (const __global wide_node *)s->nodes + child;
}

#define AT_OFFSET(type, base, bytes)                                                               \
    (*(const __global type *)((const __global char *)(base) + (bytes)))

#endif
