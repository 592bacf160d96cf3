/* Interference in a thin film. */
#ifndef PHOTIC_REFERENCE_FILM_H
#define PHOTIC_REFERENCE_FILM_H

#include "base/vector.h"

/* What a film `thickness` nanometres thick reflects, seen from air at `cosine` to its normal, over
 * a material that reflects `f0` head on. */
vec3 ref_film(double ior, double thickness, vec3 f0, double cosine);

#endif
