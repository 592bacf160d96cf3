/* Which of this machine's devices a renderer's options mean. */
#ifndef PHOTIC_SCHEDULE_SELECTION_H
#define PHOTIC_SCHEDULE_SELECTION_H

#include "schedule/worker.h"

typedef ARRAY(worker) worker_list;

/* Checks the spelling alone, which needs no driver. */
photic_status selection_check(const char *selection, photic_error *error);
/* Appends at least one worker, not yet opened. The caller frees the list, on failure too. */
photic_status select_workers(const photic_renderer_options *options, worker_list *workers,
                             photic_error *error);

#endif
