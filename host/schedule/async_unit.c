#include "schedule/async_unit.h"

#include "base/clock.h"
#include "schedule/sweep.h"

static void run(void *argument) {
    async_unit *async = argument;
    async->status =
        worker_render(async->worker, &async->view, &async->unit, NULL, &async->cost, &async->error);
    atomic_store(&async->finished, true);
    sem_post(async->finished_units);
}

static void clear(async_unit *async) {
    async_unit_abandon(async);
    band_release(&async->unit.band, PLANES_ALL);
}

photic_status async_unit_start(async_unit *async, const worker *worker, film *film,
                               const work_unit *claim, sem_t *finished_units, photic_error *error) {
    *async = (async_unit){.film = film,
                          .claim = *claim,
                          .start = clock_seconds(),
                          .finished_units = finished_units,
                          .worker = worker,
                          .view = film->view,
                          .unit = *claim};
    photic_status status = band_allocate(&async->unit.band, band_planes(&claim->band), error);
    if (status == PHOTIC_OK && claim->first_sample > 0)
        band_copy(&async->unit.band, &claim->band, PLANES_SUMS);
    if (status == PHOTIC_OK)
        status = thread_start(&async->thread, run, async, error);
    if (status != PHOTIC_OK)
        clear(async);
    return status;
}

void async_unit_join(async_unit *async) {
    thread_join(&async->thread);
    if (async->film && async->status == PHOTIC_OK) {
        band_copy(&async->claim.band, &async->unit.band, PLANES_ALL);
        sweep_settle(async->film, &async->claim, UNIT_DONE);
        async->film = NULL;
    }
    clear(async);
}

void async_unit_abandon(async_unit *async) {
    if (async->film)
        sweep_settle(async->film, &async->claim, UNIT_DROPPED);
    async->film = NULL;
}

void async_unit_await(sem_t *finished_units, double seconds) {
    double end = clock_seconds() + seconds;
    struct timespec until = {(time_t)end, (long)((end - floor(end)) * 1e9)};
    sem_clockwait(finished_units, CLOCK_MONOTONIC, &until);
}
