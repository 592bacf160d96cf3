/* The search for the nearest point of any surface: depth first, nearer children first, and never
 * into a box that is farther than the best so far. */
#include "geometry/ellipsoid.cl"
#include "traverse/browse.cl"

/* What distances in the probe's space are worth in the world. */
typedef struct metric {
    /* The sum of these times the squares of a vector's parts is at most its squared length in the
     * world, and equal to it unless the instance shears. */
    float weights[3];
    bool is_stretched;
} metric;

INLINE metric metric_at(const probe *at) {
    metric worth = {{1.0f, 1.0f, 1.0f}, false};
    if (!is_in_instance(at))
        return worth;
    matrix m = at->placement->to_local;
    float units[3];
    EACH_AXIS (k)
        units[k] = 1.0f / sqrt(DOT(m[k], m[k]));
    /* Gershgorin's bound on how much the rows, at unit length, can lengthen a vector. */
    float shear = 0.0f;
    EACH_AXIS (k)
        shear += fabs(DOT(m[k], m[(k + 1) % 3])) * units[k] * units[(k + 1) % 3];
    EACH_AXIS (k)
        worth.weights[k] = units[k] * units[k] / (1.0f + shear);
    worth.is_stretched =
        shear + (fabs(units[1] - units[0]) + fabs(units[2] - units[0])) / units[0] > 64 * ROUNDING;
    return worth;
}

INLINE fan box_distances(child_boxes boxes, const probe *at, const metric *worth) {
    fan sum = 0.0f;
    EACH_AXIS (k) {
        fan gap = GREATER(boxes.low[k] - at->point[k], at->point[k] - boxes.high[k]);
        gap = GREATER(gap, (fan)(0.0f));
        sum += gap * gap * (HAS(INSTANCES) ? worth->weights[k] : 1.0f);
    }
    return sum;
}

/* A point of each primitive of a batch, from the probe and in the world. */
typedef struct candidate {
    batch v[3], distance2;
} candidate;

INLINE void keep_nearer(candidate *best, const batch v[3]) {
    batch distance2 = DOT(v, v);
    batch_truth is_nearer = distance2 < best->distance2;
    EACH_AXIS (k)
        best->v[k] = is_nearer ? v[k] : best->v[k];
    best->distance2 = is_nearer ? distance2 : best->distance2;
}

INLINE void try_edge(candidate *best, const batch start[3], const batch span[3]) {
    batch along = unit_clamp(-DOT(start, span) / DOT(span, span)), v[3];
    EACH_AXIS (k)
        v[k] = start[k] + along * span[k];
    keep_nearer(best, v);
}

#define CROSS(a, b)                                                                                \
    { a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0] }

/* Every point that is tried lies on the triangle, so a sliver can never seem too near. */
INLINE candidate nearest_of_triangles(const probe *at, const batch *corners) {
    batch a[3], b[3], ab[3], ac[3], bc[3];
    toward_corner(at, corners, a);
    EACH_AXIS (k)
        ab[k] = corners[3 + k] - corners[k], ac[k] = corners[6 + k] - corners[k];
    turn_outward(at, ab), turn_outward(at, ac);
    EACH_AXIS (k)
        b[k] = a[k] + ab[k], bc[k] = ac[k] - ab[k];
    batch n[3] = CROSS(ab, ac), around[3] = CROSS(a, n), scale = 1.0f / DOT(n, n);
    batch u = DOT(ac, around) * scale, v = -DOT(ab, around) * scale;
    candidate best;
    EACH_AXIS (k)
        best.v[k] = a[k] + u * ab[k] + v * ac[k];
    best.distance2 =
        ((u >= 0.0f) & (v >= 0.0f) & (u + v <= 1.0f)) ? DOT(best.v, best.v) : (batch)(INFINITY);
    try_edge(&best, a, ab), try_edge(&best, a, ac), try_edge(&best, b, bc);
    return best;
}

INLINE float3 lane_of(const batch v[3], int i) {
    return (float3)(LANE(const float, v[0], i), LANE(const float, v[1], i),
                    LANE(const float, v[2], i));
}

INLINE candidate nearest_of_stretched(const probe *at, uint kind, const batch *numbers) {
    matrix m = at->placement->to_world, inverse = at->placement->to_local;
    stretch by;
    EACH_AXIS (k) {
        by.columns[k] = (float3)(m[0][k], m[1][k], m[2][k]);
        by.inverse_rows[k] = (float3)(inverse[k][0], inverse[k][1], inverse[k][2]);
    }
    batch starts[3], radii = numbers[kind_numbers(kind) - 1];
    toward_corner(at, numbers, starts);
    candidate best;
    for (int i = 0; i < BATCH_SIZE; i++) {
        float3 from = lane_of(starts, i);
        float r = LANE(float, radii, i);
        from += kind == KIND_SPHERE
                    ? nearest_on_ellipsoid(r * by.columns[0], r * by.columns[1], r * by.columns[2],
                                           -from, false)
                    : nearest_on_stretched_capsule(
                          &by, lane_of(numbers + 3, i) - lane_of(numbers, i), r, -from);
        LANE(float, best.v[0], i) = from.x;
        LANE(float, best.v[1], i) = from.y;
        LANE(float, best.v[2], i) = from.z;
    }
    best.distance2 = DOT(best.v, best.v);
    return best;
}

INLINE candidate nearest_of_solids(const probe *at, const metric *worth, uint kind,
                                   const batch *numbers) {
    if (is_in_instance(at) && worth->is_stretched)
        return nearest_of_stretched(at, kind, numbers);
    batch v[3], span[3], radius = toward_core(at, kind, numbers, v, span);
    /* From on the core, or so near that rounding hides the side, any way across it serves. */
    batch_truth is_lost = DOT(v, v) <= 0x1p-40f * (radius * radius + DOT(span, span));
    batch_truth is_level = fabs(span[0]) > fabs(span[2]), is_end = DOT(span, span) == 0.0f;
    batch across[3] = {is_level ? -span[1] : (is_end ? radius : (batch)(0.0f)),
                       is_level ? span[0] : -span[2], is_level ? (batch)(0.0f) : span[1]};
    batch slip = is_end ? (batch)(0.0f) : DOT(v, span) / DOT(span, span);
    EACH_AXIS (k)
        across[k] = is_lost ? across[k] : v[k] - slip * span[k];
    batch step = radius / sqrt(DOT(across, across));
    candidate best;
    EACH_AXIS (k)
        best.v[k] = v[k] - step * across[k];
    turn_outward(at, best.v);
    best.distance2 = DOT(best.v, best.v);
    return best;
}

INLINE candidate nearest_of(const scene *s, const probe *at, const metric *worth, uint child,
                            uint *next) {
    batch numbers[MOST_NUMBERS];
    FOR_SOLID_IN (child, kind) {
        *next = load_batch(s, kind, child & CHILD_INDEX, numbers);
        return nearest_of_solids(at, worth, kind, numbers);
    }
    *next = load_batch(s, KIND_TRIANGLE, child & CHILD_INDEX, numbers);
    return nearest_of_triangles(at, numbers);
}

typedef struct nearest {
    float distance2;
    float3 offset;     /* from the point */
    primitive_ids ids; /* a part of NONE: there is nothing within reach */
} nearest;

INLINE float batch_least(batch x) {
#if BATCH_SIZE == 4
    x = LESSER(x, x.zwxy);
    return LESSER(x.x, x.y);
#else
    return x;
#endif
}

INLINE nearest find_nearest(const scene *s, float3 point, float reach, pending *stack) {
    nearest best = {reach * reach, (float3)(0.0f), {NONE, 0}};
    uint best_child = NONE, best_instance = LEAVE_INSTANCE, instance = LEAVE_INSTANCE;
    probe at = probe_for(s, point, instance);
    metric worth = metric_at(&at);
    stack->children[0] = s->root, stack->distances[0] = 0.0f;
    for (int count = 1; count > 0;) {
        uint child = stack->children[--count];
        if (stack->distances[count] >= best.distance2)
            continue;
        if (is_node(child)) {
            count = push_children(s, child, box_distances(boxes_under(s, child), &at, &worth),
                                  best.distance2, stack, count);
        } else if (HAS(INSTANCES) && child >= CHILD_INSTANCE) {
            at = probe_for(s, point, instance = child);
            worth = metric_at(&at);
            for (int i = 0; at.placement && i < 2; i++) {
                stack->children[count] = i ? at.placement->root : LEAVE_INSTANCE;
                stack->distances[count++] = -1.0f;
            }
        } else {
            for (uint next = 1; next; child = (child & ~CHILD_INDEX) | next) {
                batch distances = nearest_of(s, &at, &worth, child, &next).distance2;
                float least = batch_least(LESSER(distances, (batch)(INFINITY)));
                best_child = least < best.distance2 ? child : best_child;
                best_instance = least < best.distance2 ? instance : best_instance;
                best.distance2 = LESSER(least, best.distance2);
            }
        }
    }
    if (best_child == NONE)
        return best;
    /* Only the winner's point is worked out. */
    at = probe_for(s, point, best_instance);
    worth = metric_at(&at);
    uint next;
    candidate found = nearest_of(s, &at, &worth, best_child, &next);
    uint lane = lowest_bit(
        batch_bits(found.distance2 == batch_least(LESSER(found.distance2, (batch)(INFINITY)))));
    best.offset = lane_of(found.v, lane);
    best.ids = ids_in(s, CHILD_KIND(best_child), best_child & CHILD_INDEX, lane);
    best.ids.part += is_in_instance(&at) ? at.placement->first_part : 0;
    return best;
}
