/* What the walks share: rays made ready, and the rule for which hit wins. These and the tests of
 * each kind are macros over the number type, so that one text serves a ray and a primitive, rays
 * and four primitives each, and a row of rays and a primitive. Vectors are arrays of three such
 * numbers. */
#include "geometry/anchor.cl"
#include "geometry/kinds.cl"
#include "geometry/texture.cl"

/* Hits closer together than this share of their distance are tied. */
#define TIE 0x1p-20f
#define TIED(t) ((t) * (1.0f + TIE))
/* The same for the front of one solid and the back of another, which must not be told apart by
 * rounding, or a ray would leave a tumbler and never enter its water. */
#define SHARED_FACE 0x1p-13f
#define REACH(t) ((t) * (1.0f + (HAS(GLASS) ? SHARED_FACE : TIE)))
/* Where any hit will do there are no ties to settle. REACH would take in the lamp that a shadow ray
 * stops short of. */
#define REACH_FOR(any_will_do, t) ((t) * ((any_will_do) ? TIED(1.0f) : REACH(1.0f)))

#define ARRAY_OF(v)                                                                                \
    { (v).x, (v).y, (v).z }

/* Takes a ray from the world into an instance's space. */
#define ENTER_INSTANCE(placement, origin, direction, own_origin, own_direction)                    \
    EACH_AXIS (k) {                                                                                \
        const __global float *to_local = (placement)->to_local[k];                                 \
        own_origin[k] = DOT(to_local, origin) + to_local[3];                                       \
        own_direction[k] = DOT(to_local, direction);                                               \
    }

#define LEAVE_INSTANCE CHILD_MARKER
/* Its index is small, as a CPU fetches ahead from there: an unmapped address costs a walk through
 * the page tables every time. */
#define FINISHED (CHILD_MARKER + 1)

INLINE bool is_node(uint child) {
    return child <= CHILD_INDEX;
}

/* A ray in the space of the tree that it is walking, made ready for the tests.
 *
 * A box's plane is at distance plane * inverse + offset. The builder pads boxes for the rounding
 * that grows with a primitive's coordinates, and the offsets pad them for what grows with the
 * ray's origin, allowing for a GPU's division of 2.5 units in the last place. A zero in the
 * direction counts as a tiny number, so no NaN arises.
 *
 * For triangles, the axes are turned until the ray runs mostly along the last. */
#define DEFINE_WALK(real, whole)                                                                   \
    typedef struct walk_##real {                                                                   \
        real origin[3], direction[3];                                                              \
        real inverse[3], near_offset[3], far_offset[3];                                            \
        real turned_origin[3], shear[2], turned_inverse;                                           \
        whole axis;                                                                                \
    } walk_##real;                                                                                 \
                                                                                                   \
    INLINE real longest_##real(const real v[3]) {                                                  \
        real xy = GREATER(fabs(v[0]), fabs(v[1]));                                                 \
        return GREATER(xy, fabs(v[2]));                                                            \
    }                                                                                              \
                                                                                                   \
    /* Component k of `v` once `axis` has been turned to be the last. */                           \
    INLINE real turned_##real(const real v[3], whole axis, int k) {                                \
        return axis == 0 ? v[(k + 1) % 3] : axis == 1 ? v[(k + 2) % 3] : v[k];                     \
    }                                                                                              \
                                                                                                   \
    /* Fills in the rest from the origin and the direction. */                                     \
    INLINE void prepare_walk_##real(walk_##real *w) {                                              \
        const real *o = w->origin, *d = w->direction;                                              \
        real padding = 20.0f * ROUNDING * longest_##real(o), length = longest_##real(d);           \
        real tiny = 0x1p-50f * length;                                                             \
        w->axis = fabs(d[2]) == length ? (whole)(2) : fabs(d[1]) == length ? (whole)(1) : 0;       \
        EACH_AXIS (k) {                                                                            \
            real inverse = w->inverse[k] = 1.0f / (fabs(d[k]) < tiny ? tiny : d[k]);               \
            w->near_offset[k] = -o[k] * inverse - padding * fabs(inverse);                         \
            w->far_offset[k] = -o[k] * inverse + padding * fabs(inverse);                          \
            w->turned_origin[k] = turned_##real(o, w->axis, k);                                    \
        }                                                                                          \
        real along = turned_##real(d, w->axis, 2);                                                 \
        w->turned_inverse = turned_##real(w->inverse, w->axis, 2);                                 \
        w->shear[0] = turned_##real(d, w->axis, 0) / along;                                        \
        w->shear[1] = turned_##real(d, w->axis, 1) / along;                                        \
    }

/* The flags of parts that turn some hits down. */
#define HIT_FILTERS                                                                                \
    (LACE_PARTS | (HAS(HIDDEN_BACKS) ? PART_HIDES_BACK : 0) | (HAS(CUT_OUTS) ? PART_CUT_OUT : 0))

/* Whether a walk goes through the holes of a part with these flags. */
INLINE bool skips_holes(uint flags) {
    return (flags & (PART_CUT_OUT | LACE_PARTS)) == PART_CUT_OUT;
}

INLINE truth are_both_solids(const scene *s, uint part, whole other) {
    whole flags = READ_WHOLE(s->parts, other & ~HIT_BACK, flags);
    uint own = s->parts[part].flags;
    return has(flags & own, PART_TRANSMITS) & !has(flags | own, PART_PANE);
}

/* The rule for which hit wins, for one ray or a row. `any` says whether a truth holds in some lane,
 * and `narrow` makes one of a shading row's. */
#define DEFINE_OFFER(name, hit, real, whole, truth_type, any, narrow)                              \
    /* Keeps `found`, which is on `part`, in those of `lanes` where it beats `best`. Gives the     \
     * lanes in which that has changed. */                                                         \
    INLINE truth_type name(const scene *s, truth_type lanes, real t_min, truth_type from_camera,   \
                           uint filters, uint part, hit found, hit *best) {                        \
        lanes &= (found.t > t_min) & (found.t <= REACH(best->t));                                  \
        truth_type is_near = lanes & (best->t <= REACH(found.t)), shares = 0;                      \
        if (any(is_near)) {                                                                        \
            truth_type is_tied = is_near & (best->part != NONE);                                   \
            whole held = best->primitive & ~HIT_SHARED, change = found.part ^ best->part;          \
            if (HAS(GLASS)) {                                                                      \
                truth_type is_exact = (found.t <= TIED(best->t)) & (best->t <= TIED(found.t));     \
                shares = is_tied & (change >= HIT_BACK ? is_exact | (change != HIT_BACK)           \
                                                       : is_exact & (held != best->primitive));    \
                if (any(shares))                                                                   \
                    shares &=                                                                      \
                        narrow(are_both_solids(s, part, shares ? best->part : (whole)(part)));     \
                is_tied &= is_exact | shares;                                                      \
            }                                                                                      \
            lanes &= (!is_near) | (!is_tied      ? found.t < best->t                               \
                                   : change == 0 ? found.primitive < held                          \
                                                 : found.part < best->part);                       \
            whole mark = shares ? (whole)(HIT_SHARED) : (whole)(0);                                \
            found.primitive |= mark, best->primitive |= mark;                                      \
        }                                                                                          \
        if (!any(lanes))                                                                           \
            return shares;                                                                         \
        uint flags = s->parts[part].flags & filters;                                               \
        if (flags & PART_HIDES_BACK)                                                               \
            lanes &= !(from_camera & (found.part >= HIT_BACK));                                    \
        if (skips_holes(flags) && any(lanes))                                                      \
            lanes &= !narrow(are_cut_out(s, (truth)(lanes) != 0, found.part, found.primitive,      \
                                         vec_of(found.u, found.v, found.w)));                      \
        best->t = lanes ? found.t : best->t, best->u = lanes ? found.u : best->u;                  \
        best->v = lanes ? found.v : best->v, best->w = lanes ? found.w : best->w;                  \
        best->part = lanes ? found.part : best->part,                                              \
        best->slot = lanes ? found.slot : best->slot;                                              \
        best->primitive = lanes ? found.primitive : best->primitive;                               \
        return lanes | shares;                                                                     \
    }

DEFINE_OFFER(offer_one, hit, float, uint, int, (bool), some)
DEFINE_ANCHORED(one, hit, float)

INLINE bool offer_filtered(const scene *s, const ray *r, uint filters, hit found, hit *best) {
    float origin[3] = ARRAY_OF(r->origin), direction[3] = ARRAY_OF(r->direction);
    uint part = found.part & ~HIT_BACK;
    found.t = anchored_one(s, origin, direction, part, found.primitive, &found);
    return offer_one(s, true, r->t_min, r->from_camera, filters, part, found, best);
}

INLINE bool offer_hit(const scene *s, const ray *r, hit found, hit *best) {
    return offer_filtered(s, r, HIT_FILTERS, found, best);
}

DEFINE_SOLID_TESTS(float, int)

/* Offers where a ray enters a solid, then where it leaves. `found` comes with its ids. */
INLINE bool offer_solid(const scene *s, const ray *r, uint kind, const solid_test_float *test,
                        hit found, hit *best) {
    crossings_float both = cross_solid_float(kind, test);
    for (int side = 0; side < 2; side++, found.part |= HIT_BACK) {
        found.t = side ? both.t[1] : both.t[0];
        found.u = side ? both.uvw[1][0] : both.uvw[0][0];
        found.v = side ? both.uvw[1][1] : both.uvw[0][1];
        found.w = side ? both.uvw[1][2] : both.uvw[0][2];
        if (offer_hit(s, r, found, best))
            return true;
    }
    return false;
}
