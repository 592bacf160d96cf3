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
    if (array->axis_count != 2)
        return FAIL_INPUT(error, "rays must be N x 6 or N x 8, but the array has %zu %s",
                          array->axis_count, array->axis_count == 1 ? "axis" : "axes");
    if (array->shape[1] != RAY_NUMBERS && array->shape[1] != RAY_NUMBERS_WITH_LIMITS)
        return FAIL_INPUT(error, "rays must be N x 6 or N x 8, but the array is %zu x %zu",
                          array->shape[0], array->shape[1]);
    return PHOTIC_OK;
}

static photic_status convert_rays(const file_data *file, photic_rays *rays, photic_error *error) {
    npy_array array;
    TRY(npy_parse(file, &array, error));
    TRY(check_ray_array(&array, error));
    size_t count = array.shape[0];
    void *rows = memory_allocate_aligned(count, RAY_NUMBERS_WITH_LIMITS * sample_size(array.type));
    if (!rows)
        return FAIL_MEMORY(error);
    bool is_wide = array.type == SAMPLE_DOUBLE;
#pragma omp parallel for firstprivate(array) schedule(dynamic, PIXELS_PER_TURN)                    \
    num_threads(threads_for_pixels(count))
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < RAY_NUMBERS_WITH_LIMITS; j++) {
            double no_limit = j == RAY_NUMBERS ? 0 : INFINITY;
            double value = j < array.shape[1] ? npy_item(&array, i, j, 0) : no_limit;
            if (is_wide)
                ((double *)rows)[i * RAY_NUMBERS_WITH_LIMITS + j] = value;
            else
                ((float *)rows)[i * RAY_NUMBERS_WITH_LIMITS + j] = (float)value;
        }
    *rays = (photic_rays){count, is_wide ? NULL : rows, is_wide ? rows : NULL};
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

static photic_status save_list(const void *items, size_t count, size_t size,
                               const char *description, const char *path, photic_error *error) {
    if (!path || (count && !items))
        return FAIL_INPUT(error, "cannot save hits: an argument is NULL");
    output_file output;
    TRY(output_open(&output, path, error));
    npy_write_header(output.stream, description, &count, 1);
    if (count)
        fwrite(items, size, count, output.stream);
    return output_commit(&output, false, error);
}

photic_status photic_hits_save(const photic_hit *hits, size_t count, const char *path,
                               photic_error *error) {
    static const char record[] = "[('t', '" NPY_HOST_ORDER "f4'), "
                                 "('object', '" NPY_HOST_ORDER "i4'), "
                                 "('primitive', '" NPY_HOST_ORDER "i4'), "
                                 "('normal', '" NPY_HOST_ORDER "f4', (3,))]";
    return save_list(hits, count, sizeof *hits, record, path, error);
}

photic_status photic_blocked_save(const uint8_t *blocked, size_t count, const char *path,
                                  photic_error *error) {
    return save_list(blocked, count, sizeof *blocked, "'|b1'", path, error);
}
