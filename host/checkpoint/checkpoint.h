/* A job's progress on disk. Views pass through it in order: each is loaded, saved with the other
 * open ones any number of times, and then retired. Only the open views are in memory. */
#ifndef PHOTIC_CHECKPOINT_CHECKPOINT_H
#define PHOTIC_CHECKPOINT_CHECKPOINT_H

#include "checkpoint/record.h"

typedef struct checkpoint {
    const char *path;
    checkpoint_header header;
    FILE *earlier; /* the file that was found, or NULL */
    uint32_t earlier_count;
    off_t earlier_offset; /* of its first record not yet loaded, even after a failed read */
    FILE *retired;        /* a nameless file of the finished views' records, or NULL */
    uint32_t retired_count;
    off_t retired_size;
    bool is_hurried; /* a save does not wait for the disk */
} checkpoint;

/* Checks the whole of an existing file against the job, whose settings are resolved in `stage`,
 * and that a new one can be written. Close the checkpoint even after a failure. */
photic_status checkpoint_open(checkpoint *checkpoint, const photic_job *job, const stage *stage,
                              photic_error *error);
/* In its place: a checkpoint without samples, whatever lies at `path` now. */
photic_status checkpoint_begin(checkpoint *checkpoint, const char *path, const photic_job *job,
                               const stage *stage, photic_error *error);
void checkpoint_close(checkpoint *checkpoint);

/* The part of opening that reads `stream`. `expected` gains the file's guides and record count. */
photic_status checkpoint_check(FILE *stream, checkpoint_header *expected, photic_error *error);

/* Gives a new film the samples that the file has for its view. */
photic_status checkpoint_load(checkpoint *checkpoint, uint32_t view, film *film,
                              photic_error *error);
/* Replaces the file. `films` are the open views, from `first_view` on. */
photic_status checkpoint_save(checkpoint *checkpoint, uint32_t first_view, film *const *films,
                              size_t film_count, photic_error *error);
/* Keeps a finished view for later saves. After a failure they hold it with no samples. */
photic_status checkpoint_retire(checkpoint *checkpoint, uint32_t view, const film *film,
                                photic_error *error);

#endif
