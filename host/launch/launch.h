/* One OpenCL device doing one unit of work at a time. */
#ifndef PHOTIC_LAUNCH_LAUNCH_H
#define PHOTIC_LAUNCH_LAUNCH_H

#include "device/device.h"
#include "film/unit.h"
#include "flatten/flatten.h"

typedef struct launcher launcher;

/* The device must outlive the launcher. Destroy that even after a failure. */
photic_status launcher_create(device *device, launcher **created, photic_error *error);
void launcher_destroy(launcher *launcher);

/* Uploads a scene in place of any other, or says what it needs and what there is. The flat scene
 * and its scene must last until they are dropped. */
photic_status launcher_set_scene(launcher *launcher, const flat_scene *flat, photic_error *error);
void launcher_drop_scene(launcher *launcher);

/* Builds the kernels that pictures of `stage` need, and with `passes` those for passes. The
 * functions below do this themselves; calling it first keeps it out of their time. */
photic_status launcher_compile(launcher *launcher, const stage *stage, bool passes,
                               photic_error *error);

/* Does a unit of any size, in launches that are short and fit the device. Adds to `rays`. */
photic_status launcher_render(launcher *launcher, const stage *stage, const work_unit *unit,
                              photic_ray_counts *rays, photic_error *error);

photic_status launcher_trace(launcher *launcher, const ray_batch *batch, photic_error *error);

/* For benchmarks: traces a batch of float rays in one launch, and times it without the copies. */
photic_status launcher_time_trace(launcher *launcher, const ray_batch *batch, double *seconds,
                                  photic_error *error);

#endif
