/* Sorts weighted points into a few compact clusters. */
#ifndef PHOTIC_FLATTEN_CLUSTER_H
#define PHOTIC_FLATTEN_CLUSTER_H

#include "base/vector.h"
#include "layout.h"

#include <stdint.h>

typedef struct cluster_point {
    float position[3];
    uint32_t id;
    double weight;
} cluster_point;

typedef struct cluster {
    uint32_t first, count;
    double weight;
    box3 box;
} cluster;

/* Reorders at least one point into runs, and gives how many: at most `most`. Neighbours in the list
 * of runs lie near each other, so evenly spread tickets pick evenly spread clusters. */
uint32_t cluster_points(cluster_point *points, uint32_t count, uint32_t most, cluster *clusters);

#endif
