/* A stage as the kernels read it. */
#ifndef PHOTIC_FLATTEN_VIEW_H
#define PHOTIC_FLATTEN_VIEW_H

#include "flatten/sky.h"

size_t view_bytes(const stage *stage);

/* Writes view_bytes(stage) at `view`: its record, then its lights. `sky` is the stage's, if any. */
void view_flatten(const flat_scene *flat, const stage *stage, const flat_sky *sky,
                  view_record *view);

#endif
