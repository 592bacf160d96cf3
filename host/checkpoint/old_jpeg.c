#include "checkpoint/old_jpeg.h"

#include <limits.h>

#ifndef __clang_analyzer__
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#endif
#define STBI_NO_STDIO
#define STBI_ONLY_JPEG
#define STBI_NO_LINEAR
#define STBI_ASSERT(condition) ((void)0)
#pragma GCC diagnostic ignored "-Wunused-function"
#include <stb_image.h>

/* stb trusts its input, so it gets only what libjpeg has taken. */
static photic_status visit_jpeg(file_data file, jpeg_visitor *visit, void *user,
                                photic_error *error) {
    byte_image now;
    photic_status status = byte_image_decode(file.bytes, file.size, "a JPEG", true, &now, error);
    if (status != PHOTIC_OK)
        return status == PHOTIC_ERROR_INPUT ? PHOTIC_OK : status;
    int width, height, channels;
    byte_image old = now;
    old.pixels = stbi_load_from_memory((const stbi_uc *)file.bytes, (int)MIN(file.size, INT_MAX),
                                       &width, &height, &channels, 4);
    if (old.pixels && (uint32_t)width == now.width && (uint32_t)height == now.height)
        status = visit(user, &now, &old, error);
    free(old.pixels);
    free(now.pixels);
    return status;
}

static bool is_jpeg(const char *path) {
    char start[2] = "";
    input_file input;
    if (input_open(&input, path, NULL) != PHOTIC_OK)
        return false;
    input_read(&input, 0, MIN(input.size, sizeof start), start);
    return input_close(&input, NULL) == PHOTIC_OK &&
           memcmp(start, JPEG_SIGNATURE, sizeof start) == 0;
}

photic_status old_jpegs_visit(const photic_scene *scene, jpeg_visitor *visit, void *user,
                              photic_error *error) {
    for (size_t i = 0; i < scene->embedded_jpegs.count; i++)
        TRY(visit_jpeg(scene->embedded_jpegs.items[i], visit, user, error));
    for (size_t i = 0; i < scene->input_files.count; i++) {
        if (!is_jpeg(scene->input_files.items[i]))
            continue;
        file_data file;
        TRY(file_read(scene->input_files.items[i], &file, error));
        photic_status status = visit_jpeg(file, visit, user, error);
        free(file.bytes);
        TRY(status);
    }
    return PHOTIC_OK;
}
