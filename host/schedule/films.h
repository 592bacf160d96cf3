/* A renderer's films. A lone GPU keeps them in its own memory until they are wanted. */
#ifndef PHOTIC_SCHEDULE_FILMS_H
#define PHOTIC_SCHEDULE_FILMS_H

#include "film/picture.h"
#include "schedule/renderer.h"

/* Moves a film to the device, where that pays and it fits. */
photic_status film_place(photic_renderer *renderer, film *film, photic_error *error);
/* Brings the sums in `pixels` up to date. */
photic_status film_fetch_sums(film *film, photic_error *error);
void film_close(film *film);

/* Fills `means`, a band of the film's size, and makes a picture of those of its planes that are
 * `wanted`. If it is the film's own, the film can then only be closed. When it is the denoiser that
 * fails, or that `progress` cancels, the picture is given all the same; otherwise a failure leaves
 * it empty. If the floats could stay where `kept` says, the picture lacks them. */
photic_status film_to_picture(photic_renderer *renderer, film *film, band *means, uint32_t wanted,
                              kept_place kept, const photic_progress *progress,
                              photic_picture *picture, photic_error *error);

#endif
