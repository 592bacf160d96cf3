/* What the walks through the CPU layout keep for their rays: rows, and sorted stacks. */
#include "traverse/group.cl"
#include "traverse/wide_order.cl"

#if TREE_WIDTH == 8

DEFINE_WALK(real, truth)

/* A row of rays on their way. */
typedef struct walk_row {
    walk_real ray;
    whole near_plane[3];  /* byte offsets in a node */
    whole turned_axis[3]; /* byte offsets in a leaf */
    real t_min, reach;
    whole child, top; /* where the ray is, and its stack's last entry */
    whole first_part;
} walk_row;

#define NEAR_PLANE(k, inverse, type) (64 * (k) + (as_##type(inverse) >> 31 << 5))
#define TURNED_AXIS(k, axis) (16 * ((axis) + (k) < 2 ? (axis) + (k) + 1 : (axis) + (k)-2))

/* Once its rays are prepared. A packet has these once for all of its rays. */
INLINE void set_offsets(walk_row *row) {
    EACH_AXIS (k) {
        row->near_plane[k] = NEAR_PLANE(k, row->ray.inverse[k], whole);
        row->turned_axis[k] = TURNED_AXIS(k, as_whole(row->ray.axis));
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
        prepare_walk_real(ray);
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

INLINE const __global wide_node *wide_node_at(const scene *s, uint child) {
    return (const __global wide_node *)s->nodes + child;
}

#define AT_OFFSET(type, base, bytes)                                                               \
    (*(const __global type *)((const __global char *)(base) + (bytes)))

#endif
