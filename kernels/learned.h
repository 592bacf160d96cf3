/* What pilot paths tell the host, and the tables that it makes of that. Valid as C and as OpenCL C,
 * like layout.h. */
#ifndef PHOTIC_KERNELS_LEARNED_H
#define PHOTIC_KERNELS_LEARNED_H

#include "layout.h"

/* A surface faces along one of the axes, more or less, or against it. */
#define FACINGS 6

/* A diffuse bounce goes into one of these bins, which have equal shares of the cosine. */
#define SECTORS 16
#define RINGS 4
#define BINS 64 /* their product */

/* The head of the tables. A grid follows, whose voxels have a 16-bit zone for each facing. */
typedef struct learned_record {
    float low[3];
    unsigned zones; /* the offset of the first, in words */
    float scale[3]; /* voxels a unit */
    unsigned zone_words;
    unsigned size[3];
    unsigned sources; /* the emitters', then the sky's, and last one that gives no light */
} learned_record;
CHECK_SIZE(learned_record, 48);

/* A zone's words: what a path that leaves it is worth, what the paths that start there are worth,
 * and indexed choice tables of its sectors, of each one's rings, and of the sources. */
#define ZONE_WORTH 0
#define ZONE_CARE 1
#define ZONE_SECTORS 2
#define ZONE_RINGS(sector)                                                                         \
    (ZONE_SECTORS + indexed_choice_words(SECTORS) + (sector)*indexed_choice_words(RINGS))
#define ZONE_SOURCES ZONE_RINGS(SECTORS)

/* One ray of a pilot path, and what happened at its end. Light is luminance that reached the
 * camera. */
typedef struct visit_record {
    unsigned previous; /* or NONE */
    unsigned facing;   /* NONE unless it scattered at a surface, and then the rest counts */
    float found;       /* the light that the ray met */
    float lit;         /* that of its shadow rays */
    float position[3];
    float weights[2]; /* of the path before and after scattering */
    unsigned source;  /* that was tried, or NONE */
    float offer;      /* its light over its density within the source, were it the only strategy */
    float rival;      /* the BSDF's density over that one */
    float gloss;      /* the share of that light that the diffuse lobe did not reflect */
    unsigned bin;     /* NONE unless the diffuse lobe gave the bounce */
} visit_record;
CHECK_SIZE(visit_record, 56);

/* Of each path, so that they cannot run out of room. */
#define MOST_VISITS 12

#endif
