#include "load/common/omissions.h"

#include <string.h>

void omissions_add(omissions *list, const char *what) {
    if (!strstr(list->text, what))
        text_append(list->text, sizeof list->text, "%s%s", list->text[0] ? ", " : "", what);
}

void omissions_report(const omissions *list, const model_source *source) {
    if (list->text[0])
        notify(source->notices, "%s: left out: %s", source->path, list->text);
}
