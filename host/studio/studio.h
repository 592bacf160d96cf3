/* The lighting of a scene that does not say how it is lit. */
#ifndef PHOTIC_STUDIO_STUDIO_H
#define PHOTIC_STUDIO_STUDIO_H

#include "studio/stage.h"
#include "studio/survey.h"

/* These complete a stage that has its scene, settings and camera. */
void studio_choose_sky(stage *stage);
/* The rig and the ambient colour, once the sky is chosen. */
void studio_choose_lights(stage *stage);

/* Whether glowing surfaces, and what they light, fill much of the view. */
bool studio_lamps_fill_view(const stage *stage);
/* How much default lighting `path` needs beside them, from 0 to 1. A model by itself needs it
 * unless the view is of a room that they light. */
double studio_lamps_lack(const stage *stage);

/* Toward the default light that casts the main shadow, or zero if the scene is lit another way. */
vec3 studio_key_direction(const photic_scene *scene, const camera_frame *camera);

/* The strength of the default lighting, from 0 to 1, in a scene that does not list its lights. */
static inline double stage_default_strength(const stage *stage) {
    return stage->scene->lights.count
               ? own_light_lack(&survey_of(stage->scene)->own_light, stage->camera.forward)
               : 1;
}

static inline bool stage_is_indoors(const stage *stage) {
    return box3_surrounds(survey_body(stage->scene)->bounds, stage->camera.eye);
}

/* The share of a dome's clearance that the camera and the lights keep to. */
#define DOME_ROOM 0.85

static inline bool stage_is_in_dome(const stage *stage) {
    return survey_body(stage->scene)->dome.clearance > 0 && !stage_is_indoors(stage) &&
           box3_surrounds(stage->scene->bounds, stage->camera.eye);
}

static inline bool stage_looks_into_cutaway(const stage *stage) {
    return cutaway_is_closed(&survey_of(stage->scene)->cutaway, vec3_from(stage->settings.up)) &&
           !stage_is_indoors(stage);
}

#endif
