/* NumPy's .npy files: a header that is a Python dict, then the items. */
#ifndef PHOTIC_IMAGE_NPY_H
#define PHOTIC_IMAGE_NPY_H

#include "base/file.h"
#include "image/raster.h"

#define NPY_SIGNATURE "\x93NUMPY"
#if HOST_IS_LITTLE_ENDIAN
#define NPY_HOST_ORDER "<"
#else
#define NPY_HOST_ORDER ">"
#endif

enum {
    NPY_MAX_AXES = PHOTIC_MAX_RAY_AXES + 1
};

/* Points into the file. Axes past `axis_count` have length 1. */
typedef struct npy_array {
    sample_type type;
    bool swapped;
    size_t axis_count;
    size_t shape[NPY_MAX_AXES];
    size_t strides[NPY_MAX_AXES]; /* in bytes */
    const char *items;
} npy_array;

/* Its messages do not name the file. */
photic_status npy_parse(const file_data *file, npy_array *array, photic_error *error);

static inline double npy_item(const npy_array *array, size_t i, size_t j, size_t k) {
    size_t offset = i * array->strides[0] + j * array->strides[1] + k * array->strides[2];
    return sample_read(array->items + offset, array->type, array->swapped);
}

/* `description` is the dtype as Python writes it. */
void npy_write_header(FILE *stream, const char *description, const size_t *shape,
                      size_t axis_count);

#endif
