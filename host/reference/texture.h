/* Reading textures and the sky. */
#ifndef PHOTIC_REFERENCE_TEXTURE_H
#define PHOTIC_REFERENCE_TEXTURE_H

#include "reference/world.h"
#include "studio/stage.h"

typedef struct ref_rgba {
    vec3 rgb;
    double alpha;
} ref_rgba;

/* A point, in x and y, and the two axes of its footprint, which are zero for no filtering. Their
 * images in the plane across the ray are at right angles, and as long as a sample is wide. */
typedef struct ref_spot {
    vec3 uv, axes[2];
} ref_spot;

ref_rgba ref_texture(const ref_world *world, const photic_material *material, photic_map map,
                     ref_spot spot);

/* The share of a footprint that a cut-out's map covers, where the rest of its alpha is `alpha`. */
double ref_cover(const ref_world *world, const photic_material *material, photic_map map,
                 ref_spot spot, double alpha);

/* From a unit direction to shares of the sky picture's width and height, in x and y, and back. */
vec3 ref_sky_place(const stage *stage, vec3 direction);
vec3 ref_sky_direction(const stage *stage, double across, double down);

/* What an escaping ray sees. */
vec3 ref_sky(const stage *stage, vec3 direction);

#endif
