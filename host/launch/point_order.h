/* A CPU searches scattered points faster when neighbours follow each other, since they meet the
 * same nodes and take the same branches. */
#ifndef PHOTIC_LAUNCH_POINT_ORDER_H
#define PHOTIC_LAUNCH_POINT_ORDER_H

#include <stdint.h>

/* Copies the points cell by cell of a grid over them. `order` gets each copy's original index, and
 * `cells` is room for one number a point. */
void points_sort(const float (*points)[3], uint32_t count, uint16_t *cells, float (*sorted)[3],
                 uint32_t *order);

#endif
