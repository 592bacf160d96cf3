#include "interrupt.h"

#include "command.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

/* Tools such as timeout and mpirun deliver one request twice, which must not cut the saving short.
 */
static const double INSISTENCE_SECONDS = 1;

static atomic_int current_response;
static _Atomic double first_request_time; /* 0 until there is one */

static void handle(int signal_number) {
    if (current_response == INTERRUPT_IGNORE)
        return;
    double now = seconds_now();
    if (first_request_time == 0)
        first_request_time = now;
    bool insists = signal_number == SIGINT && now - first_request_time > INSISTENCE_SECONDS;
    if (current_response == INTERRUPT_EXIT || insists)
        _exit(EXIT_INTERRUPTED);
}

/* The handler is put in place each time, because OpenCL drivers install their own as they start. */
void interrupt_set_response(interrupt_response response) {
    current_response = (int)response;
    struct sigaction action = {.sa_handler = handle, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    /* A lost terminal counts too, except under nohup. */
    struct sigaction inherited;
    if (sigaction(SIGHUP, NULL, &inherited) == 0 && inherited.sa_handler == SIG_DFL)
        sigaction(SIGHUP, &action, NULL);
    /* A file size limit then fails the write, as a full disk does, instead of killing us. */
    signal(SIGXFSZ, SIG_IGN);
}

bool interrupt_requested(void) {
    return first_request_time != 0;
}
