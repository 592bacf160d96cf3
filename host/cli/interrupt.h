/* SIGINT, SIGTERM and SIGHUP. */
#ifndef PHOTIC_CLI_INTERRUPT_H
#define PHOTIC_CLI_INTERRUPT_H

#include <stdbool.h>

typedef enum interrupt_response {
    INTERRUPT_EXIT,   /* at once, for when there is nothing to save */
    INTERRUPT_RECORD, /* for interrupt_requested; it exits all the same if saving takes too long */
    INTERRUPT_IGNORE
} interrupt_response;

/* Call it before any thread starts. */
void interrupt_start(interrupt_response response);
void interrupt_set_response(interrupt_response response);
/* Says that this many seconds of work are not yet saved, which earns a long render more time. It
 * holds until the response changes. */
void interrupt_raise_stake(double seconds);
bool interrupt_requested(void);

#endif
