/* Embree 3 or 4 as a peer: the same triangles, rays and threads. */
#ifndef PHOTIC_BENCH_EMBREE_H
#define PHOTIC_BENCH_EMBREE_H

#include "studio/stage.h"

typedef struct triangles {
    float *vertices; /* 3 a vertex, and one more */
    uint32_t *indices;
    size_t vertex_count, count;
} triangles;

typedef struct embree embree;

typedef enum quality {
    QUALITY_LOW,
    QUALITY_MEDIUM,
    QUALITY_HIGH
} quality;

/* `seconds` gets the time that the build took. */
embree *embree_create(const triangles *mesh, quality level, double *seconds);
/* Each triangle as an object of its own. They share no vertices. `seconds` includes adding them. */
embree *embree_create_objects(const triangles *mesh, double *seconds);

/* A square picture, whose side is a power of two. Each triangle shows the half by its first corner,
 * and has holes where alpha is below a half. */
typedef struct holes {
    uint32_t side;
    const uint8_t *rgba;
} holes;
/* The picture outlives the peer. */
embree *embree_create_cut_outs(const triangles *mesh, holes *picture);

/* As round linear curves. */
embree *embree_create_capsules(const photic_capsules *capsules);
/* Swaps the scene for instances of it. The poses scale evenly, and outlive the peer. */
void embree_repeat(embree *peer, const transform *poses, size_t count);
void embree_destroy(embree *peer);
const char *embree_version(void);

/* One ray at a time, on all cores. Normals keep Embree's length. */
void embree_trace(const embree *peer, const photic_ray *rays, size_t count, photic_hit *hits);

typedef struct lit_view {
    camera_frame camera;
    uint32_t width, height; /* multiples of 8 and 4 */
    vec3 light;
    float offset; /* rays leave surfaces from this far off */
} lit_view;

/* The widest packets that Embree has instructions for on this processor: 8 or 16. */
int embree_packet_size(const embree *peer);
/* Draws white triangles under the view's light, with camera and shadow rays in those packets.
 * `color` gets 4 floats a pixel. Returns the number of rays. */
uint64_t embree_render(const embree *peer, const lit_view *view, float *color);

#endif
