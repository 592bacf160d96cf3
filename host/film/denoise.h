/* Open Image Denoise, in a helper process that lasts as long as the denoiser. */
#ifndef PHOTIC_FILM_DENOISE_H
#define PHOTIC_FILM_DENOISE_H

#include "film/band.h"

typedef struct denoiser denoiser;

/* In a build without the library, this says how to get it. */
photic_status denoiser_create(denoiser **created, photic_error *error);
void denoiser_destroy(denoiser *denoiser);

/* Filters a picture's mean colours in place, with its guides if it has them. After a failure
 * the picture is still whole, but noisy. `progress` may be NULL, and is only asked whether to go
 * on. */
photic_status denoise(denoiser *denoiser, const band *picture, const photic_settings *settings,
                      const photic_progress *progress, photic_error *error);

#endif
