#ifndef PHOTIC_BASE_THREADS_H
#define PHOTIC_BASE_THREADS_H

#include <omp.h>
#include <pthread.h>
#include <stdbool.h>

/* For a lock that outlives the call that takes it. fork() waits until none is held, since in the
 * child nobody would release it. For the same reason the library has no `omp critical`, and no loop
 * with two reductions: OpenMP's lock for those is the whole process's. */
void threads_lock(pthread_mutex_t *lock);
void threads_unlock(pthread_mutex_t *lock);

/* The size of the team for a brief loop with a dynamic schedule, or 1 unless `worthwhile`.
 *
 * With a thread for each processor, GCC's OpenMP waits by spinning. When another thread is at work
 * too, such as a driver's that is starting up, every loop then loses about 8 ms. With one thread
 * more it sleeps instead. */
int threads_for_brief_work(bool worthwhile);

/* The same for copying, where a few threads already take all that the memory gives. */
static inline int threads_for_copying(bool worthwhile) {
    int threads = threads_for_brief_work(worthwhile);
    return threads < 8 ? threads : 8;
}

#endif
