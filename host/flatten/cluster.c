#include "flatten/cluster.h"

#include <string.h>

static cluster measure(const cluster_point *points, uint32_t first, uint32_t count) {
    cluster run = {first, count, 0, box3_empty()};
    for (const cluster_point *point = points + first; point < points + first + count; point++) {
        run.weight += point->weight;
        run.box = box3_grow(run.box, vec3_from_floats(point->position));
    }
    return run;
}

/* The root lets a weak lamp have its own cluster: the strong ones may be in another room. */
static double urgency(const cluster *run) {
    return sqrt(run->weight) * box3_diagonal(run->box);
}

/* At the middle of its longest side. Gives how many points are below that. */
static uint32_t halve(cluster_point *points, const cluster *run) {
    vec3 size = vec3_sub(run->box.high, run->box.low);
    int axis = size.x >= fmax(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
    double middle = vec3_at(box3_center(run->box), axis);
    cluster_point *own = points + run->first;
    uint32_t below = 0;
    for (uint32_t i = 0; i < run->count; i++)
        if (own[i].position[axis] < middle) {
            cluster_point point = own[i];
            own[i] = own[below];
            own[below++] = point;
        }
    return below;
}

uint32_t cluster_points(cluster_point *points, uint32_t count, uint32_t most, cluster *clusters) {
    clusters[0] = measure(points, 0, count);
    uint32_t made = 1;
    for (; made < most; made++) {
        cluster *worst = clusters;
        for (cluster *run = clusters; run < clusters + made; run++)
            worst = urgency(run) > urgency(worst) ? run : worst;
        uint32_t below = halve(points, worst);
        if (below == 0 || below == worst->count)
            break;
        memmove(worst + 1, worst, (size_t)(clusters + made - worst) * sizeof *worst);
        worst[1] = measure(points, worst->first + below, worst->count - below);
        worst[0] = measure(points, worst->first, below);
    }
    return made;
}
