/* Dark lines on silhouettes and creases, found in passes that are finer than the picture. */
#ifndef PHOTIC_FILM_EDGES_H
#define PHOTIC_FILM_EDGES_H

#include "film/band.h"

enum {
    PLANES_FOR_EDGES = (1 << PHOTIC_PASS_POSITION | 1 << PHOTIC_PASS_NORMAL) << PLANE_FIRST_PASS,
    EDGE_MARGIN = BAND_ALIGNMENT / 2 /* the rows that a search looks beyond its own */
};

typedef struct edges {
    uint32_t width, height; /* of the picture */
    uint32_t fineness;      /* points along each side of a pixel */
    double line_width;      /* in pixels */
    vec3 eye;
    uint8_t *cover;  /* of each pixel by a line, up to 255 */
    uint8_t *counts; /* of the points in each pixel that lie on an edge */
} edges;

/* Release it after a failure too. */
photic_status edges_init(edges *edges, const stage *stage, photic_error *error);
void edges_release(edges *edges);

/* Searches rows `first` to `end` of a band of PLANES_FOR_EDGES, which is `fineness` times as large
 * as the picture. */
photic_status edges_search(edges *edges, const band *fine, uint32_t first, uint32_t end,
                           photic_error *error);

/* Hands over what was found as lines, which are an opacity for each pixel, up to 255. Free them. */
uint8_t *edges_take_lines(edges *edges);

/* Over a picture's means. */
void lines_draw(const uint8_t *lines, const band *means);

#endif
