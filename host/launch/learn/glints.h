/* Draws the glints of learned.h, and adds them to a view's tables. */
#ifndef PHOTIC_LAUNCH_LEARN_GLINTS_H
#define PHOTIC_LAUNCH_LEARN_GLINTS_H

#include "launch/launcher.h"

/* For `count` glints, a multiple of BLOCK_GLINTS, by what the lines of an earlier plan found. That
 * may have had none. */
glint_plan glints_plan(uint32_t count, const glint_plan *earlier);

/* Gives the tables that edition of their glints, unless they have it or are to have none. The
 * target's view must have been uploaded. After a failure the tables can only be released. */
photic_status glints_provide(launcher *launcher, const target *target, uint32_t edition,
                             learned_tables *tables, photic_error *error);

#endif
