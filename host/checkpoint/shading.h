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

/* Adds the changes that touch a view. */
void shading_changes_add(const stage *stage, shading_changes *changes);

/* The name of the latest, or "" for none. */
const char *shading_latest(shading_changes changes);

/* Fails, with their names, if any of `changes` came after the one called `recorded`. */
photic_status shading_check(shading_changes changes, const char *recorded, photic_error *error);

#endif
