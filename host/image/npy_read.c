#include "base/memory.h"
#include "image/decode.h"
#include "image/npy.h"

#include <ctype.h>

enum {
    VERSION_OFFSET = 6,
    LENGTH_OFFSET = 8,
    SHORTEST_FILE = LENGTH_OFFSET + 4,
    NEWEST_VERSION = 3,
    /* The header of a plain array fits many times over. */
    MAX_HEADER = 4096
};

/* The text after "'key':", or "". */
static const char *find_value(const char *header, const char *key) {
    const char *found = strstr(header, key);
    if (!found)
        return "";
    found += strlen(key);
    return found + strspn(found, "'\": ");
}

static photic_status parse_type(const char *header, npy_array *array, photic_error *error) {
    static const char *const codes[] = {
        [SAMPLE_FLOAT] = "f4", [SAMPLE_DOUBLE] = "f8", [SAMPLE_INT32] = "i4"};
    const char *text = find_value(header, "descr");
    if (*text == '[')
        return FAIL_INPUT(error, "the array holds records, not float32 or float64");
    int length = (int)strcspn(text, "'\"");
    for (size_t type = 0; length == 3 && type < COUNT_OF(codes); type++)
        if (strchr("<>=", text[0]) && strncmp(text + 1, codes[type], 2) == 0) {
            array->type = (sample_type)type;
            array->swapped = text[0] != '=' && text[0] != NPY_HOST_ORDER[0];
            return PHOTIC_OK;
        }
    return FAIL_INPUT(error, "the array's type is '%.*s', not float32 or float64", length, text);
}

static photic_status parse_shape(const char *header, npy_array *array, photic_error *error) {
    const char *text = find_value(header, "shape");
    if (*text != '(')
        return FAIL_INPUT(error, "the .npy header has no shape");
    for (text++; isdigit((unsigned char)*(text += strspn(text, "L, ")));) {
        if (array->axis_count == NPY_MAX_AXES)
            return FAIL_INPUT(error, "the array has more than %d axes", NPY_MAX_AXES);
        char *end;
        array->shape[array->axis_count++] = strtoull(text, &end, 10);
        text = end;
    }
    return *text == ')' ? PHOTIC_OK : FAIL_INPUT(error, "the .npy header has a damaged shape");
}

static photic_status lay_out(npy_array *array, bool fortran_order, size_t available,
                             photic_error *error) {
    size_t bytes = sample_size(array->type);
    for (size_t step = 0; step < NPY_MAX_AXES; step++) {
        size_t axis = fortran_order ? step : NPY_MAX_AXES - 1 - step;
        array->strides[axis] = bytes;
        if (__builtin_mul_overflow(bytes, array->shape[axis], &bytes))
            return FAIL_INPUT(error, "the .npy header has an impossible shape");
    }
    if (bytes > available)
        return FAIL_INPUT(error, "the file ends early: its shape needs %zu bytes of data, not %zu",
                          bytes, available);
    return PHOTIC_OK;
}

photic_status npy_parse(const file_data *file, npy_array *array, photic_error *error) {
    const uint8_t *bytes = (const uint8_t *)file->bytes;
    if (file->size < SHORTEST_FILE ||
        memcmp(file->bytes, NPY_SIGNATURE, strlen(NPY_SIGNATURE)) != 0)
        return FAIL_INPUT(error, "not a .npy file as numpy.save writes it");
    int version = bytes[VERSION_OFFSET];
    if (version < 1 || version > NEWEST_VERSION)
        return FAIL_INPUT(error, "unknown .npy version %d", version);
    size_t start = LENGTH_OFFSET + (version == 1 ? 2 : 4);
    size_t length = 0;
    for (size_t i = start; i-- > LENGTH_OFFSET;)
        length = length << 8 | bytes[i];
    if (start + length > file->size)
        return FAIL_INPUT(error, "the file ends at byte %zu, inside its header", file->size);

    char header[MAX_HEADER] = {0};
    memcpy(header, bytes + start, MIN(length, sizeof header - 1));
    *array = (npy_array){.items = file->bytes + start + length};
    for (size_t axis = 0; axis < NPY_MAX_AXES; axis++)
        array->shape[axis] = 1;
    TRY(parse_type(header, array, error));
    TRY(parse_shape(header, array, error));
    char order = *find_value(header, "fortran_order");
    if (order != 'T' && order != 'F')
        return FAIL_INPUT(error, "the .npy header has no fortran_order");
    return lay_out(array, order == 'T', file->size - start - length, error);
}

photic_status npy_decode(const file_data *file, stored_image *image, photic_error *error) {
    npy_array array;
    TRY(npy_parse(file, &array, error));
    size_t channels = array.shape[2];
    if (array.axis_count < 2 || array.axis_count > 3 || channels < 1 || channels > 4)
        return FAIL_INPUT(error, "the array is not height x width, with up to 4 channels");
    image_layout layout = {(int64_t)array.shape[1], (int64_t)array.shape[0], DEPTH_FLOATS, 0};
    TRY(stored_image_begin(image, layout, error));
    for (size_t y = 0; image->pixels && y < image->height; y++)
        for (size_t x = 0; x < image->width; x++) {
            float rgba[4] = {[3] = 1};
            for (size_t c = 0; c < (channels == 1 ? 3 : channels); c++)
                rgba[c] = (float)npy_item(&array, y, x, channels == 1 ? 0 : c);
            stored_image_put(image, y, x, 1, rgba);
        }
    return PHOTIC_OK;
}
