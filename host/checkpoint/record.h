/* A checkpoint file's header, and its record of one view. docs/long-renders.md gives the format. */
#ifndef PHOTIC_CHECKPOINT_RECORD_H
#define PHOTIC_CHECKPOINT_RECORD_H

#include "film/film.h"

#include <stdio.h>

typedef struct checkpoint_header {
    char magic[8];
    uint32_t version;
    uint32_t has_guides;
    uint32_t width, height;
    uint32_t view_count, record_count;
    uint64_t scene, views; /* fingerprints */
    uint64_t checksum;
} checkpoint_header;

/* Writers leave their failures in the stream's error flag. This one adds the magic, the version
 * and the checksum. */
void header_write(FILE *stream, checkpoint_header header);
photic_status header_read(FILE *stream, checkpoint_header *header, photic_error *error);

/* Without a film, the record is of a view that has no samples. */
void record_write(FILE *stream, const checkpoint_header *header, uint32_t view, const film *film);
/* Without a film, the record is only checked. */
photic_status record_read(FILE *stream, const checkpoint_header *header, uint32_t view, film *film,
                          photic_error *error);

#endif
