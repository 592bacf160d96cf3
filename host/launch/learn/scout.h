/* Tells from a few paths whether learning will repay its time. */
#ifndef PHOTIC_LAUNCH_LEARN_SCOUT_H
#define PHOTIC_LAUNCH_LEARN_SCOUT_H

#include "launch/learn/study.h"

/* It does in a room, and among many lamps that each light little. Elsewhere, choosing by power does
 * better than learning could, as its samples are more evenly spread. */
bool lessons_repay(const lesson_list *lessons, const source_list *sources);

#endif
