#include "base/threads.h"

#include <pthread.h>

/* GCC's OpenMP keeps a pool for each thread, and a forked child would wait for ever for the pool's
 * threads, which it lacks. So the pool is dissolved first. Both processes make another when they
 * need one. */
static void dissolve_pool(void) {
    omp_pause_resource_all(omp_pause_soft);
}

__attribute__((constructor)) static void prepare_for_forks(void) {
    pthread_atfork(dissolve_pool, NULL, NULL);
}

int threads_for_brief_work(bool worthwhile) {
    int threads = worthwhile ? omp_get_max_threads() : 1;
    return threads + (threads > 1 && threads == omp_get_num_procs());
}
