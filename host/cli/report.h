/* Errors, messages, progress and JSON: what the command tells the user. */
#ifndef PHOTIC_CLI_REPORT_H
#define PHOTIC_CLI_REPORT_H

#include "photic.h"

#include <jansson.h>

__attribute__((format(printf, 3, 4))) void set_error(photic_error *error, photic_status status,
                                                     const char *format, ...);

/* Macros, so that the analyser sees that they yield a failure. */
#define REFUSE(error, ...) (set_error(error, PHOTIC_ERROR_INPUT, __VA_ARGS__), PHOTIC_ERROR_INPUT)
#define OUT_OF_MEMORY(error)                                                                       \
    (set_error(error, PHOTIC_ERROR_SYSTEM, "out of memory"), PHOTIC_ERROR_SYSTEM)

#define RETURN_IF_FAILED(call)                                                                     \
    do {                                                                                           \
        photic_status outcome = (call);                                                            \
        if (outcome != PHOTIC_OK)                                                                  \
            return outcome;                                                                        \
    } while (0)

/* One line on standard error, over the progress bar if there is one. */
__attribute__((format(printf, 1, 2))) void print_message(const char *format, ...);
/* Prints the error, if its status is not PHOTIC_OK. */
void report_error(const photic_error *error);

/* Seconds since some fixed moment. */
double seconds_now(void);

typedef struct short_text {
    char text[32];
} short_text;

/* Such as "0.25 s", "3 min 20 s" and "1.5 MiB". */
short_text format_seconds(double seconds);
short_text format_bytes(uint64_t bytes);

typedef struct progress_bar {
    bool enabled, visible;
    double first_time, first_share; /* of the first report, which for a resumed render is not 0 */
    double drawn_time;
} progress_bar;

/* It shows only on a terminal, and only once the work has lasted a moment. */
progress_bar progress_bar_start(bool quiet);
void progress_bar_update(progress_bar *bar, double share);
void progress_bar_clear(progress_bar *bar);

enum {
    ROUNDED_DIGITS = 6,
    EXACT_DIGITS = 17
};

/* Writes `value` to `path`, where "-" is standard output, and releases it. NULL stands for a value
 * that there was no memory to build. */
photic_status json_write(json_t *value, int digits, const char *path, photic_error *error);
/* A string, with a ? for each byte outside ASCII if `text` is not UTF-8. */
json_t *json_name(const char *text);
/* Adds `item` to `list`. On failure, releases both and gives NULL. */
json_t *json_push(json_t *list, json_t *item);
/* A list of `rows` lists of `columns` numbers. */
json_t *json_matrix(const double *numbers, size_t rows, size_t columns);
json_t *json_numbers(const double *numbers, size_t count);

#endif
