#include "image/read.h"

#include "base/memory.h"
#include "image/decode.h"
#include "image/npy.h"

#include <math.h>
#include <string.h>

/* The largest half float. A sun that overflowed when its EXR was saved gets this value. */
static const float BRIGHTEST_HALF = 65504;

static bool starts_with(const file_data *file, const char *signature) {
    return strncmp(file->bytes, signature, strlen(signature)) == 0;
}

static photic_status decode(const file_data *file, stored_image *image, photic_error *error) {
    if (starts_with(file, "v/1\x01"))
#ifdef PHOTIC_HAS_EXR
        return exr_decode(file, image, error);
#else
        return FAIL_INPUT(error, WITHOUT_EXR);
#endif
    if (starts_with(file, "PF") || starts_with(file, "Pf"))
        return pfm_decode(file, image, error);
    if (starts_with(file, NPY_SIGNATURE))
        return npy_decode(file, image, error);
    return stb_decode(file, image, error);
}

photic_status stored_image_read(const char *path, stored_image *image, photic_error *error) {
    *image = (stored_image){0};
    file_data file;
    TRY(file_read(path, &file, error));
    photic_status status = decode(&file, image, error);
    free(file.bytes);
    if (status != PHOTIC_OK) {
        free(image->pixels);
        *image = (stored_image){0};
        error_prefix(error, "%s", path);
    }
    return status;
}

static void make_linear(stored_image *image) {
    if (image->is_linear)
        return;
    float linear[256];
    for (int level = 0; level < 256; level++)
        linear[level] = (float)srgb_to_linear(level / 255.0);
    for (size_t i = 0; i < (size_t)image->width * image->height; i++) {
        float *pixel = image->pixels + 4 * i;
        for (int c = 0; c < 3; c++)
            pixel[c] = linear[lrintf(pixel[c] * 255)] * pixel[3];
    }
    image->is_linear = true;
}

static float valid_radiance(float value) {
    if (value == INFINITY)
        return BRIGHTEST_HALF;
    return value > 0 ? value : 0;
}

photic_status float_image_read(const char *path, float_image *image, photic_error *error) {
    *image = (float_image){0};
    stored_image stored;
    TRY(stored_image_read(path, &stored, error));
    make_linear(&stored);
    size_t count = (size_t)stored.width * stored.height;
    float *pixels = memory_allocate_aligned(count, 3 * sizeof(float));
    for (size_t i = 0; pixels && i < count; i++)
        for (size_t c = 0; c < 3; c++)
            pixels[3 * i + c] = valid_radiance(stored.pixels[4 * i + c]);
    free(stored.pixels);
    if (!pixels)
        return FAIL_MEMORY(error);
    *image = (float_image){stored.width, stored.height, pixels};
    return PHOTIC_OK;
}

photic_status photic_picture_load(const char *path, photic_picture *picture, photic_error *error) {
    if (!path || !picture)
        return FAIL_INPUT(error, "photic_picture_load: an argument is NULL");
    *picture = (photic_picture){0};
    stored_image stored;
    TRY(stored_image_read(path, &stored, error));
    make_linear(&stored);
    *picture = (photic_picture){
        .width = stored.width, .height = stored.height, .samples = 1, .color = stored.pixels};
    return PHOTIC_OK;
}
