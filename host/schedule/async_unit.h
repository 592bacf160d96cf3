/* A unit that runs on a thread of its own, in copies of its rows, so that the film loses nothing
 * when the worker fails or is overtaken, and can be saved at any moment. */
#ifndef PHOTIC_SCHEDULE_ASYNC_UNIT_H
#define PHOTIC_SCHEDULE_ASYNC_UNIT_H

#include "schedule/thread.h"
#include "schedule/worker.h"

#include <semaphore.h>
#include <stdatomic.h>

typedef struct async_unit {
    thread thread;
    film *film;      /* NULL once its result is not wanted */
    work_unit claim; /* as handed out, pointing into the film */
    double start;
    bool is_second_try;
    atomic_bool finished;

    /* The thread's own until it is joined. */
    sem_t *finished_units; /* posted on finishing */
    const worker *worker;
    view view;
    work_unit unit;
    unit_cost cost;
    photic_status status;
    photic_error error;
} async_unit;

photic_status async_unit_start(async_unit *async, const worker *worker, film *film,
                               const work_unit *claim, sem_t *finished_units, photic_error *error);
/* Waits for the thread, and gives the film the result if it is good and still wanted. */
void async_unit_join(async_unit *async);
/* Returns the rows to the film, for another worker. The thread runs on. */
void async_unit_abandon(async_unit *async);

/* Waits until some unit finishes, or for `seconds`. */
void async_unit_await(sem_t *finished_units, double seconds);

#endif
