/* Open Image Denoise, loaded when first needed. */
#ifndef PHOTIC_JOB_DENOISE_H
#define PHOTIC_JOB_DENOISE_H

#include "job/band.h"

typedef struct denoiser denoiser;

/* In a build without the library, this says how to get it. */
photic_status denoiser_create(denoiser **created, photic_error *error);
void denoiser_destroy(denoiser *denoiser);

/* Filters a picture's mean colours in place, with its guides if it has them. */
photic_status denoise(denoiser *denoiser, const band *picture, const photic_settings *settings,
                      photic_error *error);

#endif
