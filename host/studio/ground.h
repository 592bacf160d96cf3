/* A ground so vast that a view of all of it would show what stands there as a dot. It is a level
 * sheet or a ball, and of one colour, so a closer view loses nothing. */
#ifndef PHOTIC_STUDIO_GROUND_H
#define PHOTIC_STUDIO_GROUND_H

#include "studio/strays.h"

/* If the scene is such a ground with a model on it, gives the model's bounds. `whole` is the scene
 * without its strays. */
bool ground_find_model(const photic_scene *scene, const core *whole, box3 *model);

#endif
