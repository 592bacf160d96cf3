#include "job/errand.h"

#include "base/clock.h"
#include "job/sweep.h"

#include <string.h>

static void *run(void *argument) {
    errand *errand = argument;
    errand->status = worker_render(errand->worker, &errand->view, &errand->task, &errand->error);
    atomic_store(&errand->finished, true);
    sem_post(errand->bell);
    return NULL;
}

static photic_status start_thread(errand *errand, photic_error *error) {
    const band *rows = &errand->claim.band;
    TRY(band_allocate(&errand->task.band, band_planes(rows), error));
    if (errand->claim.first_sample > 0)
        band_copy(&errand->task.band, rows, PLANES_SUMS);
    int failure = pthread_create(&errand->thread, NULL, run, errand);
    if (!failure)
        return PHOTIC_OK;
    band_release(&errand->task.band);
    return FAIL(error, PHOTIC_ERROR_SYSTEM, "cannot start a thread: %s", strerror(failure));
}

photic_status errand_start(errand *errand, const worker *worker, film *film, const task *claim,
                           sem_t *bell, photic_error *error) {
    *errand = (struct errand){.film = film,
                              .claim = *claim,
                              .start = clock_seconds(),
                              .bell = bell,
                              .worker = worker,
                              .view = film->view,
                              .task = *claim};
    photic_status status = start_thread(errand, error);
    errand->running = status == PHOTIC_OK;
    if (!errand->running)
        errand_abandon(errand);
    return status;
}

void errand_join(errand *errand) {
    if (!errand->running)
        return;
    pthread_join(errand->thread, NULL);
    if (errand->film && errand->status == PHOTIC_OK) {
        band_copy(&errand->claim.band, &errand->task.band, PLANES_ALL);
        sweep_settle(errand->film, &errand->claim, TASK_DONE);
        errand->film = NULL;
    }
    errand_abandon(errand);
    band_release(&errand->task.band);
    errand->running = false;
}

void errand_abandon(errand *errand) {
    if (errand->film)
        sweep_settle(errand->film, &errand->claim, TASK_DROPPED);
    errand->film = NULL;
}

void errand_listen(sem_t *bell, double seconds) {
    double end = clock_seconds() + seconds;
    struct timespec until = {(time_t)end, (long)((end - floor(end)) * 1e9)};
    sem_clockwait(bell, CLOCK_MONOTONIC, &until);
}
