#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Messages quote names from files, which must not break the line or steer a terminal. */
static void format_line(char *line, size_t size, const char *format, va_list arguments) {
    vsnprintf(line, size, format, arguments);
    for (char *c = line; *c; c++)
        if ((unsigned char)*c < ' ')
            *c = ' ';
}

void error_format(photic_error *error, photic_status status, const char *format, ...) {
    if (!error)
        return;
    va_list arguments;
    va_start(arguments, format);
    format_line(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->status = status;
}

void error_prefix(photic_error *error, const char *format, ...) {
    if (!error)
        return;
    char prefix[sizeof error->message];
    char cause[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    format_line(prefix, sizeof prefix, format, arguments);
    va_end(arguments);
    memcpy(cause, error->message, sizeof cause);
    error_format(error, error->status, "%s: %s", prefix, cause);
}

void notify(const photic_notices *notices, const char *format, ...) {
    if (!notices || !notices->function)
        return;
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    format_line(line, sizeof line, format, arguments);
    va_end(arguments);
    notices->function(notices->user, line);
}
