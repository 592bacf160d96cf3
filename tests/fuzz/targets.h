/* Feeds any bytes to each of our parsers, for libFuzzer and for the replay of its seeds. */
#ifndef PHOTIC_TESTS_FUZZ_TARGETS_H
#define PHOTIC_TESTS_FUZZ_TARGETS_H

#include "base/file.h"

typedef struct fuzz_target {
    const char *name; /* and its folder under seeds/ */
    photic_status (*parse)(file_data file, photic_error *error);
} fuzz_target;

/* A NULL name ends the table. */
extern const fuzz_target fuzz_targets[];

/* Aborts if the parser fails without a message. */
photic_status fuzz_run(const fuzz_target *target, const void *bytes, size_t size,
                       photic_error *error);

#endif
