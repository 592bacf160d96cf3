/* What a launch is to do, and what its kernels count and hand to each other. Valid as C and as
 * OpenCL C, like layout.h. */
#ifndef PHOTIC_KERNELS_WORK_H
#define PHOTIC_KERNELS_WORK_H

#include "layout.h"

#define TILE_WIDTH 8
#define TILE_HEIGHT 8
#define TILE_PIXELS 64

/* A launch works on one band of each of its views. Tiles count along the band's rows, and then on
 * through the next view. Its buffers hold such bands one after another, from `top_row` on. */
typedef struct launch_record {
    unsigned top_row, first_row, row_count;
    unsigned first_tile, tile_count, first_sample, sample_count;
} launch_record;
CHECK_SIZE(launch_record, 28);

/* Rays are counted in several records, to spread the atomic updates. The counts only grow, and
 * have a low and a high word. */
#define COUNTER_RECORDS 32
typedef struct counter_record {
    unsigned next_item; /* of the first record: zeroed before a launch that uses it */
    unsigned secondary[2], shadow[2], unused[3];
} counter_record;
CHECK_SIZE(counter_record, 32);

/* ---- Waves of paths ---- */

/* Bounds every walk through see-through surfaces. */
#define MOST_LAYERS 1024

/* Up to this many point, spot and directional lights are all sampled at every surface. Of more,
 * one is picked by strength. A round of shadow rays for the sky or the emitters comes first. */
#define FEW_LIGHTS 4
#define MOST_LIGHT_ROUNDS (1 + FEW_LIGHTS)
#define HAS_SKY(v) ((v)->sky_color[0] + (v)->sky_color[1] + (v)->sky_color[2] > 0.0F)
/* A plain sky gets shadow rays only through the openings that have been learned. */
#define FIRST_LIGHT_ROUND(v, has_learned)                                                          \
    ((v)->sky_share || (v)->emitters != NONE || ((has_learned) && HAS_SKY(v)) ? 0U : 1U)
#define LIGHT_ROUNDS_END(v) (1 + ((v)->light_count <= FEW_LIGHTS ? (v)->light_count : 1))

/* With one of these, paths and their shadow rays may go straight through a surface. */
#define FEATURES_OF_LAYERS (FEATURE_BLENDING | FEATURE_GLASS | FEATURE_VEILS)

#define QUEUED_FROM_CAMERA 0x80000000U
#define QUEUED_BEHIND_VEIL 0x40000000U /* of a shadow ray */

/* A path's number is that of its pixel in the launch times the samples, plus its sample. */
typedef struct __attribute__((aligned(16))) queued_ray {
    float origin[3];
    float reach_or_luck; /* the first of a shadow ray, the second of a path: its ray has no end */
    float direction[3];
    unsigned path; /* with one of the flags above */
} queued_ray;
CHECK_SIZE(queued_ray, 32);

/* What else a path takes from one surface to the next. */
typedef struct __attribute__((aligned(16))) queued_path {
    float weight[3], density;
    float travelled;
    unsigned counts; /* its depth in the high half, and its step in the low */
    unsigned zones, history;
} queued_path;
CHECK_SIZE(queued_path, 32);

#define QUEUED_HIT_BYTES 32

/* How many entries a queue has, and how many of them a kernel has taken. */
typedef struct queue_counter {
    unsigned count, taken;
} queue_counter;

/* The queues of one step of a wave's paths. `layered` lists the shadow rays of a round that met a
 * see-through surface. */
typedef struct step_record {
    queue_counter paths, shadows[MOST_LIGHT_ROUNDS];
    unsigned layered[MOST_LIGHT_ROUNDS], unused[15];
} step_record;
CHECK_SIZE(step_record, 128);

/* Where a launch is in its wave. Each queue has room for `capacity` entries. */
typedef struct wave_record {
    unsigned capacity, step, round;
} wave_record;
CHECK_SIZE(wave_record, 12);

#endif
