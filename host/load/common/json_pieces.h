#ifndef PHOTIC_LOAD_COMMON_JSON_PIECES_H
#define PHOTIC_LOAD_COMMON_JSON_PIECES_H

#include <jansson.h>

/* Parses an object with long lists on several threads. NULL when the text is not worth that, has a
 * fault or repeats a key, or memory runs out: the caller then parses it in one piece. */
json_t *json_parse_in_pieces(const char *text, size_t size, size_t flags);

#endif
