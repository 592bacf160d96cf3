/* Gives a packed tree new boxes and leaves, and keeps its shape. */
#ifndef PHOTIC_FLATTEN_REFIT_H
#define PHOTIC_FLATTEN_REFIT_H

#include "flatten/tree.h"

/* Both rise as a tree gets worse. */
typedef struct tree_quality {
    double cost;     /* the areas of all but the leaves' boxes, over the root's */
    double log_area; /* the mean of their binary logarithms, roughly and plus a constant */
} tree_quality;

tree_quality tree_rate(const tree *tree);

/* The order of work for one tree, where it is planted. */
typedef struct refit_plan refit_plan;

/* NULL when memory runs out. It is one block, to be freed. */
refit_plan *refit_plan_create(const tree *tree);
/* Of the host's boxes, only the root's and its children's are sure to follow. */
tree_quality tree_refit(tree *tree, refit_plan *plan, void *nodes, void *leaves);

#endif
