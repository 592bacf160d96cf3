/* Errors and notices. */
#ifndef PHOTIC_BASE_ERROR_H
#define PHOTIC_BASE_ERROR_H

#include "photic.h"

#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

void error_format(photic_error *error, photic_status status, const char *format, ...)
    PRINTF_LIKE(3);

/* Puts "prefix: " before the message, to say where an error from a lower layer happened. */
void error_prefix(photic_error *error, const char *format, ...) PRINTF_LIKE(2);

void notify(const photic_notices *notices, const char *format, ...) PRINTF_LIKE(2);

/* Fills `error` and yields `status`. A macro, so that the analyser sees that this is a failure. */
#define FAIL(error, status, ...) (error_format(error, status, __VA_ARGS__), status)
#define FAIL_INPUT(error, ...) FAIL(error, PHOTIC_ERROR_INPUT, __VA_ARGS__)
#define FAIL_MEMORY(error) FAIL(error, PHOTIC_ERROR_SYSTEM, "out of memory")

/* Returns from the calling function if `call` fails. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        photic_status try_status = (call);                                                         \
        if (try_status != PHOTIC_OK)                                                               \
            return try_status;                                                                     \
    } while (0)

#endif
