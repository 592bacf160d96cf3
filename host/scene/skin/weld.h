/* Some meshes as one, in which equal vertices are the same, and the faces at each of its edges. */
#ifndef PHOTIC_SCENE_SKIN_WELD_H
#define PHOTIC_SCENE_SKIN_WELD_H

#include "base/welder.h"
#include "scene/scene.h"

/* One face at one edge. */
typedef struct edge_use {
    uint32_t near, far; /* the edge's lower and higher vertex */
    uint32_t third;     /* the face's other vertex */
    /* Twice the face's number, plus 1 if it runs from far to near. If 0 is a face's front and 1 its
     * back, that is also the side which looks counter-clockwise about the edge. */
    uint32_t side;
} edge_use;

typedef struct welded_mesh {
    uint32_t face_count; /* the shapes' triangles, in order */
    welder points;
    uint32_t (*corners)[3];
    edge_use *uses; /* in order; a face with two equal corners has none */
    size_t use_count;
} welded_mesh;

/* Release it even after a failure. */
photic_status weld_meshes(const shape *const *meshes, size_t count, welded_mesh *welded,
                          photic_error *error);
void welded_release(welded_mesh *welded);

static inline vec3 welded_point(const welded_mesh *mesh, size_t point) {
    return vec3_from(mesh->points.rows + 3 * point);
}

/* By all their numbers, first to last. */
void edge_uses_sort(edge_use *uses, size_t count);

/* How many uses, from this one on, are of its edge. Past the last there are none. */
static inline size_t uses_of_edge(const welded_mesh *mesh, const edge_use *first) {
    const edge_use *next = first, *end = mesh->uses + mesh->use_count;
    while (next < end && next->near == first->near && next->far == first->far)
        next++;
    return (size_t)(next - first);
}

#endif
