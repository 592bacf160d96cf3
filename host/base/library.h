/* Optional shared libraries, loaded when first needed so that no other work waits for them. */
#ifndef PHOTIC_BASE_LIBRARY_H
#define PHOTIC_BASE_LIBRARY_H

#include "base/error.h"

typedef struct library_symbol {
    const char *name;
    void *pointer; /* to the function pointer that receives its address */
} library_symbol;

/* A struct member that points to the function of the same name, and its row in a table. */
#define LIBRARY_FUNCTION(name) __typeof__(name) *name /* NOLINT(bugprone-macro-parentheses) */
#define LIBRARY_SYMBOL(functions, name)                                                            \
    { #name, &(functions)->name }

/* Loads `file` and resolves the symbols. The library stays until the process ends, so there is
 * nothing to release and later calls are cheap. */
photic_status library_load(const char *file, const library_symbol *symbols, size_t count,
                           photic_error *error);

#endif
