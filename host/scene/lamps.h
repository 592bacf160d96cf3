/* Tells a scene that is lit by its glowing surfaces from a model that has a few glowing parts. */
#ifndef PHOTIC_SCENE_LAMPS_H
#define PHOTIC_SCENE_LAMPS_H

#include "scene/scene.h"

typedef struct lamp_survey {
    bool strong;       /* they give enough light for the scene's whole surface */
    bool seen_outside; /* from some side, they light most of what is in view */
    bool is_room;      /* and from the others, little of it */
    vec3 opening;      /* toward that side */
    vec3 position;     /* in the open, just off the strongest lamp */
} lamp_survey;

lamp_survey lamps_survey(const photic_scene *scene);

#endif
