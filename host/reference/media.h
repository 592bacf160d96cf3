/* The solids that a ray is inside. */
#ifndef PHOTIC_REFERENCE_MEDIA_H
#define PHOTIC_REFERENCE_MEDIA_H

#include "scene/scene.h"

enum {
    MOST_NESTED = 4
};

/* The innermost comes first. Zeroed, it is air. */
typedef struct ref_media {
    const photic_material *inside[MOST_NESTED];
} ref_media;

/* The media on the far side of a surface. Sets `ior` to the index there over the index before. */
ref_media ref_media_beyond(ref_media media, const photic_material *material, bool front,
                           bool is_shared, double band, double *ior);

/* The share of light that is left after `distance` on the way to a surface. */
vec3 ref_media_absorb(ref_media media, const photic_material *material, bool front,
                      double distance);

#endif
