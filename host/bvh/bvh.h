/* The tree builder: boxes in, tree out. */
#ifndef PHOTIC_BVH_BVH_H
#define PHOTIC_BVH_BVH_H

#include "base/error.h"

/* Rounding in the ray tests moves a primitive by less than this share of its largest coordinate.
 * Every point that near a primitive lies inside the box of a leaf that holds it. */
#define BVH_PADDING 0x1p-20F

enum {
    BVH_MAX_WIDTH = 8,
    BVH_LEAF_SIZE = 4,      /* the most primitives in a leaf */
    BVH_MAX_DEPTH = 48,     /* the most inner nodes above a leaf, at width 2 */
    BVH_MAX_WIDE_DEPTH = 24 /* the same at width 8 */
};

typedef struct bvh_box {
    float low[3], high[3];
} bvh_box;

/* Spatial splits add at most a quarter more references at width 2, and half more at width 8,
 * where a reference takes less memory. */
typedef enum bvh_effort {
    BVH_QUICK,   /* for a few rays a primitive: a third of the time, up to half more steps a ray */
    BVH_MEDIUM,  /* binned surface area heuristic, then reinsertion */
    BVH_THOROUGH /* with spatial splits too */
} bvh_effort;

/* Primitives are numbered triangles first, then spheres, then instances: at least one, and fewer
 * than 2^29. A leaf holds one kind only, and an instance has a leaf to itself. */
typedef struct bvh_input {
    const float *vertices;   /* 3 a vertex, and one readable float after the last */
    const uint32_t *indices; /* 3 a triangle */
    const bvh_box *boxes;    /* of the spheres, then of the instances */
    uint32_t triangle_count, sphere_count, instance_count;
    /* 2: a leaf costs a test for each primitive. 8: a leaf costs one test, full or not. */
    uint32_t width;
    bvh_effort effort;
} bvh_input;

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
} bvh;

photic_status bvh_build(const bvh_input *input, bvh *tree, photic_error *error);
void bvh_release(bvh *tree);

#endif
