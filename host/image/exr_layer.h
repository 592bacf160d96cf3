/* Chooses the channels of an OpenEXR file that make its picture. */
#ifndef PHOTIC_IMAGE_EXR_LAYER_H
#define PHOTIC_IMAGE_EXR_LAYER_H

#include "image/exr.h"

#include <stdbool.h>

typedef struct exr_layer {
    int part;
    const exr_attr_chlist_t *channels; /* all of that part's */
    int sources[4];                    /* the channel for R, G, B and A, or -1 */
} exr_layer;

/* False if no channels of the file can pass for colours. */
bool exr_choose_layer(exr_const_context_t file, exr_layer *layer);

#endif
