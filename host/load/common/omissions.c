#include "load/common/omissions.h"

#include <string.h>

void omissions_add(omissions *list, const char *what) {
    size_t length = strlen(list->text);
    if (!strstr(list->text, what))
        snprintf(list->text + length, sizeof list->text - length, "%s%s", length ? ", " : "", what);
}

void omissions_report(const omissions *list, const model_source *source) {
    if (list->text[0])
        notify(source->notices, "%s: left out: %s", source->path, list->text);
}
