/* Rays from .npy files, and their answers to them. */
#include "base/memory.h"
#include "image/npy.h"

#include <math.h>

enum {
    RAY_NUMBERS = 6,
    RAY_NUMBERS_WITH_LIMITS = 8
};

_Static_assert(sizeof(photic_ray) == RAY_NUMBERS_WITH_LIMITS * sizeof(float), "a ray is a row");
_Static_assert(sizeof(photic_ray64) == RAY_NUMBERS_WITH_LIMITS * sizeof(double), "a ray is a row");
_Static_assert(sizeof(photic_hit) == 6 * sizeof(float), "hits are saved as they lie in memory");

static photic_status check_ray_array(const npy_array *array, photic_error *error) {
    if (array->type == SAMPLE_INT32)
        return FAIL_INPUT(error, "the array holds integers, not float32 or float64");
    size_t numbers = array->axis_count ? array->shape[array->axis_count - 1] : 1;
    if (numbers != RAY_NUMBERS && numbers != RAY_NUMBERS_WITH_LIMITS)
        return FAIL_INPUT(error,
                          "rays must be N x 6 or N x 8, with any axes in place of N, but the "
                          "array's last axis has length %zu",
                          numbers);
    return PHOTIC_OK;
}

static size_t count_of_shape(const photic_array_shape *shape) {
    size_t count = 1;
    for (size_t axis = 0; axis < shape->axis_count; axis++)
        count *= shape->lengths[axis];
    return count;
}

/* The first number of a ray. Rays count with the last of their axes running fastest. */
static const char *find_ray(const npy_array *array, size_t ray) {
    const char *numbers = array->items;
    for (size_t axis = array->axis_count - 1; axis-- > 1; ray /= array->shape[axis])
        numbers += ray % array->shape[axis] * array->strides[axis];
    return numbers + ray * array->strides[0];
}

static photic_status convert_rays(const file_data *file, photic_rays *rays, photic_error *error) {
    npy_array array;
    TRY(npy_parse(file, &array, error));
    TRY(check_ray_array(&array, error));
    size_t last = array.axis_count - 1;
    photic_array_shape shape = {.axis_count = last};
    memcpy(shape.lengths, array.shape, last * sizeof *shape.lengths);
    size_t count = count_of_shape(&shape);
    void *rows = memory_allocate_aligned(count, RAY_NUMBERS_WITH_LIMITS * sample_size(array.type));
    if (!rows)
        return FAIL_MEMORY(error);
    bool is_wide = array.type == SAMPLE_DOUBLE;
#pragma omp parallel for firstprivate(array) schedule(dynamic, PIXELS_PER_TURN)                    \
    num_threads(threads_for_pixels(count))
    for (size_t i = 0; i < count; i++) {
        const char *numbers = find_ray(&array, i);
        for (size_t j = 0; j < RAY_NUMBERS_WITH_LIMITS; j++) {
            double no_limit = j == RAY_NUMBERS ? 0 : INFINITY;
            double value = j < array.shape[last] ? sample_read(numbers + j * array.strides[last],
                                                               array.type, array.swapped)
                                                 : no_limit;
            if (is_wide)
                ((double *)rows)[i * RAY_NUMBERS_WITH_LIMITS + j] = value;
            else
                ((float *)rows)[i * RAY_NUMBERS_WITH_LIMITS + j] = (float)value;
        }
    }
    *rays = (photic_rays){count, is_wide ? NULL : rows, is_wide ? rows : NULL, shape};
    return PHOTIC_OK;
}

photic_status photic_rays_load(const char *path, photic_rays *rays, photic_error *error) {
    if (!path || !rays)
        return FAIL_INPUT(error, "photic_rays_load: an argument is NULL");
    *rays = (photic_rays){0};
    file_data file;
    TRY(file_read(path, &file, error));
    photic_status status = convert_rays(&file, rays, error);
    free(file.bytes);
    if (status != PHOTIC_OK)
        error_prefix(error, "%s", path);
    return status;
}

static photic_status save_list(const void *items, const photic_array_shape *shape, size_t size,
                               const char *description, const char *path, photic_error *error) {
    if (shape && shape->axis_count > PHOTIC_MAX_RAY_AXES)
        return FAIL_INPUT(error, "cannot save hits: over %d axes", PHOTIC_MAX_RAY_AXES);
    size_t count = shape ? count_of_shape(shape) : 0;
    if (!path || !shape || (count && !items))
        return FAIL_INPUT(error, "cannot save hits: an argument is NULL");
    output_file output;
    TRY(output_open(&output, path, error));
    npy_write_header(output.stream, description, shape->lengths, shape->axis_count);
    if (count)
        fwrite(items, size, count, output.stream);
    return output_commit(&output, false, error);
}

photic_status photic_hits_save_shaped(const photic_hit *hits, const photic_array_shape *shape,
                                      const char *path, photic_error *error) {
    static const char record[] = "[('t', '" NPY_HOST_ORDER "f4'), "
                                 "('object', '" NPY_HOST_ORDER "i4'), "
                                 "('primitive', '" NPY_HOST_ORDER "i4'), "
                                 "('normal', '" NPY_HOST_ORDER "f4', (3,))]";
    return save_list(hits, shape, sizeof *hits, record, path, error);
}

photic_status photic_blocked_save_shaped(const uint8_t *blocked, const photic_array_shape *shape,
                                         const char *path, photic_error *error) {
    return save_list(blocked, shape, sizeof *blocked, "'|b1'", path, error);
}

photic_status photic_hits_save(const photic_hit *hits, size_t count, const char *path,
                               photic_error *error) {
    return photic_hits_save_shaped(hits, &(photic_array_shape){1, {count}}, path, error);
}

photic_status photic_blocked_save(const uint8_t *blocked, size_t count, const char *path,
                                  photic_error *error) {
    return photic_blocked_save_shaped(blocked, &(photic_array_shape){1, {count}}, path, error);
}
