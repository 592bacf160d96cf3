#include "schedule/errand.h"

#include "base/clock.h"
#include "schedule/sweep.h"

static void run(void *argument) {
    errand *errand = argument;
    errand->status = worker_render(errand->worker, &errand->view, &errand->task, &errand->error);
    atomic_store(&errand->finished, true);
    sem_post(errand->bell);
}

static void clear(errand *errand) {
    errand_abandon(errand);
    band_release(&errand->task.band);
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
    photic_status status = band_allocate(&errand->task.band, band_planes(&claim->band), error);
    if (status == PHOTIC_OK && claim->first_sample > 0)
        band_copy(&errand->task.band, &claim->band, PLANES_SUMS);
    if (status == PHOTIC_OK)
        status = thread_start(&errand->thread, run, errand, error);
    if (status != PHOTIC_OK)
        clear(errand);
    return status;
}

void errand_join(errand *errand) {
    thread_join(&errand->thread);
    if (errand->film && errand->status == PHOTIC_OK) {
        band_copy(&errand->claim.band, &errand->task.band, PLANES_ALL);
        sweep_settle(errand->film, &errand->claim, TASK_DONE);
        errand->film = NULL;
    }
    clear(errand);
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
