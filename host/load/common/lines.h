/* Lines, which have no width in their files, as capsules. */
#ifndef PHOTIC_LOAD_COMMON_LINES_H
#define PHOTIC_LOAD_COMMON_LINES_H

#include "scene/scene.h"

/* Gives a shape of capsules its radii: `radius`, or when that is 0 one that shows in a picture of
 * the whole model. `model_size` is that model's diagonal, or 0 if these lines are all of it. */
photic_status lines_set_radii(shape *lines, double radius, double model_size, photic_error *error);

#endif
