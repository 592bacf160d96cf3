/* Copies of the caller's arrays, which may have any type and strides. */
#ifndef PHOTIC_SCENE_ARRAYS_H
#define PHOTIC_SCENE_ARRAYS_H

#include "base/error.h"

typedef struct array_form {
    const char *name; /* for errors */
    size_t rows, width;
    photic_type type; /* of the copy: PHOTIC_FLOAT64, PHOTIC_FLOAT32 or PHOTIC_UINT32 */
} array_form;

/* Sets the pointer at `copy` to a packed array, to be freed, or to NULL if `array` has no data.
 * Whole numbers must come from whole numbers, and fit. */
photic_status array_copy(const photic_array *array, array_form form, void *copy,
                         photic_error *error);

#endif
