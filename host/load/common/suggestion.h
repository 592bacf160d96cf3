/* Finds the known word nearest to a wrong one. */
#ifndef PHOTIC_LOAD_COMMON_SUGGESTION_H
#define PHOTIC_LOAD_COMMON_SUGGESTION_H

#include "base/error.h"

/* Zero it, set `wrong`, and offer each word. */
typedef struct suggestion {
    const char *wrong, *best;
    size_t distance;
} suggestion;

void suggestion_offer(suggestion *suggestion, const char *word);
/* Fails with: unknown NOUN "wrong"; did you mean "best"? */
photic_status suggestion_fail(const suggestion *suggestion, const char *noun, photic_error *error);

#endif
