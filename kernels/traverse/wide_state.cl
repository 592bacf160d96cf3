/* What the walks through the CPU layout keep for their rays: rows of eight, and sorted stacks. */
#include "traverse/group.cl"

#if TREE_WIDTH == 8

DEFINE_WALK(float8, int8)

#if GROUPED
#define ROW(type, array, row) (((type *)(array))[row])
#else
#define ROW(type, array, row) ((type)((array)[0]))
#endif

#define EACH_LANE ((int8)(0, 1, 2, 3, 4, 5, 6, 7))

INLINE int8 row_lanes(uint lanes, uint row) {
    return ((int8)(lanes >> 8 * row) & (int8)(1, 2, 4, 8, 16, 32, 64, 128)) != 0;
}

/* Eight rays on their way. */
typedef struct walk_row {
    walk_float8 ray;
    uint8 near_plane[3];  /* byte offsets in a node */
    uint8 turned_axis[3]; /* byte offsets in a leaf */
    int8 t_min, reach;    /* the bits of floats */
    uint8 top;            /* the stack entry that the ray is at */
    uint8 first_part;
} walk_row;

INLINE void prepare_row(walk_row *row) {
    prepare_walk_float8(&row->ray);
#pragma unroll
    for (int k = 0; k < 3; k++) {
        row->near_plane[k] = as_uint8(64 * k + ((row->ray.inverse[k] < 0.0f) & 32));
        int8 axis = row->ray.axis + (k + 1);
        row->turned_axis[k] = as_uint8(16 * (axis - ((axis > 2) & 3)));
    }
}

/* Idle lanes follow the first ray, so that they hold nothing slow or misleading. */
SHARED void start_rows(const group *g, uint lanes, bool idle_rows_too, walk_row *rows) {
    uint first = lowest_bit(lanes);
    FOR_EACH_ROW (row, idle_rows_too ? ALL_LANES : lanes) {
        int8 is_live = row_lanes(lanes, row);
        walk_float8 *ray = &rows[row].ray;
#pragma unroll
        for (int k = 0; k < 3; k++) {
            ray->origin[k] = is_live ? ROW(float8, g->origin[k], row) : g->origin[k][first];
            ray->direction[k] =
                is_live ? ROW(float8, g->direction[k], row) : g->direction[k][first];
        }
        prepare_row(&rows[row]);
    }
}

/* A ray's own lane of row 0's fields: `walker` points as far past the rows' start as they lie. */
typedef char *walker;
#define OWN(type, field) (*(type *)(w + (size_t) & ((walk_row *)0)->field))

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
    return (distances & ~7) | EACH_LANE | missed;
}

INLINE uint count_met(int8 keys) {
    return 8 - popcount(mask8(keys < 0));
}

/* Farthest first, and misses last: a bitonic sorting network. */
INLINE int8 sort_keys(int8 keys) {
#define EXCHANGE(partners, takes_greater)                                                          \
    keys = (EACH_LANE & takes_greater) == 0 ? latest(keys, keys.partners)                          \
                                            : earliest(keys, keys.partners)
    EXCHANGE(s10325476, 1);
    EXCHANGE(s32107654, 2);
    EXCHANGE(s10325476, 1);
    EXCHANGE(s76543210, 4);
    EXCHANGE(s23016745, 2);
    EXCHANGE(s10325476, 1);
#undef EXCHANGE
    return keys;
}

INLINE uint8 permute(uint8 values, int8 keys) {
#if defined(__clang__) && defined(__AVX2__)
    return as_uint8(__builtin_ia32_permvarsi256(as_int8(values), keys));
#else
    return shuffle(values, as_uint8(keys));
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
