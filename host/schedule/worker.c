#include "schedule/worker.h"

#include "base/clock.h"
#include "schedule/remote.h"

static work_unit unit_of(const task *task) {
    work_unit unit = {.first_row = task->band.first_row,
                      .row_count = task->band.row_count,
                      .first_sample = task->first_sample,
                      .sample_count = task->sample_count,
                      .color = task->band.planes[PLANE_COLOR],
                      .guides = task->band.planes[PLANE_GUIDES]};
    for (int pass = 0; pass < PHOTIC_PASS_COUNT; pass++)
        unit.passes[pass] = task->band.planes[PLANE_FIRST_PASS + pass];
    return unit;
}

photic_status worker_render(const worker *worker, const view *view, task *task,
                            photic_error *error) {
    double start = clock_seconds();
    work_unit unit = unit_of(task);
    switch (worker->kind) {
    case WORKER_DEVICE:
        TRY(launcher_compile(worker->launcher, &view->stage,
                             (band_planes(&task->band) & PLANES_PASSES) != 0, error));
        task->compile_seconds = clock_seconds() - start;
        TRY(launcher_render(worker->launcher, &view->stage, &unit, &task->rays, error));
        break;
    case WORKER_REFERENCE:
        TRY(reference_render(worker->reference, &view->stage, &unit, &task->rays, error));
        break;
    case WORKER_REMOTE:
        TRY(remote_render(&worker->link, view, task, error));
        break;
    }
    task->render_seconds = clock_seconds() - start - task->compile_seconds;
    return PHOTIC_OK;
}

photic_status worker_trace(const worker *worker, const ray_batch *batch, photic_error *error) {
    return worker->kind == WORKER_DEVICE ? launcher_trace(worker->launcher, batch, error)
                                         : reference_trace(worker->reference, batch, error);
}

void worker_drop_scene(worker *worker) {
    if (worker->launcher)
        launcher_drop_scene(worker->launcher);
    if (worker->reference)
        reference_destroy(worker->reference);
    worker->reference = NULL;
}

photic_status worker_open(worker *worker, const photic_notices *notices, photic_error *error) {
    TRY(device_open(worker->device_index, notices, &worker->device, error));
    photic_status status = launcher_create(worker->device, &worker->launcher, error);
    if (status != PHOTIC_OK)
        worker_close(worker);
    return status;
}

void worker_close(worker *worker) {
    launcher_destroy(worker->launcher);
    device_close(worker->device);
    worker->launcher = NULL;
    worker->device = NULL;
}
