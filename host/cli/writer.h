/* Threads that encode and write finished views while the next ones render. */
#ifndef PHOTIC_CLI_WRITER_H
#define PHOTIC_CLI_WRITER_H

#include "outputs.h"

#include <pthread.h>

enum {
    MAX_WRITER_THREADS = 12,
    MAX_WAITING_VIEWS = 16
};

typedef struct waiting_view {
    uint32_t view;
    photic_picture picture;
} waiting_view;

typedef struct writer {
    const output_plan *plan;
    pthread_t threads[MAX_WRITER_THREADS];
    size_t thread_count;
    pthread_mutex_t lock; /* guards all that follows */
    pthread_cond_t has_work, has_room;
    waiting_view queue[MAX_WAITING_VIEWS]; /* a ring */
    size_t first, count, capacity;
    bool closing;
    double seconds;       /* spent writing, over all threads */
    photic_error failure; /* the first */
} writer;

/* Threads are worth starting only if there is `more_to_render` after the first view. */
void writer_start(writer *writer, const output_plan *plan, bool more_to_render);
/* Takes over the picture, and waits if too many are waiting. Reports any failure so far. */
photic_status writer_add(writer *writer, uint32_t view, photic_picture *picture,
                         photic_error *error);
/* Waits until everything is written. */
photic_status writer_finish(writer *writer, photic_error *error);

#endif
