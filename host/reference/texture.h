/* Reading textures and the sky. */
#ifndef PHOTIC_REFERENCE_TEXTURE_H
#define PHOTIC_REFERENCE_TEXTURE_H

#include "reference/world.h"
#include "studio/stage.h"

typedef struct ref_rgba {
    vec3 rgb;
    double alpha;
} ref_rgba;

/* `uv` holds the coordinates in x and y. */
ref_rgba ref_texture(const ref_world *world, const photic_texture *texture, vec3 uv, bool srgb);

/* From a unit direction to shares of the sky picture's width and height, in x and y, and back. */
vec3 ref_sky_place(const stage *stage, vec3 direction);
vec3 ref_sky_direction(const stage *stage, double across, double down);

/* What an escaping ray sees. */
vec3 ref_sky(const stage *stage, vec3 direction);

#endif
