/* Whether a point is inside anything, by the rule of docs/queries.md: the surfaces that cross the
 * three lines through it along the axes are counted, on either side of it. */
#include "traverse/browse.cl"

/* A triangle that the builder has cut lies in several leaves, so crossings are remembered by their
 * keys, and each counts once. A line with more than this many is walked again for each range of
 * keys.
 */
#define REMEMBERED 64

/* The crossings of one half line. Each counts as a number that is random for its object, so that
 * one word says whether any object's crossings fail to cancel. */
typedef struct tally {
    uint winding; /* by their sides */
    uint parity;  /* in pairs */
} tally;

typedef struct line_count {
    tally halves[2];
    bool is_in_solid;
    uint first_key, last_key, count; /* of this walk, which stops once it counts too many */
    const __global uint *roles;
} line_count;

/* The edge function of the origin, and its sign for an origin that is moved by (e, e^2) for a tiny
 * e. So no line meets an edge or a corner (Edelsbrunner and Muecke, "Simulation of Simplicity"). */
INLINE batch side_of_edge(const batch a[3], const batch b[3], batch *value) {
    *value = DIFFERENCE_OF_PRODUCTS(a[0], b[1], a[1], b[0]);
    return *value != 0.0f ? *value : (a[1] != b[1] ? a[1] - b[1] : b[0] - a[0]);
}

/* With the line along the last axis. */
INLINE void corner_for_line(const probe *at, int axis, const batch *corner, batch turned[3]) {
    batch v[3];
    toward_corner(at, corner, v);
    EACH_AXIS (k)
        turned[k] = axis == 0 ? v[(k + 1) % 3] : (axis == 1 ? v[(k + 2) % 3] : v[k]);
}

INLINE bool is_mirrored(const probe *at) {
    if (!is_in_instance(at))
        return false;
    matrix m = at->placement->to_world;
    float sum = 0.0f;
    EACH_AXIS (k)
        sum += m[0][k] *
               (m[1][(k + 1) % 3] * m[2][(k + 2) % 3] - m[1][(k + 2) % 3] * m[2][(k + 1) % 3]);
    return sum < 0.0f;
}

INLINE void count_crossing(const scene *s, const probe *at, primitive_ids ids, bool is_ahead,
                           bool faces_ahead, line_count *line, uint *seen) {
    uint part = ids.part + (is_in_instance(at) ? at->placement->first_part : 0);
    uint roles = line->roles ? line->roles[2 * part] : NONE;
    uint role =
        roles == NONE ? 0 : line->roles[roles + ids.primitive / 16] >> 2 * (ids.primitive % 16) & 3;
    if (role == FACE_SKIPPED)
        return;
    faces_ahead = faces_ahead != (role == FACE_REVERSED);
    uint mark =
        ((line->roles ? line->roles[2 * part + 1] : s->parts[part].object) + 1) * 0x9E3779B1U;
    uint key = (part * 0x85EBCA6BU + ids.primitive) * 0x9E3779B1U;
    if (key < line->first_key || key > line->last_key)
        return;
    for (uint i = 0; i < min(line->count, (uint)REMEMBERED); i++)
        if (seen[i] == key)
            return;
    seen[line->count++ % REMEMBERED] = key;
    mark = (mark ^ mark >> 15) * 0x85EBCA6BU | 1;
    uint step = (faces_ahead == is_ahead) != is_mirrored(at) ? mark : 0U - mark;
    for (int side = 0; side < 2; side++) {
        line->halves[side].winding += side == is_ahead && role != FACE_SIDELESS ? step : 0;
        line->halves[side].parity ^= side == is_ahead ? mark : 0;
    }
}

INLINE uint cross_batch(const scene *s, const probe *at, int axis, uint child, line_count *line,
                        uint *seen) {
    batch numbers[MOST_NUMBERS], a[3], b[3], c[3], weights[3];
    uint row = child & CHILD_INDEX;
    FOR_SOLID_IN (child, kind) {
        uint next = load_batch(s, kind, row, numbers);
        batch radius = toward_core(at, kind, numbers, a, b);
        line->is_in_solid |= batch_bits(DOT(a, a) < radius * radius) != 0;
        return next;
    }
    uint next = load_batch(s, KIND_TRIANGLE, row, numbers);
    corner_for_line(at, axis, numbers, a);
    corner_for_line(at, axis, numbers + 3, b);
    corner_for_line(at, axis, numbers + 6, c);
    batch first = side_of_edge(b, c, weights), second = side_of_edge(c, a, weights + 1),
          third = side_of_edge(a, b, weights + 2);
    uint facing = batch_bits((first > 0.0f) & (second > 0.0f) & (third > 0.0f));
    uint averted = batch_bits((first < 0.0f) & (second < 0.0f) & (third < 0.0f));
    uint rising = batch_bits(weights[0] * a[2] + weights[1] * b[2] + weights[2] * c[2] > 0.0f);
    FOR_EACH_BIT (i, facing | averted)
        count_crossing(s, at, ids_in(s, KIND_TRIANGLE, row, i), (rising ^ averted) >> i & 1,
                       facing >> i & 1, line, seen);
    return next;
}

/* 0 for the boxes that the line meets, and 1 for the others. */
INLINE fan boxes_missed(child_boxes boxes, const probe *at, const float inverse[3]) {
    float padding =
        is_in_instance(at)
            ? 32 * ROUNDING * (fabs(at->point[0]) + fabs(at->point[1]) + fabs(at->point[2]))
            : 0.0f;
    fan enter = -INFINITY, leave = INFINITY;
    EACH_AXIS (k) {
        fan low = (boxes.low[k] - at->point[k] - padding) * inverse[k];
        fan high = (boxes.high[k] - at->point[k] + padding) * inverse[k];
        enter = GREATER(enter, inverse[k] < 0.0f ? high : low);
        leave = LESSER(leave, inverse[k] < 0.0f ? low : high);
    }
    return enter <= leave ? (fan)(0.0f) : (fan)(1.0f);
}

INLINE void aim_line(const probe *at, int axis, float inverse[3]) {
    EACH_AXIS (k) {
        float part = is_in_instance(at) ? at->placement->to_local[k][axis] : (float)(k == axis);
        inverse[k] = 1.0f / (fabs(part) > 1e-20f ? part : 1e-20f);
    }
}

INLINE line_count walk_line(const scene *s, line_count line, float3 point, int axis,
                            pending *stack) {
    uint seen[REMEMBERED];
    probe at = probe_for(s, point, LEAVE_INSTANCE);
    float inverse[3];
    aim_line(&at, axis, inverse);
    stack->children[0] = s->root;
    for (int count = 1; count > 0 && !line.is_in_solid && line.count <= REMEMBERED;) {
        uint child = stack->children[--count];
        if (is_node(child)) {
            count = push_children(s, child, boxes_missed(boxes_under(s, child), &at, inverse), 1.0f,
                                  stack, count);
        } else if (HAS(INSTANCES) && child >= CHILD_INSTANCE) {
            at = probe_for(s, point, child);
            aim_line(&at, axis, inverse);
            for (int i = 0; at.placement && i < 2; i++)
                stack->children[count++] = i ? at.placement->root : LEAVE_INSTANCE;
        } else {
            for (uint next = 1; next; child = (child & ~CHILD_INDEX) | next)
                next = cross_batch(s, &at, axis, child, &line, seen);
        }
    }
    return line;
}

INLINE line_count count_line(const scene *s, const __global uint *roles, float3 point, int axis,
                             pending *stack) {
    line_count line = {{{0, 0}, {0, 0}}, false, 0, UINT_MAX, 0, roles};
    for (;;) {
        line_count more = walk_line(s, line, point, axis, stack);
        uint range = line.last_key - line.first_key;
        if (more.is_in_solid || (more.count <= REMEMBERED && more.last_key == UINT_MAX))
            return more;
        if (more.count > REMEMBERED) {
            line.last_key = line.first_key + range / 2;
        } else {
            line = more, line.count = 0;
            line.first_key += range + 1, line.last_key += range + 1;
        }
    }
}

INLINE bool is_inside(const scene *s, const __global uint *roles, float3 point, pending *stack) {
    uint odd = 0, open = 0, firsts[2], alike[2] = {0, 0};
    for (int axis = 0; axis < 3 && open < 2; axis++) {
        line_count line = count_line(s, roles, point, axis, stack);
        if (line.is_in_solid)
            return true;
        if (axis == 0)
            firsts[0] = line.halves[0].winding, firsts[1] = line.halves[1].winding;
#pragma unroll
        for (int side = 0; side < 2; side++) {
            tally own = line.halves[side];
            odd += own.parity != 0;
            open += own.winding == 0 && own.parity == 0;
            alike[0] += own.winding == firsts[0], alike[1] += own.winding == firsts[1];
        }
    }
    return open < 2 && (odd >= 5 || (firsts[0] && alike[0] >= 5) || (firsts[1] && alike[1] >= 5));
}
