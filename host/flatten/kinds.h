/* The kinds of primitive. Each is a file in kinds/ and a row of layout.h's table. */
#ifndef PHOTIC_FLATTEN_KINDS_H
#define PHOTIC_FLATTEN_KINDS_H

#include "bvh/bvh.h"
#include "layout.h"

/* Primitives of any kind, as the rows of layout.h, which neighbours share. */
typedef struct primitive_list {
    float (*rows)[3];       /* then one of NaN, and a readable one */
    uint32_t (*indices)[3]; /* each primitive's rows */
    uint32_t row_count;
} primitive_list;

static inline const float *primitive_row(const primitive_list *list, uint32_t primitive, int row) {
    return list->rows[list->indices[primitive][row]];
}

static inline bounds corners_box(const primitive_list *list, uint32_t primitive, int corners) {
    float4 first = float4_load(primitive_row(list, primitive, 0));
    bounds box = {first, first};
#pragma GCC unroll 2
    for (int k = 1; k < corners; k++)
        box = bounds_grow(box, float4_load(primitive_row(list, primitive, k)));
    return box;
}

typedef struct primitive_kind {
    double (*area)(const float numbers[MOST_NUMBERS]);
    /* As in a bvh_group, with a primitive_list for `user`. */
    bvh_splitter *split;
    uint32_t (*useful_slices)(const void *list, uint32_t primitive);
} primitive_kind;

#define DECLARE_KIND(name, ...) extern const primitive_kind name##_kind;
#define LIST_KIND(name, ...) &name##_kind,
FOR_EACH_KIND(DECLARE_KIND, )

static inline const primitive_kind *kind_at(uint32_t kind) {
    static const primitive_kind *const kinds[KINDS] = {FOR_EACH_KIND(LIST_KIND, )};
    return kinds[kind];
}

#endif
