/* Automatic views from inside a dome or a closed room. */
#ifndef PHOTIC_STUDIO_INSIDE_H
#define PHOTIC_STUDIO_INSIDE_H

#include "scene/camera.h"
#include "studio/dome.h"

/* From a filled dome's content toward an eye that has nothing close before it. */
vec3 inside_direction(const dome *dome, const world_axes *axes);

/* Brings a framed camera within the walls, if there is a dome. */
void inside_keep(const dome *dome, vec3 up, bool turntable, photic_camera *camera);

#endif
