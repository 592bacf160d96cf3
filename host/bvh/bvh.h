/* The tree builder: boxes in, tree out. */
#ifndef PHOTIC_BVH_BVH_H
#define PHOTIC_BVH_BVH_H

#include "base/error.h"
#include "bvh/bounds.h"

#include <stdlib.h>

/* Rounding in the ray tests moves a primitive by less than this share of its largest coordinate.
 * Every point that near a primitive lies inside the box of a leaf that holds it. */
#define BVH_PADDING 0x1p-20F
/* What a box gets. Every cut starts from the whole primitive, so a splitter's errors do not add up.
 * The rest covers the rounding of the padded box itself. */
#define BVH_BOX_PADDING (3 * BVH_PADDING)

enum {
    BVH_MAX_WIDTH = 8,
    BVH_MAX_GROUPS = 6,
    BVH_LEAF_SIZE = 4,      /* the most primitives in a leaf */
    BVH_MAX_DEPTH = 48,     /* the most inner nodes above a leaf, at width 2 */
    BVH_MAX_WIDE_DEPTH = 24 /* the same at width 8 */
};

/* Spatial splits add at most half as many references again. */
typedef enum bvh_effort {
    BVH_QUICK, /* for a few rays a primitive: a quarter of the time, and rays up to an eighth slower
                */
    BVH_MEDIUM,  /* binned surface area heuristic, then reinsertion */
    BVH_THOROUGH /* with spatial splits too */
} bvh_effort;

/* Cuts the piece of a primitive that lies in `limits` at `count` rising planes across `axis`, and
 * gives the boxes of the count + 1 slices. They may be off by 1.5 BVH_PADDING. */
typedef void bvh_splitter(const void *user, uint32_t primitive, bounds limits, int axis,
                          const float *planes, int count, bounds *slices);

/* A run of primitives that may share leaves. Its number is the tag of those leaves. */
typedef struct bvh_group {
    uint32_t end;        /* one past its last primitive */
    bool is_solitary;    /* each has a leaf to itself */
    bvh_splitter *split; /* NULL: they are never cut */
    /* For primitives that may fill little of their boxes: into how many slices one can be cut
     * before they stop getting smaller. Such cuts are made at any effort. May be NULL. */
    uint32_t (*useful_slices)(const void *user, uint32_t primitive);
    /* A few that are tiny beside the scene share a leaf, and spatial splits add few references. */
    bool saves_memory;
} bvh_group;

/* At least one primitive, and fewer than 2^29. The callbacks run on several threads at once. */
typedef struct bvh_input {
    const void *user;
    void (*boxes_of)(const void *user, const uint32_t *primitives, uint32_t count, bounds *boxes);
    /* Of many primitives with the same box and identity, the tree keeps the first. May be NULL. */
    uint64_t (*identity_of)(const void *user, uint32_t primitive);
    uint32_t least_crowd; /* fewer than this about one centre are all kept */
    uint32_t count;
    bvh_group groups[BVH_MAX_GROUPS + 1]; /* the last is the builder's own */
    /* 2: a leaf costs a test for each primitive. 8: a leaf costs one test, full or not. */
    uint32_t width;
    bvh_effort effort;
} bvh_input;

static inline uint32_t bvh_tag(const bvh_input *input, uint32_t primitive) {
    uint32_t tag = 0;
    while (primitive >= input->groups[tag].end)
        tag++;
    return tag;
}

static inline bounds bvh_box_of(const bvh_input *input, uint32_t primitive) {
    bounds box;
    input->boxes_of(input->user, &primitive, 1, &box);
    return box;
}

typedef struct bvh_node {
    bvh_box box;
    uint32_t first; /* a leaf's first entry in `primitives`, or an inner node's first child */
    uint16_t count; /* of primitives or of children, which stand side by side */
    uint16_t is_leaf;
} bvh_node;

/* Node 0 is the root, which may be a leaf. Every node belongs to the tree, and an inner one has
 * from 2 to `width` children. The tree's shape depends on the input alone, not on threads. */
typedef struct bvh {
    bvh_node *nodes;
    uint32_t *primitives;
    uint32_t node_count;
    bool lacks_repeats;
} bvh;

photic_status bvh_build(const bvh_input *input, bvh *tree, photic_error *error);

static inline void bvh_release(bvh *tree) {
    free(tree->nodes);
    free(tree->primitives);
    *tree = (bvh){0};
}

#endif
