/* How far a compressed model may expand. Deflate reaches 1000 to 1, and real models 20 to 1. */
#ifndef PHOTIC_LOAD_COMMON_EXPANSION_H
#define PHOTIC_LOAD_COMMON_EXPANSION_H

#include "base/file.h"

static inline uint64_t expansion_limit(uint64_t compressed_bytes) {
    return (UINT64_C(64) << 20) + 100 * compressed_bytes;
}

#define EXPANDS_TOO_FAR "expands to over 100 times the file's size, which no real model does"

/* Replaces a file in gzip's format by its content, and leaves any other as it is. Free the bytes
 * after a failure too. */
photic_status expand_gzip(const char *path, file_data *file, photic_error *error);

#endif
