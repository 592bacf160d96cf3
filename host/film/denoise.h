/* Open Image Denoise, loaded when first needed. */
#ifndef PHOTIC_FILM_DENOISE_H
#define PHOTIC_FILM_DENOISE_H

#include "film/band.h"

typedef struct denoiser denoiser;

/* A process keeps the first C++ runtime that it loads. Where the library needs a newer one than the
 * system's, this loads it, and so must come before any driver starts. */
void denoiser_load_runtime(void);

/* In a build without the library, this says how to get it. */
photic_status denoiser_create(denoiser **created, photic_error *error);
void denoiser_destroy(denoiser *denoiser);

/* Filters a picture's mean colours in place, with its guides if it has them. After a failure
 * the picture is still whole, but noisy. */
photic_status denoise(denoiser *denoiser, const band *picture, const photic_settings *settings,
                      photic_error *error);

#endif
