/* Something that renders: an OpenCL device, the reference, or another process. */
#ifndef PHOTIC_SCHEDULE_WORKER_H
#define PHOTIC_SCHEDULE_WORKER_H

#include "film/film.h"
#include "launch/launch.h"
#include "reference/reference.h"

typedef enum worker_kind {
    WORKER_DEVICE,
    WORKER_REFERENCE,
    WORKER_REMOTE
} worker_kind;

/* What doing a unit took. */
typedef struct unit_cost {
    photic_ray_counts rays;
    double compile_seconds, render_seconds;
} unit_cost;

typedef struct worker {
    worker_kind kind;
    photic_device_info info; /* a name for every kind, and the rest for a device, remote or not */
    size_t device_index;
    device *device;
    launcher *launcher;
    reference *reference;
    photic_link link;
} worker;

/* Only for a device. */
photic_status worker_open(worker *worker, const photic_notices *notices, photic_error *error);
void worker_close(worker *worker);

/* With `on_device`, the unit's rows are there, and the launcher keeps the count of rays. */
photic_status worker_render(const worker *worker, const view *view, const work_unit *unit,
                            device_film *on_device, unit_cost *cost, photic_error *error);
/* Not for a remote worker. */
photic_status worker_answer(const worker *worker, const query_batch *batch, photic_error *error);
void worker_drop_scene(worker *worker);

#endif
