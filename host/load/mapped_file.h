/* A large file's bytes, straight from the system's cache. Copying them would take longer than
 * parsing a binary model does. As with any mapping, the file must not be cut while it is open. */
#ifndef PHOTIC_LOAD_MAPPED_FILE_H
#define PHOTIC_LOAD_MAPPED_FILE_H

#include "base/file.h"

typedef struct mapped_file {
    file_data data;     /* as from file_read; changes never reach the file */
    size_t mapped_size; /* 0 when the file was read instead */
} mapped_file;

photic_status mapped_file_open(const char *path, mapped_file *file, photic_error *error);
void mapped_file_close(mapped_file *file);

#endif
