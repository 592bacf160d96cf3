#include "base/threads.h"

/* Read-locked by whoever holds a lock that a child may inherit. */
static pthread_rwlock_t fork_gate = PTHREAD_RWLOCK_INITIALIZER;

/* GCC's OpenMP keeps a pool for each thread, and a forked child would wait for ever for the pool's
 * threads, which it lacks. So the pool is dissolved first. Both processes make another when they
 * need one. */
static void before_fork(void) {
    omp_pause_resource_all(omp_pause_soft);
    pthread_rwlock_wrlock(&fork_gate);
}

static void in_parent(void) {
    pthread_rwlock_unlock(&fork_gate);
}

/* The gate knows its holder by an id that the child's thread does not have. */
static void in_child(void) {
    pthread_rwlock_init(&fork_gate, NULL);
}

__attribute__((constructor)) static void prepare_for_forks(void) {
    pthread_atfork(before_fork, in_parent, in_child);
}

void threads_lock(pthread_mutex_t *lock) {
    pthread_rwlock_rdlock(&fork_gate);
    pthread_mutex_lock(lock);
}

void threads_unlock(pthread_mutex_t *lock) {
    pthread_mutex_unlock(lock);
    pthread_rwlock_unlock(&fork_gate);
}

int threads_for_brief_work(bool worthwhile) {
    int threads = worthwhile ? omp_get_max_threads() : 1;
    return threads + (threads > 1 && threads == omp_get_num_procs());
}
