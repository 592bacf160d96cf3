/* What lessons say of each zone: how much light each choice gives there. */
#ifndef PHOTIC_LAUNCH_LEARN_STUDY_H
#define PHOTIC_LAUNCH_LEARN_STUDY_H

#include "flatten/flat_scene.h"
#include "launch/learn/beacons.h"
#include "launch/learn/zones.h"

enum {
    MOST_SOURCES = EMITTER_SOURCES + SKY_SOURCES + 1
};

/* The chances by power, with which sources are chosen while nothing is known. */
typedef struct source_list {
    uint32_t count, emitters; /* which come first */
    uint32_t glints;          /* which come last, or NONE */
    double chances[MOST_SOURCES];
    const box3 *boxes; /* of the emitters */
    bool has_sky;      /* a plain one has no sources */
} source_list;

/* What one choice gave: first its tries and their sum of squares, and in the end the root of their
 * mean. */
typedef struct tally {
    double tries, squares;
} tally;

typedef struct zone_light {
    box3 box; /* of its lessons */
    double lessons, firsts, bounces;
    double glow, onward, incoming; /* sums, and then means */
    /* The roots of mean squares, under the best choices. The last is a part of the one before. */
    double direct, bounced, by_bins;
} zone_light;

typedef struct study {
    const source_list *sources;
    zoning zones;
    beacon_list spots, openings;
    /* A region's choices are its bins, spots, sources and openings. */
    uint32_t first_source, first_opening, choices;
    tally *tallies;     /* of each region */
    uint32_t *regions;  /* of each zone */
    zone_light *lights; /* the same */
    double brightness;  /* the geometric mean of `bounced` where paths begin */
    double glare;       /* the variance that glints could take away, over the pixels' squares */
    box3 glaring;       /* holds nearly all of that */
} study;

/* There may be no lessons. It changes their offers. Release the study even after a failure. */
photic_status study_lessons(lesson_list *lessons, const source_list *sources, study *study,
                            photic_error *error);
void study_release(study *study);

static inline tally *zone_tallies(const study *study, uint32_t zone) {
    return study->tallies + (size_t)study->regions[zone] * study->choices;
}

#endif
