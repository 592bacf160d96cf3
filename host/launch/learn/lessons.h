/* What pilot paths met at each surface that is not a plain mirror or glass. */
#ifndef PHOTIC_LAUNCH_LEARN_LESSONS_H
#define PHOTIC_LAUNCH_LEARN_LESSONS_H

#include "base/error.h"
#include "base/memory.h"
#include "learned.h"

enum {
    UNTRIED = 0xFF
};

/* Light is luminance, over the path's weight. A path's lessons are listed from its end. */
typedef struct lesson {
    float position[3];
    uint8_t facing, source, bin; /* the last two may be UNTRIED, and the last BINS for a spot */
    bool is_first;               /* of its path */
    float weight;                /* of its path */
    float offer;                 /* the source's light, were it often chosen */
    float lit;                   /* the light that leaves, and came by shadow rays */
    float onward;                /* the light that leaves, and came by the bounce */
    float met;                   /* what the bounce met before the next lesson */
    float carried;               /* the share that it brings of the next lesson's light, or 0 */
    float direction[3], length;  /* of the bounce, as far as the next lesson or its last light */
    float cosine, guided;        /* as in visit_record */
    float glare;                 /* likewise */
} lesson;

/* Light that came to a lesson along a ray. Densities are per solid angle. */
typedef struct glimpse {
    uint32_t lesson;
    float direction[3], length; /* to where the light left; infinite for the sky */
    float light;                /* over `density` */
    float density;              /* with which the pilot chose the direction */
    float rival;                /* that which it would have without beacons */
} glimpse;

typedef ARRAY(glimpse) glimpse_list;

typedef struct lesson_list {
    ARRAY(lesson) all;
    glimpse_list of_sky;      /* by shadow rays */
    uint32_t emitter_sources; /* which come before the sky's */
    uint32_t glint_source;    /* or NONE */
} lesson_list;

/* `trails` has the index of each path's last visit. Every path has one. */
photic_status lessons_add(lesson_list *lessons, const visit_record *visits, size_t visit_count,
                          const uint32_t *trails, size_t path_count, photic_error *error);
void lessons_release(lesson_list *lessons);

#endif
