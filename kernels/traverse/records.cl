/* One ray against a leaf of the GPU layout, which is a run of records. */
#include "traverse/group.cl"
#include "traverse/stack.cl"

#if TREE_WIDTH != 8

DEFINE_WALK(float, int)
DEFINE_TRIANGLE_TEST(float, int)

/* An octant has bit k set if the ray runs down axis k. Code for one is quicker than code for any.
 */
#define ANY_OCTANT 8U

INLINE primitive_rows leaf_rows(const scene *s, whole slot, whole last_slot) {
#define ROW_AT(row, slot) as_tuple(gather_aligned(s->leaves + (row), slot, sizeof(float))).xyz
    primitive_rows own = {{ROW_AT(0, slot), ROW_AT(1, slot), ROW_AT(2, last_slot)}};
#undef ROW_AT
    return own;
}

#define NUMBERS_IN(row) as_float((row).x), as_float((row).y), as_float((row).z)
#define TURNED(v)                                                                                  \
    { turned_float(v, own->axis, 0), turned_float(v, own->axis, 1), turned_float(v, own->axis, 2) }

/* A leaf's turn ends after this many triangles, so that a long leaf does not hold up a warp. */
#ifndef TRIANGLES_A_TURN
#define TRIANGLES_A_TURN 2
#endif

/* `own` is the ray in the leaf's space. These say whether they improved on `best`. */
INLINE bool test_triangles(const scene *s, const ray *r, const walk_float *own, uint first_part,
                           bool takes_turns, uint *leaf, hit *best) {
    bool found_one = false;
    uint row = *leaf & CHILD_INDEX, end = row + 3 * TRIANGLES_A_TURN, part;
#pragma unroll 1
    do {
        const __global uint4 *record = s->leaves + row;
        uint4 first = record[0], second = record[1], third = record[2];
        float a[3] = {NUMBERS_IN(first)}, b[3] = {NUMBERS_IN(second)}, c[3] = {NUMBERS_IN(third)};
        triangle_test_float test = {
            {own->turned_origin[0], own->turned_origin[1], own->turned_origin[2]},
            {own->shear[0], own->shear[1]},
            own->turned_inverse,
            TURNED(a),
            TURNED(b),
            TURNED(c)};
        part = second.w;
        if (crosses_triangle_float(&test)) {
            locate_crossing_float(&test);
            uint side = test.is_back ? HIT_BACK : 0;
            hit found = {test.t,  test.u, test.v, 0.0f, (first_part + (part & ~LAST_RECORD)) | side,
                         first.w, 4 * row};
            found_one |= offer_hit(s, r, found, best);
        }
        row += 3;
    } while (part < LAST_RECORD && !(takes_turns && row == end));
    *leaf = part < LAST_RECORD ? CHILD_LEAF(KIND_TRIANGLE) | row : FINISHED;
    return found_one;
}

INLINE bool test_solids(const scene *s, const ray *r, const walk_float *own, uint first_part,
                        uint kind, uint row, hit *best) {
    const float *o = own->origin, *d = own->direction;
    float inverse_length2 = 1.0f / DOT(d, d);
    bool found_one = false;
    for (uint part = 0; part < LAST_RECORD; row += kind_rows(kind)) {
        const __global uint4 *record = s->leaves + row;
        uint4 first = record[0], second = record[1], last = record[kind_rows(kind) - 1];
        solid_test_float test = {{o[0], o[1], o[2]},
                                 {d[0], d[1], d[2]},
                                 inverse_length2,
                                 {NUMBERS_IN(first), NUMBERS_IN(second), NUMBERS_IN(last)}};
        part = second.w;
        if (meets_solid_float(kind, &test)) {
            hit found = {
                .part = first_part + (part & ~LAST_RECORD), .primitive = first.w, .slot = 4 * row};
            found_one |= offer_solid(s, r, kind, &test, found, best);
        }
    }
    return found_one;
}

/* `leaf` becomes what is left of it for another turn, or FINISHED. */
INLINE bool test_leaf(const scene *s, const ray *r, const walk_float *own, uint first_part,
                      bool takes_turns, uint *leaf, hit *best) {
    uint child = *leaf;
    FOR_SOLID_IN (child, kind) {
        *leaf = FINISHED;
        return test_solids(s, r, own, first_part, kind, child & CHILD_INDEX, best);
    }
    return test_triangles(s, r, own, first_part, takes_turns, leaf, best);
}

#endif
