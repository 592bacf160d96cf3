/* The scene without its strays, or the model in a sky dome or on a vast ground. Framing, the floor
 * and the default lights go by the body. */
#ifndef PHOTIC_STUDIO_BODY_H
#define PHOTIC_STUDIO_BODY_H

#include "studio/dome.h"

typedef struct body {
    const photic_scene *scene;
    box3 bounds;
    core core; /* if it has strays, the body is what lies in this */
    dome dome;
    bool is_set_apart; /* from a dome or a ground */
    box3 model;        /* its bounds then, roughly */
} body;

body body_find(const photic_scene *scene);
/* The same for less, with the whole scene's bounds. */
body body_outline(const photic_scene *scene, bool seeks_model);

/* For a scene that has just been loaded, at time 0. Its strays then are strays at any time. */
photic_status body_follow_animation(photic_scene *scene, photic_error *error);

/* As scene_reach. */
double body_reach(const body *body, vec3 origin, vec3 direction);

/* The camera with its target filled in. */
photic_camera body_aim(const body *body, const photic_camera *camera);

/* From each side, and then from the scene's first camera if that has a place. Gives the count. */
size_t body_aim_probes(const body *body, bool is_sight, probe_ray *rays);

#endif
