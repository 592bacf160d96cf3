/* When a job's progress goes to the disk: to its checkpoint, or else to its rescue file. */
#ifndef PHOTIC_SCHEDULE_SAVER_H
#define PHOTIC_SCHEDULE_SAVER_H

#include "checkpoint/checkpoint.h"
#include "schedule/schedule.h"

/* Zero all but the first two fields. */
typedef struct saver {
    const photic_renderer *renderer;
    const photic_job *job;
    checkpoint checkpoint;              /* a rescue file's is opened by its first save */
    bool has_rescued;                   /* the rescue file has been written */
    uint64_t saved_work;                /* the renderer's at the last good save */
    double start, last_save, save_cost; /* seconds */
    photic_error failure;               /* of the last save, or PHOTIC_OK */
} saver;

/* Opens any checkpoint, which decides on `guides`. Close the saver even after a failure. */
photic_status saver_open(saver *saver, const stage *stage, bool *guides, photic_error *error);
void saver_close(saver *saver);

/* `open` has the views from `first_view` on. A failure is only noted, because the samples in memory
 * are still worth a picture. */
void saver_save_when_due(saver *saver, uint32_t first_view, const workload *open);
/* These two are for a checkpoint alone. */
void saver_save(saver *saver, uint32_t first_view, const workload *open);
void saver_retire(saver *saver, uint32_t view, film *film);

/* Whether the checkpoint holds all the work that it was given. */
photic_status saver_verdict(const saver *saver, photic_error *error);

#endif
