/* What the studio knows of a scene. Each thing is found when it is first needed and kept until the
 * scene changes, so that a view takes a microsecond to prepare. Threads may share a survey. */
#ifndef PHOTIC_STUDIO_SURVEY_H
#define PHOTIC_STUDIO_SURVEY_H

#include "studio/cutaway.h"
#include "studio/lamps.h"
#include "studio/own_light.h"

enum {
    SKY_WIDTH = 128,
    SKY_HEIGHT = 64
};

/* Comes before the others, and forgets what a change of the scene has outdated. */
photic_status survey_begin(const photic_scene *scene, photic_error *error);

typedef struct survey {
    body body;
    cutaway cutaway;
    lamp_survey lamps;
    own_light own_light; /* if the scene has lights that it does not list */
    bool is_pale;
} survey;

const survey *survey_of(const photic_scene *scene);
/* The same as the survey's, for less. */
const body *survey_body(const photic_scene *scene);
/* Of the body's lowest point, along the unit vector `up`. */
double survey_floor_height(const photic_scene *scene, vec3 up);
/* The picture lives as long as the scene. */
const float_image *survey_sky(const photic_scene *scene, void (*paint)(float *pixels));

#endif
