/* A checkpoint file's header, and its record of one view. docs/long-renders.md gives the format. */
#ifndef PHOTIC_CHECKPOINT_RECORD_H
#define PHOTIC_CHECKPOINT_RECORD_H

#include "checkpoint/shading.h"
#include "film/film.h"

#include <stdio.h>

typedef struct checkpoint_header {
    char magic[8];
    uint32_t version;
    uint32_t has_guides;
    uint32_t width, height;
    uint32_t view_count, record_count;
    uint64_t scene, views; /* fingerprints */
    uint64_t checksum;     /* of the fields above, with which version 1 ends */
    double exposure;
    uint32_t tonemap, transparent;
    char shading[SHADING_NAME_SIZE];
    uint64_t last_checksum;
} checkpoint_header;

/* Opens a regular file for reading. */
photic_status record_file_open(const char *path, FILE **stream, photic_error *error);
/* Passes on `status`, and puts the path before a failure's message. */
photic_status record_name_file(const char *path, photic_status status, photic_error *error);

/* Writers leave their failures in the stream's error flag. This one adds the magic, the version
 * and the checksums. */
void header_write(FILE *stream, checkpoint_header header);
/* What version 1 lacks gets its default. */
photic_status header_read(FILE *stream, checkpoint_header *header, photic_error *error);

/* Without a film, the record is of a view that has no samples. */
void record_write(FILE *stream, const checkpoint_header *header, uint32_t view, const film *film);
/* Without a film, the record is only checked. */
photic_status record_read(FILE *stream, const checkpoint_header *header, uint32_t view, film *film,
                          photic_error *error);

#endif
