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
/* Says that progress is being saved in a file, to which a run that is cut short can point. */
void interrupt_note_fallback(void);
bool interrupt_requested(void);

#endif
