/* Hits on a vast primitive are found as on any other, and then made exact by its anchor. That only
 * ever moves them by as much as rounding may have, so a stale anchor does no harm. */
#include "geometry/place.cl"

#define FOR_EACH_ANCHOR(anchor, s)                                                                 \
    for (const __global anchor_record *anchor = (s)->anchors;                                      \
         HAS(ANCHORS) && anchor->part != NONE; anchor++)

/* As shares of the primitive's size: how far rounding may put a hit off it, and how far from the
 * origin rays may start for the anchor to do better. */
#define ANCHOR_SLACK (64.0f * ROUNDING)
#define ANCHOR_RANGE 0.25f

#define DEFINE_ANCHOR_HEIGHT(name, real)                                                           \
    /* The left side of the anchor's equation, which is near the distance from its surface. */     \
    INLINE real name(const __global anchor_record *anchor, const real point[3], real curved[3]) {  \
        EACH_AXIS (k)                                                                              \
            curved[k] = DOT(anchor->curve[k], point);                                              \
        return DOT(anchor->slope, point) + anchor->height + DOT(curved, curved);                   \
    }

/* Defines anchored_NAME, which gives the exact t of a hit that is not yet offered. */
#define DEFINE_ANCHORED(name, hit, real)                                                           \
    DEFINE_ANCHOR_HEIGHT(height_##name, real)                                                      \
                                                                                                   \
    INLINE real anchored_##name(const scene *s, const real origin[3], const real direction[3],     \
                                uint part, uint primitive, const hit *found) {                     \
        FOR_EACH_ANCHOR (anchor, s) {                                                              \
            if (anchor->part != part || anchor->primitive != primitive)                            \
                continue;                                                                          \
            real from[3], along[3];                                                                \
            real c = height_##name(anchor, origin, from);                                          \
            height_##name(anchor, direction, along);                                               \
            real a = DOT(along, along),                                                            \
                 b = DOT(anchor->slope, direction) + 2.0f * DOT(from, along);                      \
            /* The root at which the height changes as it does at the origin, and then the other.  \
             */                                                                                    \
            real q = -0.5f * (b + copysign(sqrt(b * b - 4.0f * a * c), b));                        \
            real t = ((a == 0.0f) | ((b > 0.0f) == (found->part >= HIT_BACK))) ? c / q : q / a;    \
            real off = (a * found->t + b) * found->t + c;                                          \
            t = fabs(off) <= ANCHOR_SLACK * anchor->size ? t : found->t;                           \
            return sqrt(DOT(origin, origin)) <= ANCHOR_RANGE * anchor->size ? t : found->t;        \
        }                                                                                          \
        return found->t;                                                                           \
    }

DEFINE_ANCHOR_HEIGHT(anchor_height, real)

/* Gives places on anchors the point that the ray `reached`, put on the surface, and its error. */
INLINE void settle_on_anchors(const scene *s, const place *at, vec reached, vec *position,
                              real *error) {
    FOR_EACH_ANCHOR (anchor, s) {
        truth lanes = at->live & (at->part == anchor->part) & (at->primitive == anchor->primitive);
        if (!some(lanes))
            continue;
        real point[3] = {reached.x, reached.y, reached.z}, curved[3];
        real height = anchor_height(anchor, point, curved), distance = sqrt(DOT(point, point));
        vec rise = vec_load(anchor->slope);
        EACH_AXIS (k)
            rise = vec_add_scaled(rise, vec_load(anchor->curve[k]), 2.0f * curved[k]);
        lanes &= (fabs(height) <= ANCHOR_SLACK * anchor->size) &
                 (distance <= 0.5f * ANCHOR_RANGE * anchor->size);
        *position = vec_pick(lanes, vec_add_scaled(reached, rise, -height / vec_dot(rise, rise)),
                             *position);
        /* The point is put back from as far off as the ray's own length has left it. */
        real bound = 12.0f * ROUNDING * (distance + fabs(anchor->height) + fabs(height));
        *error = lanes ? bound + 0x1p-44f * anchor->size : *error;
    }
}
