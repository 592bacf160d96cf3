/* A subtree's refit as a list of steps, children before their parent. It reads memory in order, and
 * each layout compiles the loop with its own packing inside. */
#ifndef PHOTIC_FLATTEN_LAYOUTS_REFIT_STEPS_H
#define PHOTIC_FLATTEN_LAYOUTS_REFIT_STEPS_H

#include "flatten/tree.h"

#include <stddef.h>

#define LAYOUT_STEP static inline __attribute__((always_inline))

enum {
    REFIT_LOOKAHEAD = 12 /* readable steps after the last */
};

typedef struct refit_step {
    uint32_t child;
    uint32_t count; /* of its children or primitives, or else the instance's number */
} refit_step;

/* A leaf's rows, as in leaf_numbers. Those past its count are the row of NaN. */
typedef struct leaf_corners {
    uint32_t rows[BVH_LEAF_SIZE][3];
} leaf_corners;

/* Over the nodes that are not leaves. */
typedef struct area_sums {
    uint32_t count;
    double area;
    int64_t bits; /* of floats, which grow as their logarithms do */
} area_sums;

static inline void add_area(area_sums *sums, bounds box) {
    float area = bounds_area(box);
    int32_t bits;
    memcpy(&bits, &area, sizeof bits);
    sums->count++;
    sums->area += area;
    sums->bits += bits;
}

typedef struct refit_share {
    uint32_t node; /* whose subtree it is, and which gets its box */
    const refit_step *steps, *end;
    const leaf_corners *corners;
    area_sums sums;
} refit_share;

/* A minimum or maximum passes over a NaN that comes first. */
LAYOUT_STEP bounds leaf_bounds(uint32_t kind, const leaf_numbers *numbers) {
    uint32_t corners = kind_numbers(kind) / 3;
    bounds box = bounds_empty();
#pragma GCC unroll 4
    for (int i = 0; i < BVH_LEAF_SIZE; i++) {
        const float4 *rows = numbers->rows[i];
        bounds own = {rows[0], rows[0]};
        for (uint32_t k = 1; k < corners; k++)
            own = bounds_grow(own, rows[k]);
        if (corners < 3)
            own = (bounds){own.low - rows[corners][0], own.high + rows[corners][0]};
        box = bounds_join(own, box);
    }
    return box;
}

LAYOUT_STEP bounds refit_leaf(numbers_packer *pack_numbers, uint32_t kind, const float (*rows)[3],
                              const leaf_corners *corners, uint32_t count, void *leaf) {
    leaf_numbers numbers;
#pragma GCC unroll 12
    for (int i = 0; i < 3 * BVH_LEAF_SIZE; i++)
        numbers.rows[i / 3][i % 3] = float4_load(rows[corners->rows[i / 3][i % 3]]);
    pack_numbers(kind, &numbers, count, leaf);
    return leaf_bounds(kind, &numbers);
}

static inline bounds padded(bounds box) {
    float padding = BVH_BOX_PADDING * bounds_largest_coordinate(box);
    return (bounds){box.low - padding, box.high + padding};
}

/* A refit waits mostly for the lines that it writes. */
LAYOUT_STEP void prefetch_child(size_t node_size, uint32_t child, void *nodes, void *leaves) {
    const char *start = child < CHILD_LEAF(0) ? (char *)nodes + child * node_size
                                              : leaf_at(leaves, child < CHILD_INSTANCE ? child : 0);
    for (size_t line = 0; line < 3; line++)
        __builtin_prefetch(start + 64 * line, 1);
}

LAYOUT_STEP void refit_steps(node_packer *pack_node, size_t node_size, numbers_packer *pack_numbers,
                             tree *tree, refit_share *share, void *nodes, void *leaves) {
    bounds boxes[BVH_MAX_WIDE_DEPTH * BVH_MAX_WIDTH];
    bvh_node children[COUNT_OF(boxes)];
    uint32_t words[COUNT_OF(boxes)];
    size_t depth = 0;
    const float(*rows)[3] = tree->primitives.rows;
    const leaf_corners *corners = share->corners;
    area_sums sums = {0};
    bounds box = bounds_empty();
    for (const refit_step *step = share->steps, *end = share->end; step < end; step++) {
        uint32_t child = step->child;
        prefetch_child(node_size, step[REFIT_LOOKAHEAD].child, nodes, leaves);
        if (CHILD_KIND(child) == KIND_TRIANGLE) {
            box = padded(refit_leaf(pack_numbers, KIND_TRIANGLE, rows, corners++, step->count,
                                    leaf_at(leaves, child)));
        } else if (child >= CHILD_INSTANCE) {
            box = padded(bounds_from_box(&tree->instances[step->count].box));
        } else if (child >= CHILD_LEAF(0)) {
            box = padded(refit_leaf(pack_numbers, CHILD_KIND(child), rows, corners++, step->count,
                                    leaf_at(leaves, child)));
        } else {
            depth -= step->count;
            pack_node(children + depth, words + depth, step->count,
                      (char *)nodes + child * node_size);
            for (uint32_t i = 0; i + 1 < step->count; i++)
                box = bounds_join(box, boxes[depth + i]);
            add_area(&sums, box);
        }
        /* Each last lane falls on what is written next, or not read. */
        memcpy((char *)&children[depth], &box.low, sizeof box.low);
        memcpy((char *)&children[depth] + offsetof(bvh_box, high), &box.high, sizeof box.high);
        boxes[depth] = box;
        words[depth++] = child;
    }
    tree->built.nodes[share->node].box = bounds_to_box(box);
    share->sums = sums;
}

#endif
