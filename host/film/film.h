/* One view's sums and passes, and how far each stripe of them has come. */
#ifndef PHOTIC_FILM_FILM_H
#define PHOTIC_FILM_FILM_H

#include "film/band.h"

/* A view as the caller gave it, which is what other ranks are sent, and resolved. */
typedef struct view {
    photic_camera camera;
    photic_settings settings;
    stage stage;
} view;

photic_status view_prepare(const photic_scene *scene, const photic_camera *camera,
                           const photic_settings *settings, view *view, photic_error *error);

/* BAND_ALIGNMENT rows: the smallest piece of a picture that is handed out. */
typedef struct stripe {
    uint32_t samples; /* in each of its pixels; at 0 its sums are uninitialised */
    bool lacks_passes;
    bool busy;
} stripe;

typedef struct film {
    view view;
    band pixels;
    stripe *stripes;
    uint32_t stripe_count;
    uint32_t goal;   /* the samples that every stripe is to reach */
    uint32_t level;  /* the samples that the current sweep over the picture brings stripes to */
    double deadline; /* by clock_seconds(), or infinite */
    bool spoiled;    /* a failed unit took earlier samples with it */
} film;

/* The planes that a film needs for a set of passes. */
photic_status film_planes(uint32_t passes, bool guides, uint32_t *planes, photic_error *error);

photic_status film_init(film *film, const view *view, uint32_t planes, photic_error *error);
void film_release(film *film);

static inline uint32_t stripes_in_rows(uint32_t rows) {
    return (rows + BAND_ALIGNMENT - 1) / BAND_ALIGNMENT;
}

/* Stripes of a whole picture, in the same memory. */
band stripes_band(const band *picture, uint32_t first, uint32_t count, uint32_t planes);

static inline bool stripe_is_complete(const film *film, const stripe *stripe) {
    return stripe->samples >= film->goal && !stripe->lacks_passes;
}

typedef struct film_survey {
    uint32_t fewest, most; /* samples in a stripe */
    double done;           /* samples toward the goal, over all pixels */
    double unclaimed;      /* those that idle stripes still lack */
    bool complete;         /* and nothing is busy */
} film_survey;

film_survey film_take_survey(const film *film);

/* The samples that the goal asks for, over all pixels. */
static inline double film_work(const film *film) {
    return (double)film->pixels.width * film->pixels.row_count * film->goal;
}

#endif
