/* From lessons to the tables of learned.h. */
#ifndef PHOTIC_LAUNCH_LEARN_TABLES_H
#define PHOTIC_LAUNCH_LEARN_TABLES_H

#include "launch/learn/memory.h"
#include "launch/learn/study.h"

/* Makes the tables for pictures, and those for the next pilot, which try more that seems poor.
 * There may be no lessons. Their plans for glints must be set, and are dropped until there is
 * glare. Release the tables even after a failure. */
photic_status learn_tables(lesson_list *lessons, const source_list *sources,
                           learned_tables *for_pictures, learned_tables *for_pilots,
                           photic_error *error);

#endif
