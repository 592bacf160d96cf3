/* Walks over what a scene shows, in the world's coordinates. */
#ifndef PHOTIC_STUDIO_PATCH_H
#define PHOTIC_STUDIO_PATCH_H

#include "scene/scene.h"

/* One shape of one instance. A walk starts from a zeroed one. */
typedef struct placed_shape {
    const instance *instance;
    const shape *shape;
    const photic_material *material;
    size_t next_instance;
    uint32_t next_shape;
    size_t skip; /* instances that are passed over after each */
} placed_shape;

bool placed_next(const photic_scene *scene, placed_shape *at);

/* Whether it has one colour all over. */
static inline bool placed_is_plain(const placed_shape *at) {
    return !at->shape->colors && at->material->maps[PHOTIC_MAP_COLOR].image < 0 &&
           at->material->maps[PHOTIC_MAP_EMISSION].image < 0;
}

/* A primitive. A stretched solid counts as an evenly scaled one of its volume. */
typedef struct patch {
    bool is_solid;
    vec3 center;
    double radius;   /* of a solid */
    vec3 corners[3]; /* those that it lacks are its centre */
    vec3 front;      /* a triangle's normal times its area */
    double area;     /* seen face on, or a solid's mean outline */
    const photic_material *material;
} patch;

patch patch_at(const placed_shape *at, uint32_t primitive);

box3 patch_box(const patch *patch);

/* Whether it needs no light to be seen. */
static inline bool material_looks_lit(const photic_material *material) {
    return material->type == PHOTIC_MATERIAL_UNLIT ||
           vec3_largest(vec3_from_floats(material->emission)) > 0;
}

/* Passes all when zeroed. */
typedef struct patch_filter {
    bool (*keeps)(const void *user, const patch *patch);
    const void *user;
} patch_filter;

/* How many patches a walk takes, roughly. A glance costs little in a scene of any size, and says
 * whether a close look is called for. */
typedef enum patch_effort {
    PATCH_GLANCE = 1 << 10,
    PATCH_LOOK = 1 << 14,
    PATCH_CLOSE_LOOK = 1 << 24
} patch_effort;

typedef struct patch_walk {
    const photic_scene *scene;
    patch_filter filter;
    placed_shape at;
    uint64_t stride, next;
    patch patch;
    double count; /* of the primitives that the patch stands for */
} patch_walk;

patch_walk patch_walk_over(const photic_scene *scene, patch_effort effort);
patch_walk patch_walk_through(const photic_scene *scene, patch_effort effort, patch_filter filter);
bool patch_next(patch_walk *walk);

#endif
