/* The start of a quick build. Primitives are dealt into pieces of space that fit in the cache, and
 * each piece is bundled into clusters: small finished subtrees. Only those, and the primitives that
 * suit no cluster, go on to the heuristic (after Pantaleoni and Luebke, "HLBVH", 2010). */
#ifndef PHOTIC_BVH_PIECES_H
#define PHOTIC_BVH_PIECES_H

#include "bvh/builder.h"

enum {
    LARGEST_PIECE = 8192 /* that is bundled */
};

typedef struct piece {
    uint32_t first, count; /* in the tree's primitives, which rise within it */
    /* Once bundled: the roots of its clusters, and how many at its end are in none. */
    bvh_node *clusters;
    uint32_t cluster_count, loose_count;
} piece;

typedef ARRAY(piece) piece_list;

/* Writes every primitive's number, piece by piece. False: out of memory. */
bool deal_pieces(const bvh_input *input, uint32_t *primitives, piece_list *pieces);

/* Adds the nodes below the clusters' roots to the tree. False: out of memory. */
bool bundle_pieces(const bvh_input *input, bvh *tree, piece_list *pieces);

/* The most inner nodes above a leaf in a cluster, which then holds about a hundred primitives. */
static inline uint32_t cluster_height(uint32_t width) {
    return width == 2 ? 6 : 2;
}

#endif
