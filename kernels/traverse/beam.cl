/* Bounds on all the rays of a packet, which rule out boxes and triangles for all at once (Boulos et
 * al., "Geometric and Arithmetic Culling Methods for Entire Ray Packets", 2006). */
#include "traverse/wide.cl"

#if GROUPED

/* The most that a shared direction may differ from the first ray's, over its main component. */
#define WIDEST_SPREAD 0.125f

/* A group's rays in the space of the tree that they are walking. */
typedef struct packet {
    walk_row rows[ROWS];
    size_t near_plane[3], turned_axis[3]; /* as in a row */
    uint first_part;
    /* No ray reaches a near plane sooner, or a far one later, than at plane * inverse + offset. */
    float near_inverse[3], near_offset[3], far_inverse[3], far_offset[3];
    /* In the turned axes, for each quarter of the lanes and four times over: a ray down their
     * middle, how far from it they are at `level`, and how much farther for each unit from there.
     */
    float level;
    float16 origin[2], shear[2], radius[2], spread[2];
} packet;

/* The least lane of each of four rows. */
INLINE float4 least_of(real a, real b, real c, real d) {
    real ab = at_most(MIX(a, b, 0, 4, 1, 5), MIX(a, b, 2, 6, 3, 7));
    real cd = at_most(MIX(c, d, 0, 4, 1, 5), MIX(c, d, 2, 6, 3, 7));
    real all = at_most(MIX(ab, cd, 0, 1, 4, 5), MIX(ab, cd, 2, 3, 6, 7));
#if ROW_WIDTH == 16
    float8 eight = LESSER(all.lo, all.hi);
#else
    float8 eight = all;
#endif
    return LESSER(eight.lo, eight.hi);
}

/* Those of `lanes` that run like the first of them. */
INLINE lane_set lanes_alike(const packet *p, lane_set lanes) {
    walker w = walker_of((walk_row *)p->rows, lowest_bit(lanes));
    lane_set strays = 0;
#pragma unroll
    for (uint row = 0; row < ROWS; row++) {
        const walk_real *ray = &p->rows[row].ray;
        truth differs = (ray->axis != OWN(int, ray.axis)) |
                        (fabs(ray->shear[0] - OWN(float, ray.shear[0])) > WIDEST_SPREAD) |
                        (fabs(ray->shear[1] - OWN(float, ray.shear[1])) > WIDEST_SPREAD);
        EACH_AXIS (k)
            differs |= as_truth(ray->inverse[k]) ^ as_int(OWN(float, ray.inverse[k]));
        strays |= row_bits(differs < 0, row);
    }
    return lanes & ~strays;
}

typedef struct range {
    real least, most;
} range;

/* Of one field of the rays of `lanes`, the first of which is `w`. */
#define RANGE_OF(field) range_of(&p->rows->ray.field, lanes, OWN(float, ray.field))
INLINE range range_of(const real *first_row, lane_set lanes, float first) {
    range all;
#pragma unroll
    for (uint row = 0; row < ROWS; row++) {
        real x = row_truth(lanes, row) ? *(const real *)((const walk_row *)first_row + row) : first;
        all.least = row ? at_most(x, all.least) : x, all.most = row ? at_least(x, all.most) : x;
    }
    return all;
}

/* The least and the most of `a`, then of `b`. */
INLINE float4 ends_of(range a, range b) {
    return least_of(a.least, -a.most, b.least, -b.most) * (float4)(1.0f, -1.0f, 1.0f, -1.0f);
}

#define QUARTER (LANES / 4)
typedef union quarters {
    real rows[ROWS];
    float16 each[4];
} quarters;

/* The least lane of each quarter, four times over. */
INLINE float16 least_by_quarter(const quarters *numbers) {
    const float16 *q = numbers->each;
    float16 ab = LESSER((float16)(q[0].lo, q[1].lo), (float16)(q[0].hi, q[1].hi));
    float16 cd = LESSER((float16)(q[2].lo, q[3].lo), (float16)(q[2].hi, q[3].hi));
    float16 all =
        LESSER((float16)(ab.s012389ab, cd.s012389ab), (float16)(ab.s4567cdef, cd.s4567cdef));
    all = LESSER(all, all.s23016745ab89efcd);
    return LESSER(all, all.s1032547698badcfe);
}

/* Sets the middle of each quarter's live numbers, and gives how far from it they lie. */
INLINE float16 center_quarters(const real numbers[ROWS], lane_set lanes, float16 *middle) {
    quarters own, negated;
#pragma unroll
    for (uint row = 0; row < ROWS; row++) {
        own.rows[row] = row_truth(lanes, row) ? numbers[row] : INFINITY;
        negated.rows[row] = row_truth(lanes, row) ? -numbers[row] : INFINITY;
    }
    float16 least = least_by_quarter(&own), most = -least_by_quarter(&negated);
    *middle = 0.5f * (least + most);
    return 0.5f * (most - least);
}

INLINE void bound_lanes(packet *p, lane_set lanes) {
    walker w = walker_of(p->rows, lowest_bit(lanes));
    float4 ends[3];
    float size = 0.0f, level = p->level = OWN(float, ray.turned_origin[2]);
    EACH_AXIS (k) {
        ends[k] = ends_of(RANGE_OF(origin[k]), RANGE_OF(inverse[k]));
        size = greater(size, greater(-ends[k].x, ends[k].y));
    }
    float padding = 32.0f * ROUNDING * size;
    EACH_AXIS (k) {
        bool goes_down = ends[k].z < 0.0f;
        float low = ends[k].x - padding, high = ends[k].y + padding;
        p->near_inverse[k] = goes_down ? ends[k].w : ends[k].z;
        p->far_inverse[k] = goes_down ? ends[k].z : ends[k].w;
        p->near_offset[k] = -(goes_down ? low : high) * p->near_inverse[k];
        p->far_offset[k] = -(goes_down ? high : low) * p->far_inverse[k];
        p->near_plane[k] = NEAR_PLANE(k, OWN(float, ray.inverse[k]), uint);
        p->turned_axis[k] = TURNED_AXIS(k, OWN(uint, ray.axis));
    }
#pragma unroll
    for (int k = 0; k < 2; k++) {
        real starts[ROWS], shears[ROWS];
#pragma unroll
        for (uint row = 0; row < ROWS; row++) {
            const walk_real *ray = &p->rows[row].ray;
            shears[row] = ray->shear[k];
            starts[row] = ray->turned_origin[k] + ray->shear[k] * (level - ray->turned_origin[2]);
        }
        p->radius[k] = center_quarters(starts, lanes, &p->origin[k]) + 2.0f * padding;
        p->spread[k] = center_quarters(shears, lanes, &p->shear[k]) + 32.0f * ROUNDING;
    }
}

/* Fills in the packet from its prepared rows, for rays that run alike. */
SHARED void bound_packet(packet *p, lane_set lanes, uint first_part) {
    if (lanes == ALL_LANES) /* which needs no masks */
        bound_lanes(p, ALL_LANES);
    else
        bound_lanes(p, lanes);
    p->first_part = first_part;
}

/* The child_keys of a node, for any of the rays, and a bit for each child that they meet. */
INLINE int8 cull_children(const packet *p, const __global wide_node *node, int reach, uint *met) {
    int8 enter = 0, leave = reach;
    EACH_AXIS (k) {
        float8 near = AT_OFFSET(float8, node, p->near_plane[k]);
        float8 far = AT_OFFSET(float8, node, p->near_plane[k] ^ 32);
        enter = latest(enter, as_int8(near * p->near_inverse[k] + p->near_offset[k]));
        leave = earliest(leave, as_int8(far * p->far_inverse[k] + p->far_offset[k]));
    }
    *met = mask8(enter <= leave);
    return child_keys(enter, enter > leave);
}

/* Bit 4 q + i says that some ray of quarter q may cross triangle i of a leaf. Each corner, as the
 * middle ray sees it, is within known bounds of where the others see it, and so is each edge
 * function. */
INLINE uint cull_triangles(const packet *p, const __global float4 *leaf) {
    float16 seen[3][2], slack[3][2];
    EACH_AXIS (corner) {
#define ALONG(k) AT_OFFSET(float4, leaf + 3 * corner, p->turned_axis[k]).s0123012301230123
        float16 depth = ALONG(2) - p->level;
#pragma unroll
        for (int k = 0; k < 2; k++) {
            seen[corner][k] = ALONG(k) - p->origin[k] - p->shear[k] * depth;
            slack[corner][k] = p->radius[k] + p->spread[k] * fabs(depth) +
                               32.0f * ROUNDING * fabs(seen[corner][k]);
        }
#undef ALONG
    }
    int16 all_above = -1, all_below = -1;
    EACH_AXIS (i) {
        const float16 *a = seen[i], *b = seen[(i + 1) % 3], *da = slack[i],
                      *db = slack[(i + 1) % 3];
        float16 edge = a[0] * b[1] - a[1] * b[0];
        float16 error = da[0] * (fabs(b[1]) + db[1]) + fabs(a[0]) * db[1] +
                        (da[1] * (fabs(b[0]) + db[0]) + fabs(a[1]) * db[0]);
        all_above &= edge >= -error, all_below &= edge <= error;
    }
    return mask16(all_above | all_below);
}

/* True only if no ray that lies between those of `lanes` can hit anything. */
SHARED bool is_beam_clear(const scene *s, const group *g, lane_set lanes) {
    packet p;
    start_rows(g, lanes, true, p.rows);
    if (lanes_alike(&p, lanes) != lanes)
        return false;
    bound_packet(&p, lanes, 0);
    uint stack[WIDE_STACK_SIZE];
    stack[0] = s->root;
    for (size_t top = 1; top;) {
        uint child = stack[--top];
        if (is_node(child)) {
            const __global wide_node *node = wide_node_at(s, child);
            uint met;
            int8 keys = cull_children(&p, node, as_int(INFINITY), &met);
            STORE8(without(*(const __global uint8 *)node->children, keys), stack + top);
            top += popcount(met);
        } else if (CHILD_KIND(child) != KIND_TRIANGLE || cull_triangles(&p, block_at(s, child))) {
            return false;
        }
    }
    return true;
}

#endif
