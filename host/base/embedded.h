#ifndef PHOTIC_BASE_EMBEDDED_H
#define PHOTIC_BASE_EMBEDDED_H

#include <stddef.h>

/* A file compiled into the library by photic_embed() in CMake. A NULL name ends each table. */
typedef struct embedded_file {
    const char *name;
    const char *bytes; /* followed by a zero */
    size_t size;
} embedded_file;

#endif
