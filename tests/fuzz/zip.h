/* A ZIP archive without compression, so that a fuzzer's changes to a part pass its checksum. */
#ifndef PHOTIC_TESTS_FUZZ_ZIP_H
#define PHOTIC_TESTS_FUZZ_ZIP_H

#include "base/file.h"

typedef struct zip_part {
    const char *name;
    file_data content;
} zip_part;

file_data zip_store(const zip_part *parts, size_t count);

#endif
