/* A stage as the kernels read it. */
#ifndef PHOTIC_FLATTEN_VIEW_H
#define PHOTIC_FLATTEN_VIEW_H

#include "flatten/sky.h"

/* The FEATURE_ bits that a view needs. */
uint32_t view_features(const stage *stage);

size_t views_bytes(const stage *stages, size_t count);

/* Writes that many bytes at `views`: the records, then the lights. `sky` is theirs, if any. */
void views_flatten(const flat_scene *flat, const stage *stages, size_t count, const flat_sky *sky,
                   view_record *views);

#endif
