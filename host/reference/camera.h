/* Camera rays. Their directions have unit length. */
#ifndef PHOTIC_REFERENCE_CAMERA_H
#define PHOTIC_REFERENCE_CAMERA_H

#include "reference/tracer.h"

/* Through the centres of the pixel and of the lens. */
ref_ray ref_central_ray(const stage *stage, uint32_t x, uint32_t y);

/* Also seeds the tracer's random numbers, from the pixel, the sample and the seed. */
ref_ray ref_sample_ray(ref_tracer *tracer, uint32_t x, uint32_t y, uint32_t sample);

/* phong's fixed pattern, as 32-bit fractions. */
void ref_pattern_point(uint32_t sample, uint32_t point[2]);

#endif
