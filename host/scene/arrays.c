#include "scene/arrays.h"

#include "base/memory.h"

#include <string.h>

#define NUMBER_TYPES(X)                                                                            \
    X(PHOTIC_FLOAT64, double)                                                                      \
    X(PHOTIC_FLOAT32, float)                                                                       \
    X(PHOTIC_UINT8, uint8_t)                                                                       \
    X(PHOTIC_UINT16, uint16_t)                                                                     \
    X(PHOTIC_UINT32, uint32_t)                                                                     \
    X(PHOTIC_UINT64, uint64_t)                                                                     \
    X(PHOTIC_INT32, int32_t)                                                                       \
    X(PHOTIC_INT64, int64_t)

#define SIZE_OF(name, type) [name] = sizeof(type),
static const size_t SIZES[] = {NUMBER_TYPES(SIZE_OF)};

/* Numbers pass through this many doubles at a time, which hold any that can be accepted. */
enum {
    CHUNK = 1536
};

/* Reads `count` numbers that lie `step` bytes apart, at any alignment, into every `gap`th double.
 */
static void widen(photic_type type, const char *from, ptrdiff_t step, size_t count, double *to,
                  size_t gap) {
    switch (type) {
#define WIDEN(name, type)                                                                          \
    case name:                                                                                     \
        for (size_t i = 0; i < count; i++) {                                                       \
            type number;                                                                           \
            memcpy(&number, from + (ptrdiff_t)i * step, sizeof number);                            \
            to[i * gap] = (double)number;                                                          \
        }                                                                                          \
        break;
        NUMBER_TYPES(WIDEN)
    }
}

static photic_status narrow(const double *numbers, size_t first, size_t count, array_form form,
                            void *copy, photic_error *error) {
    for (size_t i = 0; form.type == PHOTIC_FLOAT32 && i < count; i++)
        ((float *)copy)[first + i] = (float)numbers[i];
    for (size_t i = 0; form.type == PHOTIC_UINT32 && i < count; i++) {
        if (numbers[i] < 0 || numbers[i] > UINT32_MAX)
            return FAIL_INPUT(error, "row %zu of the %s: %.0f is out of range",
                              (first + i) / form.width, form.name, numbers[i]);
        ((uint32_t *)copy)[first + i] = (uint32_t)numbers[i];
    }
    return PHOTIC_OK;
}

static photic_status convert(const photic_array *array, array_form form, void *copy,
                             photic_error *error) {
    ptrdiff_t size = (ptrdiff_t)SIZES[array->type];
    ptrdiff_t step = array->step ? array->step : size;
    ptrdiff_t stride = array->stride ? array->stride : step * (ptrdiff_t)form.width;
    if (array->type == form.type && step == size && stride == size * (ptrdiff_t)form.width) {
        memcpy(copy, array->data, form.rows * (size_t)stride);
        return PHOTIC_OK;
    }
    double chunk[CHUNK];
    for (size_t row = 0; row < form.rows; row += CHUNK / form.width) {
        size_t rows = MIN(CHUNK / form.width, form.rows - row);
        double *numbers = form.type == PHOTIC_FLOAT64 ? (double *)copy + row * form.width : chunk;
        for (size_t column = 0; column < form.width; column++)
            widen(array->type,
                  (const char *)array->data + (ptrdiff_t)row * stride + (ptrdiff_t)column * step,
                  stride, rows, numbers + column, form.width);
        TRY(narrow(numbers, row * form.width, rows * form.width, form, copy, error));
    }
    return PHOTIC_OK;
}

photic_status array_copy(const photic_array *array, array_form form, void *copy,
                         photic_error *error) {
    void *block = NULL;
    memcpy(copy, &block, sizeof block);
    if (!array->data)
        return PHOTIC_OK;
    if ((size_t)array->type >= COUNT_OF(SIZES))
        return FAIL_INPUT(error, "the %s have no known type", form.name);
    if (form.type == PHOTIC_UINT32 && array->type <= PHOTIC_FLOAT32)
        return FAIL_INPUT(error, "the %s must be whole numbers", form.name);
    block = memory_allocate(form.rows, form.width * SIZES[form.type]);
    if (!block)
        return FAIL_MEMORY(error);
    photic_status status = convert(array, form, block, error);
    if (status == PHOTIC_OK)
        memcpy(copy, &block, sizeof block);
    else
        free(block);
    return status;
}
