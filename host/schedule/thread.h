/* Threads that call into OpenCL drivers. */
#ifndef PHOTIC_SCHEDULE_THREAD_H
#define PHOTIC_SCHEDULE_THREAD_H

#include "base/error.h"

#include <pthread.h>

/* It must stay where it is until it is joined. */
typedef struct thread {
    bool running; /* from a good start until the join */
    pthread_t id;
    void (*function)(void *argument);
    void *argument;
} thread;

photic_status thread_start(thread *thread, void (*function)(void *argument), void *argument,
                           photic_error *error);
/* Does nothing unless the thread is running. */
void thread_join(thread *thread);

#endif
