/* One OpenCL device with a scene on it: its launches and its copies. */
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
/* Sends what has changed in it. */
photic_status launcher_update_scene(launcher *launcher, photic_error *error);
void launcher_drop_scene(launcher *launcher);

/* Gives back the memory of large waves, once no more are coming. */
void launcher_trim(launcher *launcher);

/* Builds the kernels that those planes of `stage` need. The functions below do this themselves;
 * calling it first keeps it out of their time. */
photic_status launcher_compile(launcher *launcher, const stage *stage, uint32_t planes,
                               photic_error *error);

/* Adds to `rays` those that pictures have taken since the last call. */
photic_status launcher_count_rays(launcher *launcher, photic_ray_counts *rays, photic_error *error);

/* Waits until the device has nothing left to do. Passes `status` on, unless that is the first
 * failure. */
photic_status launcher_settle(launcher *launcher, photic_status status, photic_error *error);

/* The view from which floats stay on the device (see kept.h). With `colors` NULL, they do not. */
typedef struct kept_place {
    photic_kept_colors *colors;
    uint32_t view;
} kept_place;

/* ---- Units ---- */

/* A film's sums and passes in a device's own memory. */
typedef struct device_film device_film;

/* Does a unit of any size: in its own memory, or in the same rows of `film` unless that is NULL. */
photic_status launcher_render(launcher *launcher, const stage *stage, const work_unit *unit,
                              device_film *film, photic_error *error);

/* With the size and the planes of `pixels`. It gives NULL on a CPU, which works in the host's
 * memory, and when the film would not fit. */
photic_status device_film_create(launcher *launcher, const band *pixels, device_film **created,
                                 photic_error *error);
void device_film_destroy(device_film *film);

/* Copy those of `planes` that the band has. */
photic_status device_film_send(device_film *film, const band *from, uint32_t planes,
                               photic_error *error);
photic_status device_film_fetch(device_film *film, const band *to, uint32_t planes,
                                photic_error *error);
/* Fills each of the band's planes: the means and bytes of `samples` samples, and the passes. */
photic_status device_film_develop(device_film *film, const photic_settings *settings,
                                  uint32_t samples, const band *to, kept_place kept,
                                  photic_error *error);

/* ---- Batches ---- */

/* Whole views with the same settings and the same sky picture. */
typedef struct view_batch {
    const stage *stages;
    uint32_t count;
    uint32_t planes; /* of the finished pictures */
    double brief_work;
    kept_place kept;
} view_batch;

/* The most such views in a batch, which may be 0. */
uint32_t launcher_batch_capacity(const launcher *launcher, const photic_settings *settings,
                                 uint32_t planes);
/* Returns while an idle queue renders, develops and copies the batch. */
photic_status launcher_start_batch(launcher *launcher, int queue, const view_batch *batch,
                                   photic_error *error);
/* Waits for that queue, and fills a band for each view. */
photic_status launcher_finish_batch(launcher *launcher, int queue, const band *pictures,
                                    uint32_t count, photic_error *error);

/* ---- Queries ---- */

photic_status launcher_answer(launcher *launcher, const query_batch *batch, photic_error *error);

/* For benchmarks: traces a batch of float rays in one launch, and times it without the copies. */
photic_status launcher_time_trace(launcher *launcher, const query_batch *batch, double *seconds,
                                  photic_error *error);

#endif
