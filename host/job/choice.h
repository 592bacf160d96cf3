/* Which of this machine's devices a renderer's options mean. */
#ifndef PHOTIC_JOB_CHOICE_H
#define PHOTIC_JOB_CHOICE_H

#include "job/worker.h"

typedef ARRAY(worker) worker_list;

/* Checks the spelling alone, which needs no driver. */
photic_status choice_check(const char *choice, photic_error *error);
/* Appends at least one worker, not yet opened. The caller frees the list, on failure too. */
photic_status choose_workers(const photic_renderer_options *options, worker_list *workers,
                             photic_error *error);

#endif
