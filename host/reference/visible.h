/* What rays see through. */
#ifndef PHOTIC_REFERENCE_VISIBLE_H
#define PHOTIC_REFERENCE_VISIBLE_H

#include "reference/tracer.h"

/* The nearest hit that is there for a ray, whose history it updates. */
ref_hit ref_cast_visible(ref_tracer *tracer, ref_ray ray, bool from_camera, ref_history *history);

/* The share of light that gets along a ray from a surface, toward a light that is or is not
 * punctual: one that no path finds from there. */
vec3 ref_visible(ref_tracer *tracer, const ref_surface *from, ref_ray ray, bool is_punctual);

/* The width of a sample's footprint `distance` along a ray, and of shadow rays from one so wide. */
double ref_sample_width(const ref_tracer *tracer, ref_ray ray, double distance);
double ref_shadow_width(const ref_tracer *tracer, double width, vec3 direction, vec3 normal);

/* The share of the hemisphere that one random ray finds open. */
vec3 ref_open_share(ref_tracer *tracer, const ref_surface *surface);

#endif
