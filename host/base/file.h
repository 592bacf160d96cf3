/* Reading files, and writing them so that a failure never damages what was there. */
#ifndef PHOTIC_BASE_FILE_H
#define PHOTIC_BASE_FILE_H

#include "base/error.h"

#include <endian.h>
#include <stdio.h>
#include <string.h>

/* Zero bytes that follow a file's content, so that scanners may read a little past its end. */
#define FILE_PADDING 16

typedef struct file_data {
    char *bytes; /* free() it */
    size_t size;
} file_data;

/* Reads a regular file. */
photic_status file_read(const char *path, file_data *file, photic_error *error);

/* A regular file that is read in parts. */
typedef struct input_file {
    const char *path;
    size_t size;
    int descriptor, failure;
} input_file;

photic_status input_open(input_file *input, const char *path, photic_error *error);
/* Several threads may read at once. */
bool input_read(input_file *input, size_t start, size_t end, char *bytes);
/* Fails if any read did, or if the file's size has changed. */
photic_status input_close(input_file *input, photic_error *error);

/* Whether `path` ends in `extension`, such as ".png", in any letter case. */
bool path_has_extension(const char *path, const char *extension);
/* The length of `path` up to and with its last slash, or 0. */
size_t path_folder_length(const char *path);

/* The bytes to skip at the start of UTF-8 text. */
size_t byte_order_mark_length(const char *bytes, size_t size);

static inline uint32_t little_endian_word(const void *bytes) {
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return le32toh(word);
}

/* A temporary file beside its destination, which is found by following symbolic links. A device,
 * a pipe or the process's own standard output is written in place, with no temporary path. */
typedef struct output_file {
    FILE *stream;
    char *path, *temporary_path;
    bool is_named; /* whether temporary_path exists yet */
} output_file;

photic_status output_open(output_file *output, const char *path, photic_error *error);
/* Whether output_open would succeed. It leaves nothing behind. */
photic_status output_check(const char *path, photic_error *error);
/* Checks every write made to the stream, renames the file into place and releases `output`.
 * `durable` also flushes the file and its folder to the disk. */
photic_status output_commit(output_file *output, bool durable, photic_error *error);
void output_discard(output_file *output);

#endif
