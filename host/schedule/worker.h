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

/* A unit of work, and what doing it took. */
typedef struct task {
    band band;
    uint32_t first_sample, sample_count;
    photic_ray_counts rays;
    double compile_seconds, render_seconds;
} task;

/* The samples in a task, over all its pixels. */
static inline double task_work(const task *task) {
    return (double)task->band.width * task->band.row_count * task->sample_count;
}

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

photic_status worker_render(const worker *worker, const view *view, task *task,
                            photic_error *error);
/* Not for a remote worker. */
photic_status worker_trace(const worker *worker, const ray_batch *batch, photic_error *error);
void worker_drop_scene(worker *worker);

#endif
