#ifndef PHOTIC_LOAD_COMMON_JSON_H
#define PHOTIC_LOAD_COMMON_JSON_H

#include "base/error.h"

#include <jansson.h>

/* Parses UTF-8 text, with or without a byte-order mark, under Jansson's decoding `flags`. An error
 * names `path`, the line and the column. Release `root` with json_decref. */
photic_status json_parse(const char *bytes, size_t size, size_t flags, const char *path,
                         json_t **root, photic_error *error);

#endif
