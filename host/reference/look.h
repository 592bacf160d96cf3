/* How a surface looks under `phong` and `ao`. */
#ifndef PHOTIC_REFERENCE_LOOK_H
#define PHOTIC_REFERENCE_LOOK_H

#include "reference/surface.h"

typedef struct phong_terms {
    vec3 diffuse, translucent, ambient, specular, reflection, transmission;
    double shininess, grain_shininess;
} phong_terms;

phong_terms ref_terms_of(const ref_surface *surface);

/* What the highlights reflect of a light in this direction. */
vec3 ref_highlights(const ref_surface *surface, const phong_terms *terms, vec3 light);

#endif
