/* The signals are blocked in every thread, and one thread waits for them. So they never reach the
 * handlers that drivers install, and the command can end while the others are stuck in a compiler
 * or a kernel. A file has no name until it is whole, so ending at any moment damages none. */
#include "interrupt.h"

#include "command.h"

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

/* Tools such as timeout and mpirun deliver one request twice, which must not cut the saving short.
 */
static const double INSISTENCE_SECONDS = 1;
/* With the time that the system takes to end a large process, this stays under two seconds. */
static const double SAVING_SECONDS = 1.6;
static const struct timespec TICK = {.tv_nsec = 20000000};

static sigset_t requests;
static pthread_t watcher;
static atomic_int current_response;
static atomic_bool is_requested;
static atomic_bool has_fallback;

/* Another thread may hold stdio's lock, and the reader of the messages may be what is stuck. */
static void say_that_time_is_up(void) {
    const char *message = has_fallback ? "photic: interrupted, with no time to save more; 'photic "
                                         "develop' reads any checkpoint or .rescue file\n"
                                       : "photic: interrupted, with no time to save more\n";
    if (poll(&(struct pollfd){.fd = STDERR_FILENO, .events = POLLOUT}, 1, 0) > 0)
        (void)!write(STDERR_FILENO, message, strlen(message));
}

static void *watch(void *unused) {
    while (sigwaitinfo(&requests, NULL) < 0 || current_response == INTERRUPT_IGNORE)
        continue;
    is_requested = true;
    double start = seconds_now();
    for (int signal_number = 0; current_response != INTERRUPT_EXIT;) {
        double waited = seconds_now() - start;
        if (signal_number == SIGINT && waited > INSISTENCE_SECONDS)
            break;
        if (waited > SAVING_SECONDS) {
            say_that_time_is_up();
            break;
        }
        signal_number = sigtimedwait(&requests, NULL, &TICK);
    }
    _exit(EXIT_INTERRUPTED);
    return unused;
}

/* For threads that were there before, such as MPI's. */
static void pass_on(int signal_number) {
    pthread_kill(watcher, signal_number);
}

void interrupt_start(interrupt_response response) {
    current_response = (int)response;
    /* A file size limit then fails the write, as a full disk does, instead of killing us. */
    signal(SIGXFSZ, SIG_IGN);
    sigemptyset(&requests);
    sigaddset(&requests, SIGINT);
    sigaddset(&requests, SIGTERM);
    /* A lost terminal counts too, except under nohup. */
    struct sigaction inherited;
    if (sigaction(SIGHUP, NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
        sigaddset(&requests, SIGHUP);
    sigset_t before;
    pthread_sigmask(SIG_BLOCK, &requests, &before);
    if (pthread_create(&watcher, NULL, watch, NULL) != 0) {
        pthread_sigmask(SIG_SETMASK, &before, NULL);
        return;
    }
    pthread_detach(watcher);
    struct sigaction action = {.sa_handler = pass_on, .sa_flags = SA_RESTART};
    for (int signal_number = 1; signal_number <= SIGTERM; signal_number++)
        if (sigismember(&requests, signal_number))
            sigaction(signal_number, &action, NULL);
}

void interrupt_set_response(interrupt_response response) {
    current_response = (int)response;
}

void interrupt_note_fallback(void) {
    has_fallback = true;
}

bool interrupt_requested(void) {
    return is_requested;
}
