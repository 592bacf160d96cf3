/* The changes by which a release makes another picture of the same scene, cameras and settings.
 * A checkpoint names the last one that touched its job, so that two pictures are never mixed. */
#ifndef PHOTIC_CHECKPOINT_SHADING_H
#define PHOTIC_CHECKPOINT_SHADING_H

#include "studio/stage.h"

/* A bit for each change, with the oldest lowest. */
typedef uint64_t shading_changes;

enum {
    SHADING_NAME_SIZE = 64
};

/* The changes that may touch a job, by a look at its scene and settings. */
photic_status shading_changes_find(const photic_scene *scene, const photic_job *job,
                                   shading_changes *changes, photic_error *error);
/* Leaves out those that its rays never meet. This takes seconds. */
photic_status shading_changes_narrow(const photic_scene *scene, const photic_job *job,
                                     shading_changes *changes, photic_error *error);

/* The name of the latest, or "" for none. */
const char *shading_latest(shading_changes changes);

/* Fails, with their names, if any of `changes` came after the one called `recorded`. */
photic_status shading_check(shading_changes changes, const char *recorded, photic_error *error);

#endif
