/* `path` learns where light comes from in courses. Each traces pilot paths that add nothing to the
 * picture, and serves the samples from a fixed number on. So a picture depends on the scene, the
 * view, the seed and its number of samples, and not on how they were cut or on who renders them. */
#ifndef PHOTIC_LAUNCH_LEARN_PILOT_H
#define PHOTIC_LAUNCH_LEARN_PILOT_H

#include "launch/launcher.h"

bool pilot_is_needed(const launcher *launcher, const photic_settings *settings);

/* Narrows a unit to the first run of its samples that share their tables, and gives the target
 * those, or NULL. They last until the next call. If they serve earlier samples too, the unit's
 * first run starts at sample 0, and replaces the sums. The target's views must have been uploaded,
 * and there must be only one if it has tables. */
photic_status pilot_prepare_run(launcher *launcher, target *target, bool is_first, work_unit *run,
                                photic_error *error);

#endif
