/* Embree as a peer for scenes that move, and for closest points. */
#ifndef PHOTIC_BENCH_EMBREE_MOTION_H
#define PHOTIC_BENCH_EMBREE_MOTION_H

#include "embree.h"

typedef struct embree_motion embree_motion;

typedef enum motion_kind {
    MOTION_NONE,
    MOTION_VERTICES, /* which Embree refits */
    MOTION_INSTANCES
} motion_kind;

/* Embree reads the mesh's own arrays. */
embree_motion *embree_motion_create(const triangles *mesh, motion_kind kind, size_t instances);
void embree_motion_destroy(embree_motion *peer);

/* Gives each instance 16 numbers by rows, or with NULL reads the vertices again, and commits. */
void embree_motion_update(embree_motion *peer, const double (*poses)[16]);

/* rtcPointQuery on all cores, with Ericson's test of a triangle, as in Embree's tutorial. */
void embree_closest(const embree_motion *peer, const float (*points)[3], size_t count,
                    float *distances);

#endif
