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

/* The array with nothing left to its defaults. */
static photic_array spelled_out(const photic_array *array, size_t width, size_t first_row) {
    photic_array own = *array;
    own.step = own.step ? own.step : (ptrdiff_t)SIZES[own.type];
    own.stride = own.repeats ? 0 : own.stride ? own.stride : own.step * (ptrdiff_t)width;
    own.data = (const char *)own.data + (ptrdiff_t)first_row * own.stride;
    return own;
}

/* Runs STORE for each `number` of the rows, which may lie at any alignment. */
#define READ_ROWS(name, type)                                                                      \
    case name:                                                                                     \
        for (size_t row = 0; row < rows; row++)                                                    \
            for (size_t column = 0; column < width; column++) {                                    \
                type number;                                                                       \
                memcpy(&number,                                                                    \
                       (const char *)own.data + (ptrdiff_t)row * own.stride +                      \
                           (ptrdiff_t)column * own.step,                                           \
                       sizeof number);                                                             \
                STORE((double)number);                                                             \
            }                                                                                      \
        break;

void array_read(const photic_array *array, size_t first, size_t rows, size_t width, double *to) {
    photic_array own = spelled_out(array, width, first);
#define STORE(value) to[row * width + column] = (value)
    switch (own.type) { NUMBER_TYPES(READ_ROWS) }
#undef STORE
}

void array_read_points(const photic_array *array, size_t first, size_t rows, vec3 center,
                       double scale, float *to, size_t to_stride) {
    const size_t width = 3;
    const double origin[3] = {center.x, center.y, center.z};
    photic_array own = spelled_out(array, width, first);
#define STORE(value) to[row * to_stride + column] = (float)(((value)-origin[column]) * scale)
    switch (own.type) { NUMBER_TYPES(READ_ROWS) }
#undef STORE
}

photic_status array_check(const photic_array *array, const char *name, photic_error *error) {
    if (!array->data)
        return FAIL_INPUT(error, "the %s are missing", name);
    if ((size_t)array->type >= COUNT_OF(SIZES))
        return FAIL_INPUT(error, "the %s have no known type", name);
    return PHOTIC_OK;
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
    photic_array own = spelled_out(array, form.width, 0);
    bool is_packed = own.step == size && own.stride == size * (ptrdiff_t)form.width;
    if (is_packed && array->type == form.type) {
        memcpy(copy, array->data, form.rows * (size_t)own.stride);
        return PHOTIC_OK;
    }
    if (is_packed && array->type == PHOTIC_FLOAT32 && form.type == PHOTIC_FLOAT64 &&
        (uintptr_t)array->data % sizeof(float) == 0) {
#pragma omp simd
        for (size_t i = 0; i < form.rows * form.width; i++)
            ((double *)copy)[i] = ((const float *)array->data)[i];
        return PHOTIC_OK;
    }
    double chunk[CHUNK];
    for (size_t row = 0; row < form.rows; row += CHUNK / form.width) {
        size_t rows = MIN(CHUNK / form.width, form.rows - row);
        double *numbers = form.type == PHOTIC_FLOAT64 ? (double *)copy + row * form.width : chunk;
        array_read(array, row, rows, form.width, numbers);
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
    TRY(array_check(array, form.name, error));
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
