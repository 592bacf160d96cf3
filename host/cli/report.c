#include "report.h"

#include <stdarg.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    BAR_CELLS = 30,
    MINUTE = 60,
    HOUR = 60 * MINUTE
};

static const double BAR_INTERVAL = 0.2;
static const char ERASE_LINE[] = "\r\033[K";

static bool can_erase_lines(void) {
    const char *terminal = getenv("TERM");
    return isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
}

void set_error(photic_error *error, photic_status status, const char *format, ...) {
    error->status = status;
    va_list values;
    va_start(values, format);
    vsnprintf(error->message, sizeof error->message, format, values);
    va_end(values);
}

void print_message(const char *format, ...) {
    char line[2 * sizeof(photic_error)];
    va_list values;
    va_start(values, format);
    vsnprintf(line, sizeof line, format, values);
    va_end(values);
    for (char *end = line; (end = strpbrk(end, "\r\n\033"));)
        *end = ' ';
    fprintf(stderr, "%sphotic: %s\n", can_erase_lines() ? ERASE_LINE : "", line);
}

void report_error(const photic_error *error) {
    if (error->status != PHOTIC_OK)
        print_message("%s%s", error->status == PHOTIC_CANCELLED ? "" : "error: ", error->message);
}

double seconds_now(void) {
    struct timespec reading;
    clock_gettime(CLOCK_MONOTONIC, &reading);
    return (double)reading.tv_nsec / 1e9 + (double)reading.tv_sec;
}

short_text format_seconds(double seconds) {
    short_text out;
    long whole = (long)seconds;
    if (seconds < MINUTE)
        snprintf(out.text, sizeof out.text, "%.*f s", seconds < 10 ? 2 : 0, seconds);
    else if (seconds < HOUR)
        snprintf(out.text, sizeof out.text, "%d min %d s", (int)(whole / MINUTE),
                 (int)(whole % MINUTE));
    else
        snprintf(out.text, sizeof out.text, "%ld h %d min", whole / HOUR,
                 (int)(whole % HOUR / MINUTE));
    return out;
}

short_text format_bytes(uint64_t bytes) {
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double amount = (double)bytes;
    size_t unit = 0;
    for (; amount >= 1024; unit++)
        amount /= 1024;
    short_text out;
    snprintf(out.text, sizeof out.text, "%.*f %s", unit ? 1 : 0, amount, units[unit]);
    return out;
}

progress_bar progress_bar_start(bool quiet) {
    return (progress_bar){.enabled = !quiet && can_erase_lines(), .drawn_time = seconds_now()};
}

void progress_bar_update(progress_bar *bar, double share) {
    if (!bar->enabled)
        return;
    double now = seconds_now();
    if (bar->first_share <= 0) {
        bar->first_time = now;
        bar->first_share = share;
    }
    if (now - bar->drawn_time < BAR_INTERVAL)
        return;
    char cells[BAR_CELLS + 1] = {0};
    for (int cell = 0; cell < BAR_CELLS; cell++)
        cells[cell] = cell + 1 <= share * BAR_CELLS ? '#' : '.';
    fprintf(stderr, "%s[%s] %3d%%", ERASE_LINE, cells, (int)(100 * share));
    if (share > bar->first_share) {
        double left = (now - bar->first_time) * (1 - share) / (share - bar->first_share);
        fprintf(stderr, "  %s left", format_seconds(left).text);
    }
    bar->drawn_time = now;
    bar->visible = true;
}

void progress_bar_clear(progress_bar *bar) {
    if (bar->visible)
        fputs(ERASE_LINE, stderr);
    bar->visible = false;
}
