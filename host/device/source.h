/* One text from kernel files that include each other. */
#ifndef PHOTIC_DEVICE_SOURCE_H
#define PHOTIC_DEVICE_SOURCE_H

#include "base/embedded.h"
#include "base/error.h"

/* Puts each file in place of its first `#include "name"` and drops later ones, whatever #if they
 * stand in. #line markers keep the compiler's messages true. free() the text. */
photic_status source_expand(const embedded_file *files, const char *entry, char **text,
                            photic_error *error);

#endif
