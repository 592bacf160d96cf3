/* `path` as small kernels over queues in device memory. */
#ifndef PHOTIC_LAUNCH_WAVES_H
#define PHOTIC_LAUNCH_WAVES_H

#include "launch/launcher.h"

/* Makes room for the target's waves, and gives the most paths in one: a tile's or more. */
photic_status wave_reserve(launcher *launcher, const target *target, size_t *paths,
                           photic_error *error);

/* Queues the paths of a launch from start to end. `arguments` are those of the one kernel. */
photic_status launch_wave(launcher *launcher, const target *target, const launch_record *launch,
                          device_launch arguments, photic_error *error);

#endif
