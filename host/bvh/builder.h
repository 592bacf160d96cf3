/* What the builder's files share. */
#ifndef PHOTIC_BVH_BUILDER_H
#define PHOTIC_BVH_BUILDER_H

#include "base/memory.h"
#include "base/threads.h"
#include "bvh/bvh.h"

/* A primitive, or the piece of one left by spatial splits. Lane 3 of `low` holds the
 * primitive's number, and lane 3 of `high` the padding that a node which holds it needs. */
typedef bounds reference;

/* Set in every stored number, so that its bits read as a normal float: subnormal ones are slow. */
enum {
    REFERENCE_MARK = 1 << 30
};

static inline reference reference_make(bounds box, uint32_t primitive, float padding) {
    const int4 axes = {-1, -1, -1, 0};
    int4 number = {0, 0, 0, (int32_t)primitive | REFERENCE_MARK};
    return (reference){float4_select(axes, box.low, (float4)number),
                       float4_select(axes, box.high, float4_all(padding))};
}

static inline uint32_t reference_primitive(const reference *item) {
    return (uint32_t)(((int4)item->low)[3] ^ REFERENCE_MARK);
}

/* Twice the centre, which orders references as well as the centre does. */
static inline float4 reference_center(const reference *item) {
    return item->low + item->high;
}

static inline const bvh_group *reference_group(const bvh_input *input, const reference *item) {
    return &input->groups[bvh_tag(input, reference_primitive(item))];
}

/* The references below one node. */
typedef struct span {
    reference *items;
    uint32_t count;
    uint32_t spare; /* free entries after the last, which spatial splits may fill */
    uint32_t depth; /* inner nodes above */
    /* Of the last node above that held half the scene: unlike the root's, a huge floor does not
     * change it. */
    float scene_area;
    bounds box, centers;
} span;

typedef struct builder {
    const bvh_input *input;
    uint32_t root_count;   /* of references */
    uint32_t shared_size;  /* spans this long are worked on by several threads at once */
    int leaf_shift;        /* 2^leaf_shift primitives cost one test */
    bool has_mixed_leaves; /* several groups that fill leaves */
    bvh *tree;
    uint32_t reference_count; /* written to the tree so far */
    bool out_of_memory;
} builder;

/* Loops that store to addresses which depend on the data find this many addresses beforehand. */
enum {
    BATCH_SIZE = 64
};

/* A long span is worked on in chunks, whose number never depends on the number of threads. */
enum {
    MAX_CHUNKS = 32,
    MIN_CHUNK_SIZE = 8192
};

static inline uint32_t chunk_count(const builder *build, const span *all) {
    return all->count < build->shared_size ? 1 : MIN(MAX_CHUNKS, all->count / MIN_CHUNK_SIZE);
}

static inline uint32_t chunk_start(const span *all, uint32_t chunk, uint32_t chunks) {
    return (uint32_t)((uint64_t)all->count * chunk / chunks);
}

static inline span chunk_of(const span *all, uint32_t chunk, uint32_t chunks) {
    span part = *all;
    part.items += chunk_start(all, chunk, chunks);
    part.count = chunk_start(all, chunk + 1, chunks) - chunk_start(all, chunk, chunks);
    return part;
}

/* Takes `count` entries of an array that threads fill, and returns the first. */
static inline uint32_t claim(uint32_t *used, uint32_t count) {
    return __atomic_fetch_add(used, count, __ATOMIC_RELAXED);
}

/* Sets the span's `box` and `centers`. */
void span_measure(const builder *build, span *all);

/* Shortens a measured span by the references that repeat others. */
void span_drop_repeats(const builder *build, span *all);

/* How long thin primitives are cut before the build. */
typedef struct slicing {
    float cell;     /* the root of a slice's area */
    uint32_t added; /* references */
} slicing;

slicing plan_slicing(const bvh_input *input);
/* The span holds each primitive whole, and has room for what is added. */
void slice_span(const bvh_input *input, slicing plan, span *all);

/* Each of these reorders the span and returns how many references form the left part. */
uint32_t partition_by_center(const builder *build, const span *all, int axis, float threshold);
uint32_t partition_in_half(const span *all);
/* The left part is the group of the first reference. */
uint32_t partition_by_group(const bvh_input *input, const span *all);

/* Divides a measured span in two measured ones. False: it is better as a leaf. */
bool span_divide(const builder *build, span *all, span parts[2]);

/* Rearranges the top of a tree of width 2, within `most_height` inner nodes above a leaf. False:
 * out of memory, and nothing changed. */
bool bvh_reinsert(bvh *tree, bvh_effort effort, uint32_t most_height);

/* Turns a tree of width 2 into one of width 8. `most_height` is at least half of what it has.
 * False: out of memory, and nothing changed. */
bool bvh_collapse(bvh *tree, uint32_t most_height);

/* The two ways to build. False: out of memory, and the tree must still be released. The first
 * leaves room for some levels below its leaves. */
bool build_from_top(const bvh_input *input, slicing plan, uint32_t levels_below, bvh *tree);
bool build_from_clusters(const bvh_input *input, bvh *tree);

#endif
