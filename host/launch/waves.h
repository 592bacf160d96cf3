/* `path` as small kernels over queues in device memory. */
#ifndef PHOTIC_LAUNCH_WAVES_H
#define PHOTIC_LAUNCH_WAVES_H

#include "launch/launcher.h"

/* The most paths in a wave. */
size_t wave_capacity(const launcher *launcher, const target *target);

/* Queues the paths of a launch from start to end. `arguments` are those of the one kernel. */
photic_status launch_wave(launcher *launcher, const target *target, const launch_record *launch,
                          device_launch arguments, photic_error *error);

#endif
