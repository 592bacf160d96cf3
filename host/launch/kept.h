/* A job's floats, left on the GPU that made them until somebody asks for them. */
#ifndef PHOTIC_LAUNCH_KEPT_H
#define PHOTIC_LAUNCH_KEPT_H

#include "launch/launch.h"

/* Room for a job's first views: as many as fit in a quarter of the memory that the scene leaves. It
 * gives NULL if that is none, or if the device shares the host's memory. */
photic_status kept_create(launcher *launcher, const photic_settings *settings, uint32_t view_count,
                          photic_kept_colors **created, photic_error *error);

/* How many views have room from this one on. `kept` may be NULL. */
uint32_t kept_room(const photic_kept_colors *kept, uint32_t view);
/* Queues a copy of the first `count` pixels of `means` to that place, `skipped` pixels on. */
photic_status kept_store(launcher *launcher, int queue, kept_place place, size_t skipped,
                         device_buffer *means, size_t count, photic_error *error);
/* Notes that all of a view has arrived. */
void kept_confirm(kept_place place);

#endif
