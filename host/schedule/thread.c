#include "schedule/thread.h"

#include <signal.h>
#include <string.h>

static void *run(void *argument) {
    const thread *thread = argument;
    /* LLVM gives the thread that first uses it a new signal stack. AddressSanitizer would take
     * that for its own when the thread ends, and abort on failing to unmap it. */
    stack_t signal_stack;
    sigaltstack(NULL, &signal_stack);
    thread->function(thread->argument);
    sigaltstack(&signal_stack, NULL);
    return NULL;
}

photic_status thread_start(thread *thread, void (*function)(void *argument), void *argument,
                           photic_error *error) {
    *thread = (struct thread){.running = true, .function = function, .argument = argument};
    int failure = pthread_create(&thread->id, NULL, run, thread);
    if (!failure)
        return PHOTIC_OK;
    thread->running = false;
    return FAIL(error, PHOTIC_ERROR_SYSTEM, "cannot start a thread: %s", strerror(failure));
}

void thread_join(thread *thread) {
    if (thread->running)
        pthread_join(thread->id, NULL);
    thread->running = false;
}
