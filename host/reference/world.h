/* The scene's geometry, and where rays hit it. */
#ifndef PHOTIC_REFERENCE_WORLD_H
#define PHOTIC_REFERENCE_WORLD_H

#include "reference/media.h"
#include "reference/tree.h"
#include "scene/crossing.h"
#include "scene/mipmaps.h"
#include "scene/posing.h"

/* Distances that differ by less than this share are the same distance. */
#define SAME_DISTANCE 0x1p-20
/* The same for the front of one solid and the back of another. */
#define SAME_FACE 0x1p-13

/* One shape of one instance. Placements stand in the order that breaks ties. */
typedef struct ref_placement {
    const instance *instance;
    const shape *shape;
    const ref_tree *tree;
    const float *corner_tangents; /* or NULL: see scene/tangents.h */
    const photic_material *material;
    transform to_object;
    const transform *next_to_world; /* in the next view, if it is posed anew there */
    bool is_veil, is_lace;
    box3 bounds;
    double size;     /* the diagonal of the bounds */
    double rounding; /* more than doubles can be wrong by in a point of this shape */
} ref_placement;

typedef struct ref_mipmaps {
    mipmap_source source;
    uint32_t *words;
} ref_mipmaps;

typedef struct ref_world {
    const photic_scene *scene;
    uint64_t revision; /* of the scene, when the trees were built */
    ARRAY(ref_tree) shape_trees;
    /* The view that it shows, plus 1, with each posed instance there and in the next; or 0. */
    uint32_t posed_view;
    ARRAY(instance) posed;
    ref_placement *placements;
    size_t placement_count;
    ref_tree placement_tree;
    ARRAY(ref_mipmaps) mipmaps;
    ARRAY(float *) corner_tangents; /* of each shape */
    double linear[256];             /* of each sRGB byte */
} ref_world;

/* What a ray has come through. Zeroed, it is nothing. */
typedef struct ref_history {
    ref_media media;
    bool sees_backdrop, behind_veil;
    double spread; /* the widest that rough glass has given it under `phong` */
    double band;   /* of the one channel that dispersion has left: red is about -1, and blue 1 */
} ref_history;

typedef struct ref_hit {
    const ref_placement *placement; /* NULL for a miss */
    uint32_t primitive;
    double t;
    bool front;
    bool is_shared;      /* it is the front of a solid, and another ends there */
    vec3 weights;        /* of a triangle's corners */
    vec3 normal;         /* of the front, in the shape's own coordinates, of unit length */
    double start;        /* where the ray came from, or crossed the last surface that counted */
    vec3 footprint;      /* along the ray, and as long as a sample is wide; zero for no filtering */
    ref_history history; /* of the ray */
    vec3 drift;          /* what a trial of rounding adds to the point */
} ref_hit;

typedef enum ref_search {
    FIND_NEAREST,
    FIND_FROM_CAMERA, /* the nearest but for hidden backs */
    FIND_WITH_LACE,   /* the nearest, even in a hole of lace */
    FIND_ANY,
    FIND_BLOCKER, /* any hit on a material that lets no light through, or else the nearest */
    FIND_BLOCKER_WITH_LACE /* the same, where lace lets light through and has no holes */
} ref_search;

/* Release the world even after a failure. */
photic_status ref_world_build(ref_world *world, const photic_scene *scene, photic_error *error);
/* Follows the edits of the scene. */
photic_status ref_world_update(ref_world *world, photic_error *error);
/* Until the next update. The placements keep their order. */
photic_status ref_world_pose(ref_world *world, const posing *posing, uint32_t view,
                             photic_error *error);
void ref_world_release(ref_world *world);

bool ref_lets_no_light_through(const ref_placement *placement);

/* NULL if no material has such a map. */
const uint32_t *ref_mipmaps_of(const ref_world *world, mipmap_source source);

/* See blur.h for `trial`. */
ref_hit ref_intersect(const ref_world *world, ref_ray ray, ref_search kind, uint32_t trial);

/* The rest of a ray, past a hit and past whatever ties with it. */
static inline ref_ray ref_ray_beyond(ref_ray ray, const ref_hit *hit) {
    ray.t_min = hit->t * (1 + SAME_DISTANCE);
    if (hit->is_shared && hit->history.media.inside[0])
        ray.t_min += 1.5 * SAME_FACE * (hit->t - hit->start);
    return ray;
}

#endif
