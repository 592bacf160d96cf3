/* The scene without its strays: a few points or specks so far from the rest that a view of
 * everything would show nothing. A sky dome counts as a stray too. Framing, the floor and the
 * default lights go by the body. */
#ifndef PHOTIC_STUDIO_BODY_H
#define PHOTIC_STUDIO_BODY_H

#include "studio/patch.h"

typedef struct body {
    const photic_scene *scene;
    box3 bounds;
    uint64_t strays; /* primitives that are left out */
    vec3 middle;     /* with strays, the body is what lies in the cube round this point */
    double half_side;
    double clearance; /* see dome */
} body;

body body_find(const photic_scene *scene);

/* For a scene that has just been loaded, at time 0. Its strays then are strays at any time. */
photic_status body_follow_animation(photic_scene *scene, photic_error *error);

/* As scene_reach. */
double body_reach(const body *body, vec3 origin, vec3 direction);

bool body_holds(const body *body, const patch *patch);

/* The camera with its target filled in. */
photic_camera body_aim(const body *body, const photic_camera *camera);

#endif
