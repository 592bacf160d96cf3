#include "schedule/worker.h"

#include "base/clock.h"
#include "schedule/remote.h"

photic_status worker_render(const worker *worker, const view *view, const work_unit *unit,
                            device_film *on_device, unit_cost *cost, photic_error *error) {
    double start = clock_seconds();
    *cost = (unit_cost){0};
    switch (worker->kind) {
    case WORKER_DEVICE:
        TRY(launcher_compile(worker->launcher, &view->stage,
                             band_planes(&unit->band) | (on_device ? PLANES_BYTES : 0), error));
        cost->compile_seconds = clock_seconds() - start;
        TRY(launcher_render(worker->launcher, &view->stage, unit, on_device, error));
        if (!on_device)
            TRY(launcher_count_rays(worker->launcher, &cost->rays, error));
        break;
    case WORKER_REFERENCE:
        TRY(reference_render(worker->reference, &view->stage, unit, &cost->rays, error));
        break;
    case WORKER_REMOTE:
        TRY(remote_render(&worker->link, view, unit, cost, error));
        break;
    }
    cost->render_seconds = clock_seconds() - start - cost->compile_seconds;
    return PHOTIC_OK;
}

photic_status worker_answer(const worker *worker, const query_batch *batch, photic_error *error) {
    return worker->kind == WORKER_DEVICE ? launcher_answer(worker->launcher, batch, error)
                                         : reference_answer(worker->reference, batch, error);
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
