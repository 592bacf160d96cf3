/* `path` learns where light comes from in courses. Each traces pilot paths that add nothing to the
 * picture, and serves the samples from a fixed number on. So what a sample uses depends on the
 * scene, the view and the seed, and not on how many samples there are or on who renders them. */
#ifndef PHOTIC_LAUNCH_LEARN_PILOT_H
#define PHOTIC_LAUNCH_LEARN_PILOT_H

#include "launch/launcher.h"

/* The first sample after `sample` that has new tables, or UINT32_MAX. */
uint32_t pilot_next_change(const launcher *launcher, const photic_settings *settings,
                           uint32_t sample);

static inline bool pilot_is_needed(const launcher *launcher, const photic_settings *settings) {
    return pilot_next_change(launcher, settings, 0) < settings->samples;
}

/* Gives the tables for a sample, or NULL before the first course or if none is needed. They last
 * until the next call. The target's views must have been uploaded, and there must be only one if it
 * has tables. */
photic_status pilot_tables(launcher *launcher, const target *target, uint32_t sample,
                           device_buffer **tables, photic_error *error);

#endif
