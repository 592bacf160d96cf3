/* A sky picture as the kernels read it. */
#ifndef PHOTIC_FLATTEN_SKY_H
#define PHOTIC_FLATTEN_SKY_H

#include "flatten/flat_scene.h"

typedef struct flat_sky {
    const float_image *picture;
    memory_block memory; /* free() its bytes */
    /* These are set only when the sky was flattened for sampling. */
    uint32_t cells[2], tables; /* as in a view */
    vec3 mean;                 /* radiance over the whole sphere */
    vec3 from_above;           /* irradiance / pi on level ground */
} flat_sky;

photic_status flat_sky_create(const float_image *picture, bool for_sampling, flat_sky *sky,
                              photic_error *error);

#endif
