/* Chooses a format by the file's extension, checks that it suits, and writes the file. */
#include "base/file.h"
#include "base/memory.h"
#include "image/encode.h"
#include "image/image.h"

#include <inttypes.h>

enum {
    /* stb counts bytes in an int, and compression may add a little to them. */
    MAX_STB_BYTES = 2100000000,
    /* JPEG and TGA store a side in 16 bits. */
    MAX_SHORT_SIDE = 65535,
    MAX_SIDE = 1 << 20
};

typedef struct file_format {
    const char *extension;
    image_format id;
    bool has_bytes, has_alpha;
    uint32_t max_side;
} file_format;

static const file_format FORMATS[] = {
    {".png", FORMAT_PNG, true, true, MAX_SIDE},
    {".jpg", FORMAT_JPEG, true, false, MAX_SHORT_SIDE},
    {".jpeg", FORMAT_JPEG, true, false, MAX_SHORT_SIDE},
    {".bmp", FORMAT_BMP, true, false, MAX_SIDE},
    {".tga", FORMAT_TGA, true, true, MAX_SHORT_SIDE},
    {".hdr", FORMAT_HDR, false, false, MAX_SIDE},
    {".pfm", FORMAT_PFM, false, false, MAX_SIDE},
    {".exr", FORMAT_EXR, false, true, MAX_SIDE},
    {".npy", FORMAT_NPY, false, true, MAX_SIDE},
};

/* The colours of a picture, or one of its passes. */
typedef struct content {
    uint32_t width, height;
    bool is_pass, has_alpha;
    photic_pass pass;
    const photic_picture *picture;
    const photic_settings *settings;
} content;

static photic_status check_format(const file_format *format, const content *what, const char *path,
                                  photic_error *error) {
#ifndef PHOTIC_HAS_EXR
    if (format->id == FORMAT_EXR)
        return FAIL_INPUT(error, "%s: " WITHOUT_EXR, path);
#endif
    if (what->has_alpha && !format->has_alpha)
        return FAIL_INPUT(error,
                          "%s: %s has no alpha for a transparent picture: use .png, .tga, "
                          ".exr or .npy",
                          path, format->extension);
    if (what->is_pass && format->id == FORMAT_HDR)
        return FAIL_INPUT(error, "%s: .hdr cannot hold a pass: use .npy, .exr, .pfm or .png", path);
    if (what->width == 0 || what->height == 0)
        return FAIL_INPUT(error, "%s: the picture is empty", path);
    uint64_t row_bytes = (uint64_t)what->width * (what->has_alpha ? 4 : 3) + 3;
    if (MAX(what->width, what->height) > format->max_side ||
        (format->has_bytes && row_bytes * what->height > MAX_STB_BYTES))
        return FAIL_INPUT(error, "%s: %" PRIu32 "x%" PRIu32 " is too large for %s%s", path,
                          what->width, what->height, format->extension,
                          format->has_bytes ? ": use .exr, .hdr, .pfm or .npy" : "");
    return PHOTIC_OK;
}

static const file_format *find_format(const char *path) {
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        if (path_has_extension(path, FORMATS[i].extension))
            return &FORMATS[i];
    return NULL;
}

static photic_status choose_format(const content *what, const char *path,
                                   const file_format **format, photic_error *error) {
    if (!path)
        return FAIL_INPUT(error, "the path of a picture is NULL");
    *format = find_format(path);
    if (*format)
        return check_format(*format, what, path, error);
    return FAIL_INPUT(error,
                      "%s: unknown format: end the name in .png, .jpg, .bmp, .tga, .hdr, "
                      ".pfm, .exr or .npy",
                      path);
}

static photic_status encode_bytes(const content *what, const raster *values, image_format format,
                                  FILE *stream, photic_error *error) {
    byte_raster bytes = {what->width, what->height, what->has_alpha ? 4 : 3, NULL};
    bytes.levels = memory_allocate((size_t)bytes.width * bytes.height, bytes.channels);
    if (!bytes.levels)
        return FAIL_MEMORY(error);
    if (what->is_pass)
        pass_colorize(values, what->pass, &bytes);
    else
        picture_levels(what->picture, what->settings, &bytes);
    photic_status status = stb_encode_bytes(&bytes, format, stream, error);
    free(bytes.levels);
    return status;
}

static photic_status encode(const content *what, const file_format *format, FILE *stream,
                            photic_error *error) {
    raster values = what->is_pass ? raster_of_pass(what->picture, what->pass)
                                  : raster_of_color(what->picture, what->has_alpha);
    switch (format->id) {
    case FORMAT_HDR:
        return stb_encode_hdr(&values, stream, error);
    case FORMAT_PFM:
        return pfm_encode(&values, stream, error);
    case FORMAT_NPY:
        return npy_encode(&values, stream, error);
#ifdef PHOTIC_HAS_EXR
    case FORMAT_EXR:
        return exr_encode(&values, what->is_pass ? NULL : what->picture, stream, error);
#endif
    default:
        return encode_bytes(what, &values, format->id, stream, error);
    }
}

static photic_status save(content what, const char *path, photic_error *error) {
    what.width = what.picture->width;
    what.height = what.picture->height;
    const file_format *format;
    TRY(choose_format(&what, path, &format, error));
    if (!what.is_pass && !format->has_bytes && !what.picture->color)
        return FAIL_INPUT(error, "%s: %s holds linear values, and the picture has only bytes", path,
                          format->extension);
    output_file output;
    TRY(output_open(&output, path, error));
    photic_status status = encode(&what, format, output.stream, error);
    if (status == PHOTIC_OK)
        return output_commit(&output, false, error);
    output_discard(&output);
    error_prefix(error, "%s", path);
    return status;
}

static photic_status check(const photic_settings *settings, bool is_pass, const char *path,
                           photic_error *error) {
    if (!settings)
        return FAIL_INPUT(error, "cannot check a picture's path: the settings are NULL");
    content what = {.width = settings->width,
                    .height = settings->height,
                    .is_pass = is_pass,
                    .has_alpha = !is_pass && settings->transparent};
    const file_format *format;
    TRY(choose_format(&what, path, &format, error));
    return output_check(path, error);
}

photic_status photic_picture_save(const photic_picture *picture, const photic_settings *settings,
                                  const char *path, photic_error *error) {
    if (!picture || !(picture->color || picture->rgba8))
        return FAIL_INPUT(error, "photic_picture_save: the picture is NULL or empty");
    TRY(tonemap_check(settings, error));
    bool has_alpha = settings && settings->transparent;
    return save((content){.has_alpha = has_alpha, .picture = picture, .settings = settings}, path,
                error);
}

photic_status photic_pass_save(const photic_picture *picture, photic_pass pass, const char *path,
                               photic_error *error) {
    if (!picture || (unsigned)pass >= PHOTIC_PASS_COUNT || !picture->passes[pass])
        return FAIL_INPUT(error, "photic_pass_save: the picture does not have that pass");
    return save((content){.is_pass = true, .pass = pass, .picture = picture}, path, error);
}

photic_status photic_file_save(const void *bytes, size_t size, const char *path,
                               photic_error *error) {
    if (!bytes || !path)
        return FAIL_INPUT(error, "photic_file_save: an argument is NULL");
    output_file output;
    TRY(output_open(&output, path, error));
    fwrite(bytes, 1, size, output.stream);
    return output_commit(&output, false, error);
}

photic_status photic_picture_check(const photic_settings *settings, const char *path,
                                   photic_error *error) {
    return check(settings, false, path, error);
}

photic_color_form photic_picture_form(const char *path) {
    const file_format *format = path ? find_format(path) : NULL;
    return format && format->has_bytes ? PHOTIC_COLOR_BYTES : PHOTIC_COLOR_FLOATS;
}

photic_status photic_pass_check(const photic_settings *settings, const char *path,
                                photic_error *error) {
    return check(settings, true, path, error);
}

photic_status photic_file_check(const char *path, photic_error *error) {
    return path ? output_check(path, error)
                : FAIL_INPUT(error, "photic_file_check: the path is NULL");
}
