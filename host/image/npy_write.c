#include "base/memory.h"
#include "image/encode.h"
#include "image/npy.h"

enum {
    PREAMBLE_SIZE = 10, /* the signature, the version and the header's length */
    DATA_ALIGNMENT = 64
};

void npy_write_header(FILE *stream, const char *description, const size_t *shape,
                      size_t axis_count) {
    char text[8 * DATA_ALIGNMENT];
    int length = snprintf(text, sizeof text, "{'descr': %s, 'fortran_order': False, 'shape': (",
                          description);
    for (size_t axis = 0; axis < axis_count; axis++)
        length += snprintf(text + length, sizeof text - (size_t)length, "%zu,", shape[axis]);
    length += snprintf(text + length, sizeof text - (size_t)length, ")}");
    int padded = ((PREAMBLE_SIZE + length) / DATA_ALIGNMENT + 1) * DATA_ALIGNMENT - PREAMBLE_SIZE;
    fprintf(stream, NPY_SIGNATURE "%c%c%c%c%-*s\n", 1, 0, padded % 256, padded / 256, padded - 1,
            text);
}

photic_status npy_encode(const raster *values, FILE *stream, photic_error *error) {
    static const char *const descriptions[] = {[SAMPLE_FLOAT] = "'" NPY_HOST_ORDER "f4'",
                                               [SAMPLE_DOUBLE] = "'" NPY_HOST_ORDER "f8'",
                                               [SAMPLE_INT32] = "'" NPY_HOST_ORDER "i4'"};
    size_t shape[] = {values->height, values->width, values->channels};
    npy_write_header(stream, descriptions[values->type], shape, values->channels > 1 ? 3 : 2);
    size_t pixel_bytes = values->channels * sample_size(values->type);
    if (values->stride == values->channels) {
        fwrite(values->samples, pixel_bytes * values->width, values->height, stream);
        return PHOTIC_OK;
    }
    char *row = memory_allocate(values->width, pixel_bytes);
    if (!row)
        return FAIL_MEMORY(error);
    for (size_t y = 0; y < values->height; y++) {
        for (size_t x = 0; x < values->width; x++)
            memcpy(row + x * pixel_bytes, raster_address(values, y * values->width + x, 0),
                   pixel_bytes);
        fwrite(row, pixel_bytes, values->width, stream);
    }
    free(row);
    return PHOTIC_OK;
}
