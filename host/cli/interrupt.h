/* SIGINT, SIGTERM and SIGHUP. */
#ifndef PHOTIC_CLI_INTERRUPT_H
#define PHOTIC_CLI_INTERRUPT_H

#include <stdbool.h>

typedef enum interrupt_response {
    INTERRUPT_EXIT,   /* at once, for when there is nothing to save */
    INTERRUPT_RECORD, /* for interrupt_requested; Ctrl-C again a second or more later exits */
    INTERRUPT_IGNORE
} interrupt_response;

void interrupt_set_response(interrupt_response response);
bool interrupt_requested(void);

#endif
