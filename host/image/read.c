#include "image/read.h"

#include "base/memory.h"
#include "image/decode.h"
#include "image/image.h"
#include "image/npy.h"

#include <math.h>
#include <string.h>

/* The largest half float. A sun that overflowed when its EXR was saved gets this value. */
static const float BRIGHTEST_HALF = 65504;

#ifndef PHOTIC_HAS_EXR
photic_status exr_decode(const file_data *file, stored_image *image, photic_error *error) {
    (void)file, (void)image;
    return FAIL_INPUT(error, WITHOUT_EXR);
}
#endif

static image_decoder *decoder_for(const file_data *file) {
    static const struct {
        const char *signature;
        image_decoder *decode;
    } decoders[] = {{"\x89PNG", png_decode}, {JPEG_SIGNATURE, jpeg_decode},
                    {"RIFF", webp_decode},   {"II", tiff_decode},
                    {"MM", tiff_decode},     {"v/1\x01", exr_decode},
                    {"#?", radiance_decode}, {"PF", pfm_decode},
                    {"Pf", pfm_decode},      {NPY_SIGNATURE, npy_decode}};
    for (size_t i = 0; i < COUNT_OF(decoders); i++) {
        size_t length = strlen(decoders[i].signature);
        if (file->size >= length && memcmp(file->bytes, decoders[i].signature, length) == 0)
            return decoders[i].decode;
    }
    return stb_decode;
}

static photic_status decode(file_data file, const char *name, stored_image *image,
                            photic_error *error) {
    photic_status status = decoder_for(&file)(&file, image, error);
    if (status != PHOTIC_OK) {
        free(image->pixels);
        *image = (stored_image){0};
        error_prefix(error, "%s", name);
    }
    return status;
}

photic_status stored_image_decode(const void *bytes, size_t size, const char *name,
                                  stored_form form, stored_image *image, photic_error *error) {
    *image = (stored_image){.form = form};
    return decode((file_data){(char *)bytes, size}, name, image, error);
}

static photic_status read_named(const char *path, const char *name, stored_form form,
                                stored_image *image, photic_error *error) {
    *image = (stored_image){.form = form, .spends_file = true};
    file_data file;
    TRY(file_read(path, &file, error));
    photic_status status = decode(file, name, image, error);
    free(file.bytes);
    return status;
}

photic_status stored_image_read(const char *path, stored_form form, stored_image *image,
                                photic_error *error) {
    return read_named(path, path, form, image, error);
}

photic_status byte_image_measure(const void *bytes, size_t size, const char *name, uint32_t *width,
                                 uint32_t *height, photic_error *error) {
    stored_image stored;
    photic_status status = stored_image_decode(bytes, size, name, FORM_SIZE, &stored, error);
    *width = stored.width;
    *height = stored.height;
    return status;
}

photic_status byte_image_decode(const void *bytes, size_t size, const char *name, bool is_color,
                                byte_image *image, photic_error *error) {
    stored_image stored;
    photic_status status = stored_image_decode(
        bytes, size, name, is_color ? FORM_COLORS : FORM_NUMBERS, &stored, error);
    *image = (byte_image){.width = stored.width, .height = stored.height, .pixels = stored.pixels};
    return status;
}

photic_status byte_image_read(const char *path, const char *name, bool is_color, byte_image *image,
                              photic_error *error) {
    stored_image stored;
    photic_status status =
        read_named(path, name, is_color ? FORM_COLORS : FORM_NUMBERS, &stored, error);
    *image = (byte_image){.width = stored.width, .height = stored.height, .pixels = stored.pixels};
    return status;
}

photic_status fine_heights_read(const char *path, float **heights, uint32_t width, uint32_t height,
                                photic_error *error) {
    *heights = NULL;
    stored_image stored;
    TRY(stored_image_read(path, FORM_SIZE, &stored, error));
    if (stored.depth == DEPTH_BYTES)
        return PHOTIC_OK;
    TRY(stored_image_read(path, FORM_HEIGHTS, &stored, error));
    if (stored.width == width && stored.height == height)
        *heights = stored.pixels;
    else
        free(stored.pixels);
    return *heights ? PHOTIC_OK : FAIL_INPUT(error, "%s: it changed while it was read", path);
}

/* As linear RGBA with premultiplied alpha. */
static photic_status read_linear(const char *path, stored_image *image, photic_error *error) {
    TRY(stored_image_read(path, FORM_FLOATS, image, error));
    if (image->depth == DEPTH_FLOATS)
        return PHOTIC_OK;
    size_t highest = image->depth == DEPTH_BYTES ? UINT8_MAX : UINT16_MAX;
    float *linear = memory_allocate(highest + 1, sizeof *linear);
    if (!linear) {
        free(image->pixels);
        return FAIL_MEMORY(error);
    }
    for (size_t level = 0; level <= highest; level++)
        linear[level] = (float)srgb_to_linear((double)level / (double)highest);
    for (size_t i = 0; i < (size_t)image->width * image->height; i++) {
        float *pixel = (float *)image->pixels + 4 * i;
        for (int c = 0; c < 3; c++)
            pixel[c] = linear[lrintf(pixel[c] * (float)highest)] * pixel[3];
    }
    free(linear);
    return PHOTIC_OK;
}

static float valid_radiance(float value) {
    if (value == INFINITY)
        return BRIGHTEST_HALF;
    return value > 0 ? value : 0;
}

photic_status float_image_read(const char *path, float_image *image, photic_error *error) {
    *image = (float_image){0};
    stored_image stored;
    TRY(read_linear(path, &stored, error));
    size_t count = (size_t)stored.width * stored.height;
    const float *rgba = stored.pixels;
    float *pixels = memory_allocate_aligned(count, 3 * sizeof(float));
    for (size_t i = 0; pixels && i < count; i++)
        for (size_t c = 0; c < 3; c++)
            pixels[3 * i + c] = valid_radiance(rgba[4 * i + c]);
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
    TRY(read_linear(path, &stored, error));
    *picture = (photic_picture){
        .width = stored.width, .height = stored.height, .samples = 1, .color = stored.pixels};
    return PHOTIC_OK;
}
