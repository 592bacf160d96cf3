/* Reading the caller's arrays, which may have any type and strides. */
#ifndef PHOTIC_SCENE_ARRAYS_H
#define PHOTIC_SCENE_ARRAYS_H

#include "base/error.h"
#include "base/vector.h"

/* That it has data, of a known type. The two after it need that. */
photic_status array_check(const photic_array *array, const char *name, photic_error *error);
/* Some rows of `width` numbers. */
void array_read(const photic_array *array, size_t first, size_t rows, size_t width, double *to);
/* Some rows of three as (point - center) * scale, `to_stride` floats apart. */
void array_read_points(const photic_array *array, size_t first, size_t rows, vec3 center,
                       double scale, float *to, size_t to_stride);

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
