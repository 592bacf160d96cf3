/* Whether a view's glass looks as it did in release 0.1.0, which knew no media, panes or backdrop.
 */
#ifndef PHOTIC_CHECKPOINT_GLASS_H
#define PHOTIC_CHECKPOINT_GLASS_H

#include "studio/stage.h"

/* Errs toward true. */
bool glass_has_changed(const stage *stage);

#endif
