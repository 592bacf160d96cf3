#include "load/common/json.h"

#include "base/file.h"
#include "load/common/json_pieces.h"

#include <errno.h>

photic_status json_parse(const char *bytes, size_t size, size_t flags, const char *path,
                         json_t **root, photic_error *error) {
    size_t skip = byte_order_mark_length(bytes, size);
    *root = json_parse_in_pieces(bytes + skip, size - skip, flags);
    if (*root)
        return PHOTIC_OK;
    json_error_t problem;
    errno = 0;
    *root = json_loadb(bytes + skip, size - skip, flags, &problem);
    if (*root)
        return PHOTIC_OK;
    /* Jansson reports a failed allocation as bad syntax, or with no text at all. */
    if (errno == ENOMEM || !problem.text[0])
        return FAIL_MEMORY(error);
    return FAIL_INPUT(error, "%s:%d:%d: not valid JSON: %s", path, problem.line, problem.column,
                      problem.text);
}
