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
        TRY(launcher_compile(worker->uploaded, &view->stage,
                             (band_planes(&task->band) & PLANES_PASSES) != 0, error));
        task->compile_seconds = clock_seconds() - start;
        TRY(launcher_render(worker->uploaded, &view->stage, &unit, &task->rays, error));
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
    return worker->kind == WORKER_DEVICE ? launcher_trace(worker->uploaded, batch, error)
                                         : reference_trace(worker->reference, batch, error);
}

void worker_drop_scene(worker *worker) {
    if (worker->uploaded)
        launcher_destroy(worker->uploaded);
    if (worker->reference)
        reference_destroy(worker->reference);
    worker->uploaded = NULL;
    worker->reference = NULL;
}
