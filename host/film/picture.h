/* From a film's sums to a picture. */
#ifndef PHOTIC_FILM_PICTURE_H
#define PHOTIC_FILM_PICTURE_H

#include "film/film.h"

/* Fills a band of the film's size with its means and its passes. That may be the film's own. */
void film_develop(const film *film, const band *means);

/* Fills the band's bytes, if it has any, from its means. */
void band_tone_map(const band *means, const photic_settings *settings);

/* Moves `planes` to a picture, and releases the band's others. */
photic_picture picture_from_band(band *band, uint32_t planes, uint32_t samples);

/* `passes` is a set of their bits. */
void picture_drop_passes(photic_picture *picture, uint32_t passes);

/* The planes of one view in a caller's buffers, borrowed. */
band band_from_buffers(const photic_buffers *buffers, const photic_settings *settings,
                       uint32_t view, uint32_t planes);

#endif
