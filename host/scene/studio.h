/* The lighting of a scene that does not say how it is lit. */
#ifndef PHOTIC_SCENE_STUDIO_H
#define PHOTIC_SCENE_STUDIO_H

#include "scene/lamps.h"
#include "scene/stage.h"

/* Holds what takes time to make, from when it is first needed. Threads may share it. */
typedef struct studio studio;

/* NULL when memory runs out. */
studio *studio_create(void);
void studio_destroy(studio *studio);

const lamp_survey *studio_lamps(const photic_scene *scene);

/* Sets the rig, the ambient colour, the sky and the backdrop of a stage that has its scene,
 * settings and camera. */
void studio_light(stage *stage);

#endif
