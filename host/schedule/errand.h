/* A task that runs on a thread of its own, in copies of its rows, so that the film loses nothing
 * when the worker fails or is overtaken, and can be saved at any moment. */
#ifndef PHOTIC_SCHEDULE_ERRAND_H
#define PHOTIC_SCHEDULE_ERRAND_H

#include "schedule/thread.h"
#include "schedule/worker.h"

#include <semaphore.h>
#include <stdatomic.h>

typedef struct errand {
    thread thread;
    film *film; /* NULL once its result is not wanted */
    task claim; /* as handed out, pointing into the film */
    double start;
    bool is_second_try;
    atomic_bool finished;

    /* The thread's own until it is joined. */
    sem_t *bell; /* rung on finishing */
    const worker *worker;
    view view;
    task task;
    photic_status status;
    photic_error error;
} errand;

photic_status errand_start(errand *errand, const worker *worker, film *film, const task *claim,
                           sem_t *bell, photic_error *error);
/* Waits for the thread, and gives the film the result if it is good and still wanted. */
void errand_join(errand *errand);
/* Returns the rows to the film, for another worker. The thread runs on. */
void errand_abandon(errand *errand);

/* Waits until some errand finishes, or for `seconds`. */
void errand_listen(sem_t *bell, double seconds);

#endif
