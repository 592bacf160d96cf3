/* The program that photic and photic-mpi both run, and its commands. */
#ifndef PHOTIC_CLI_COMMAND_H
#define PHOTIC_CLI_COMMAND_H

#include "options.h"
#include "report.h"

enum {
    EXIT_DONE = 0,
    EXIT_MISMATCH = 1,
    EXIT_BAD_INPUT = 2,
    EXIT_SYSTEM_FAILED = 3,
    EXIT_INTERRUPTED = 130
};

/* This process's place among several that render together. */
typedef struct cluster {
    uint32_t local_rank; /* as in photic_renderer_options, and so are the links */
    const photic_link *links;
    size_t link_count;
    const photic_link *leader; /* whom it works for; NULL in the process that writes the files */
} cluster;

/* One run of one command. */
typedef struct invocation {
    options options;
    cluster cluster;        /* zeroed for a lone process */
    photic_notices notices; /* they go to standard error, unless --quiet */
    double start_time;
    bool mismatch; /* a command sets this when its comparison fails */
} invocation;

/* Gives the exit status. The caller prints `error` with report_error. `cluster` may be NULL. */
int command_main(int argc, char **argv, const cluster *cluster, photic_error *error);

photic_status run_render(invocation *call, photic_error *error);
photic_status render_batch(const invocation *call, photic_error *error); /* with --output-dir */
photic_status run_develop(invocation *call, photic_error *error);
photic_status run_verify(invocation *call, photic_error *error);
photic_status run_compare(invocation *call, photic_error *error);
photic_status run_info(invocation *call, photic_error *error);
photic_status run_devices(invocation *call, photic_error *error);
photic_status run_trace(invocation *call, photic_error *error);
photic_status run_view(invocation *call, photic_error *error);

#endif
