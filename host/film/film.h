/* One view's sums and passes, and how far each band of them has come. */
#ifndef PHOTIC_FILM_FILM_H
#define PHOTIC_FILM_FILM_H

#include "film/unit.h"

/* A view as the caller gave it, which is what other ranks are sent, and resolved. */
typedef struct view {
    photic_camera camera;
    photic_settings settings;
    stage stage;
} view;

photic_status view_prepare(const photic_scene *scene, const photic_camera *camera,
                           const photic_settings *settings, view *view, photic_error *error);

/* Of a band of BAND_ALIGNMENT rows: the smallest piece of a picture that is handed out. */
typedef struct band_progress {
    uint32_t samples; /* in each of its pixels; at 0 its sums are uninitialised */
    bool lacks_passes;
    bool busy;
} band_progress;

/* The planes that hold nothing yet. */
static inline uint32_t band_lacks(const band_progress *progress) {
    return (progress->samples ? 0 : PLANES_SUMS | PLANES_BYTES) |
           (progress->lacks_passes ? PLANES_PASSES : 0);
}

typedef struct film {
    view view;
    band pixels;
    /* When not NULL, it has the sums and passes, and `pixels` lags. */
    struct device_film *on_device;
    band_progress *progress;
    uint8_t *lines; /* on its edges, once they are found: see edges.h */
    uint32_t band_count;
    uint32_t goal;   /* the samples that every band is to reach */
    uint32_t level;  /* the samples that the current sweep over the picture brings bands to */
    double deadline; /* by clock_seconds(), or infinite */
    bool spoiled;    /* a failed unit took earlier samples with it */
} film;

/* The planes that a film needs for a set of passes. */
photic_status film_planes(uint32_t passes, bool guides, uint32_t *planes, photic_error *error);

/* `lent` has any planes that the film is to borrow, and may be NULL. */
photic_status film_init(film *film, const view *view, uint32_t planes, const band *lent,
                        photic_error *error);
void film_release(film *film);

static inline uint32_t bands_in_rows(uint32_t rows) {
    return (rows + BAND_ALIGNMENT - 1) / BAND_ALIGNMENT;
}

/* Bands of a whole picture, in the same memory. */
band band_run(const band *picture, uint32_t first, uint32_t count, uint32_t planes);

static inline bool band_is_complete(const film *film, const band_progress *progress) {
    return progress->samples >= film->goal && !progress->lacks_passes;
}

/* The length of the run from `first` on of idle bands that have come as far as it has. */
uint32_t film_count_alike(const film *film, const band_progress *first);

typedef struct film_survey {
    uint32_t fewest, most; /* samples in a band_progress */
    double done;           /* samples toward the goal, over all pixels */
    double unclaimed;      /* those that idle bands still lack */
    bool complete;         /* and nothing is busy */
} film_survey;

film_survey film_take_survey(const film *film);

#endif
