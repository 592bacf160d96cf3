/* Reads an object of a scene file by a table of the keys that it may have. */
#ifndef PHOTIC_LOAD_SCENE_FILE_FIELDS_H
#define PHOTIC_LOAD_SCENE_FILE_FIELDS_H

#include "load/common/json.h"

typedef enum field_kind {
    FIELD_OTHER,  /* known, but read by the caller */
    FIELD_BOOL,   /* bool */
    FIELD_WHOLE,  /* uint32_t */
    FIELD_COUNT,  /* uint32_t, above 0 */
    FIELD_NUMBER, /* double */
    FIELD_LENGTH, /* double, above 0 */
    FIELD_VECTOR, /* double[3] */
    FIELD_TRIPLE, /* double[3], for which one number may stand */
    FIELD_FLOAT,  /* float */
    FIELD_COLOR   /* float[3], likewise */
} field_kind;

/* A key, and where its value goes. */
typedef struct field {
    const char *key;
    field_kind kind;
    void *place;
} field;

/* A key with no field is a fault. Gives the document's status. */
photic_status item_fields(json_item object, const field *fields, size_t count);

#endif
