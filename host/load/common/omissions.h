/* Gathers what a reader leaves out of a file, to say it all in one line. */
#ifndef PHOTIC_LOAD_COMMON_OMISSIONS_H
#define PHOTIC_LOAD_COMMON_OMISSIONS_H

#include "load/common/model.h"

/* Empty when zeroed. */
typedef struct omissions {
    char text[768];
} omissions;

/* Each thing is listed once, however often it is added. */
void omissions_add(omissions *list, const char *what);
void omissions_report(const omissions *list, const model_source *source);

#endif
