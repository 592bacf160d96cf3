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

/* A *beacon* is a blurred ellipsoid that light comes from or through, whichever way it is seen. A
 * lower triangular matrix takes it to the unit ball. There, with t the tangent of half a
 * direction's angle from its centre, and d that centre's distance, x = (4 d^2 + 1) t^2 has the
 * density (1 + x^2)^(-3/2): level across the ball, and with a thin tail. */
typedef struct beacon_record {
    float center[3], scale; /* the matrix's determinant, over pi / 4 */
    float diagonal[3], unused;
    float below[3], unused_too; /* the diagonal, by rows */
} beacon_record;
CHECK_SIZE(beacon_record, 48);
#define BEACON_NEAREST 1e-20F
#define BEACON_FARTHEST 1e6F /* the most that d^2 counts for: floats could not follow */

/* Per solid angle, of the unit direction u v w from the point x y z. */
#define DEFINE_BEACON_DENSITY(qualifiers, real, space, inverse_root, at_most)                      \
    qualifiers real beacon_density(const space beacon_record *beacon, real x, real y, real z,      \
                                   real u, real v, real w) {                                       \
        const space float *on = beacon->diagonal, *below = beacon->below;                          \
        x = beacon->center[0] - x, y = beacon->center[1] - y, z = beacon->center[2] - z;           \
        z = below[1] * x + below[2] * y + on[2] * z, y = below[0] * x + on[1] * y, x *= on[0];     \
        w = below[1] * u + below[2] * v + on[2] * w, v = below[0] * u + on[1] * v, u *= on[0];     \
        real distance2 = BEACON_NEAREST + x * x + y * y + z * z;                                   \
        real nearness = inverse_root(distance2), shrink = inverse_root(u * u + v * v + w * w);     \
        x = x * nearness - u * shrink, y = y * nearness - v * shrink;                              \
        z = z * nearness - w * shrink;                                                             \
        real chord2 = x * x + y * y + z * z, rest = 4.0001F - chord2;                              \
        real sharpness = 4.0F * at_most(distance2, BEACON_FARTHEST) + 1.0F,                        \
             off = sharpness * chord2;                                                             \
        real fall = shrink * inverse_root(rest * rest + off * off);                                \
        return beacon->scale * fall * (sharpness * fall) * (rest * fall);                          \
    }

typedef struct beacon_set {
    unsigned offset, count; /* the first is in words */
} beacon_set;

/* A *glint* is a point of a glossy surface, with one sample of the light that it gets directly. A
 * small bright light makes fireflies of the few bounces that meet its highlights. Glints are drawn
 * over all such surfaces, so that shadow rays can be sent to the highlights instead (Keller,
 * "Instant Radiosity", 1997). Paths leave out just the light that glints give on average.
 *
 * Only a work-item with a row of lanes has glints, as a shadow ray rates a whole block of them. */
typedef struct glint_record {
    float position[3], alpha;
    float geometric[3], density; /* of the light's direction */
    float normal[3], grazing;
    float toward[3];
    unsigned line;
    float head_on[3];
    unsigned order;           /* along the line that found it */
    float light[3], glare;    /* the first is over its density */
    float area[3], unused[5]; /* that it stands for, times the share of the light that gets there */
} glint_record;
CHECK_SIZE(glint_record, 128);

/* A bent normal lets grazing light count as if it had this cosine. */
#define LEAST_GLINT_COSINE 0.05F

/* A shadow ray chooses among one block's glints, by these rough copies. */
#define BLOCK_GLINTS 64
typedef struct glint_block {
    float position[3][BLOCK_GLINTS], normal[3][BLOCK_GLINTS], toward[3][BLOCK_GLINTS];
    float alpha2[BLOCK_GLINTS], strength[BLOCK_GLINTS];
} glint_block;

/* The blocks are followed by their records. */
typedef struct glint_set {
    float low[3], size[3];   /* of the box that they are drawn in */
    unsigned offset, blocks; /* the first is in words */
    unsigned source;         /* or NONE */
    float limit;             /* on the light from one, over the area of one and a zone's worth */
    unsigned unused[2];
} glint_set;

/* One launch's lines, and the room for what they find. */
typedef struct search_record {
    unsigned first_line, lines, seed, capacity;
    float faint_glare;
} search_record;
CHECK_SIZE(search_record, 20);

/* The head of the tables. A grid follows, whose voxels have a 16-bit zone for each facing. */
typedef struct learned_record {
    float low[3];
    unsigned zones; /* the offset of the first, in words */
    float scale[3]; /* voxels a unit */
    unsigned zone_words;
    unsigned size[3];
    /* The emitters', the sky's tiles, the glints, the openings, and last one that gives no light.
     */
    unsigned sources;
    beacon_set spots, openings; /* for bounces, and for shadow rays to the sky */
    glint_set glints;
} learned_record;
CHECK_SIZE(learned_record, 112);

/* A zone's words: what a path that leaves it is worth, what the paths that start there are worth,
 * and indexed choice tables: of its sectors, of each one's rings, of the bins as a whole and each
 * spot, and of the sources. */
#define ZONE_WORTH 0
#define ZONE_CARE 1
#define ZONE_SECTORS 2
#define ZONE_RINGS(sector)                                                                         \
    (ZONE_SECTORS + indexed_choice_words(SECTORS) + (sector)*indexed_choice_words(RINGS))
#define ZONE_AIMS ZONE_RINGS(SECTORS)
#define ZONE_SOURCES(head) (ZONE_AIMS + indexed_choice_words(1 + (head)->spots.count))

/* One ray of a pilot path, and what happened at its end. Light is luminance that reached the
 * camera, and densities are per solid angle. */
typedef struct visit_record {
    unsigned previous; /* or NONE */
    float length;      /* of the ray; infinite if it hit nothing */
    float found;       /* the light that the ray met */
    unsigned facing;   /* NONE unless it scattered at a surface, and then the rest counts */
    float lit;         /* the light of its shadow rays */
    float position[3];
    float weights[2]; /* of the path before and after scattering */
    unsigned source;  /* that was tried, or NONE */
    float toward[3];  /* the direction to that */
    float offer;      /* the light that came from there, for a path of weight 1 */
    float within;     /* that direction's density within its cluster or tile */
    float density;    /* and among all sources */
    float rival;      /* the BSDF's */
    unsigned bin;     /* NONE unless the diffuse lobe gave the bounce; BINS if a spot did for it */
    float onward[3];  /* the bounce's direction */
    float cosine;     /* its density by the cosine */
    float guided;     /* and as the diffuse lobe gave it */
    float glare;      /* of its glints, for a path of weight 1 */
} visit_record;
CHECK_SIZE(visit_record, 100);

/* Of each path, so that they cannot run out of room. */
#define MOST_VISITS 12

#endif
