/* A file may spread one surface over several objects, as CAD programs do with a group for each
 * face. A seam is an edge of just two faces, which belong to two of the objects that a scene was
 * loaded with. */
#ifndef PHOTIC_SCENE_SKIN_SEAMS_H
#define PHOTIC_SCENE_SKIN_SEAMS_H

#include "scene/scene.h"

/* A hash of all that the seams depend on. Poses are not among that. */
uint64_t seams_key(const photic_scene *scene);

/* Gives each object the lowest id among those that seams join it to. */
photic_status seams_join(const photic_scene *scene, uint32_t *wholes, photic_error *error);

#endif
