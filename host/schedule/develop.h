/* From a film's sums to a picture. */
#ifndef PHOTIC_SCHEDULE_DEVELOP_H
#define PHOTIC_SCHEDULE_DEVELOP_H

#include "film/film.h"

/* Leaves the film as it is. */
photic_status develop_copy(photic_renderer *renderer, const film *film, photic_picture *picture,
                           photic_error *error);
/* Gives the picture the film's own memory. The film can then only be released. A failure is the
 * denoiser's, and the picture is then given all the same. */
photic_status develop_in_place(photic_renderer *renderer, film *film, photic_picture *picture,
                               photic_error *error);

#endif
