#include "image/stored.h"

#include "base/memory.h"

#include <inttypes.h>
#include <string.h>

photic_status image_check_size(int64_t width, int64_t height, photic_error *error) {
    if (width < 1 || height < 1)
        return FAIL_INPUT(error, "the picture is empty");
    if (width > MAX_READ_SIDE || height > MAX_READ_SIDE || width * height > MAX_READ_PIXELS)
        return FAIL_INPUT(error,
                          "a picture of %" PRId64 "x%" PRId64 " is too large to read: the limits "
                          "are %d a side and %d pixels",
                          width, height, MAX_READ_SIDE, MAX_READ_PIXELS);
    return PHOTIC_OK;
}

static size_t pixel_size(stored_form form) {
    return form == FORM_FLOATS ? 4 * sizeof(float) : 4;
}

static bool holds_bytes(const stored_image *image) {
    return image->form == FORM_COLORS || image->form == FORM_NUMBERS;
}

static photic_status lay_out(stored_image *image, image_layout layout, photic_error *error) {
    bool by_columns = layout.order & ORDER_COLUMNS;
    int64_t width = by_columns ? layout.line_count : layout.line_length;
    int64_t height = by_columns ? layout.line_length : layout.line_count;
    TRY(image_check_size(width, height, error));
    ptrdiff_t across = layout.order & ORDER_FROM_RIGHT ? -1 : 1;
    ptrdiff_t down = layout.order & ORDER_FROM_BOTTOM ? -width : width;
    *image = (stored_image){.form = image->form,
                            .spends_file = image->spends_file,
                            .width = (uint32_t)width,
                            .height = (uint32_t)height,
                            .depth = layout.depth,
                            .origin = (across < 0 ? width - 1 : 0) +
                                      (down < 0 ? (height - 1) * width : 0),
                            .step = by_columns ? down : across,
                            .line_step = by_columns ? across : down};
    return PHOTIC_OK;
}

photic_status stored_image_begin(stored_image *image, image_layout layout, photic_error *error) {
    TRY(lay_out(image, layout, error));
    if (image->form == FORM_SIZE)
        return PHOTIC_OK;
    photic_tonemap curve = image->form == FORM_COLORS ? PHOTIC_TONEMAP_SRGB : PHOTIC_TONEMAP_NONE;
    if (holds_bytes(image) && image->depth == DEPTH_FLOATS)
        tonemap_prepare(&(photic_settings){.tonemap = curve}, &image->tone);
    image->pixels = memory_allocate((size_t)image->width * image->height, pixel_size(image->form));
    return image->pixels ? PHOTIC_OK : FAIL_MEMORY(error);
}

static float sample_at(const void *rgba, sample_depth depth, size_t index) {
    if (depth == DEPTH_FLOATS)
        return ((const float *)rgba)[index];
    if (depth == DEPTH_WORDS)
        return (float)((const uint16_t *)rgba)[index] / UINT16_MAX;
    return (float)((const uint8_t *)rgba)[index] / UINT8_MAX;
}

static float share(float value) {
    return value > 0 ? MIN(value, 1) : 0;
}

/* Colours stay where alpha is 0, since some maps keep other numbers there. */
static void floats_to_bytes(const tone_record *tone, const float *rgba, uint8_t *bytes) {
    float alpha = share(rgba[3]), straight[4] = {[3] = 1};
    for (int c = 0; c < 3; c++)
        straight[c] = share(alpha > 0 ? rgba[c] / alpha : rgba[c]);
    tone_map_pixel(tone, straight, 3, bytes);
    bytes[3] = (uint8_t)(alpha * UINT8_MAX + 0.5F);
}

static void to_bytes(const stored_image *image, const void *rgba, size_t first, uint8_t *bytes) {
    if (image->depth == DEPTH_FLOATS)
        floats_to_bytes(&image->tone, (const float *)rgba + first, bytes);
    else if (image->depth == DEPTH_BYTES)
        memcpy(bytes, (const uint8_t *)rgba + first, 4);
    else
        for (size_t c = 0; c < 4; c++)
            bytes[c] = (uint8_t)(((const uint16_t *)rgba)[first + c] >> 8);
}

void stored_image_put(stored_image *image, size_t line, size_t first, size_t count,
                      const void *rgba) {
    size_t size = pixel_size(image->form);
    ptrdiff_t at =
        image->origin + (ptrdiff_t)line * image->line_step + (ptrdiff_t)first * image->step;
    bool is_ready = holds_bytes(image) ? image->depth == DEPTH_BYTES
                                       : image->form == FORM_FLOATS && image->depth == DEPTH_FLOATS;
    if (is_ready && image->step == 1) {
        memcpy((char *)image->pixels + (size_t)at * size, rgba, count * size);
        return;
    }
    float *floats = image->pixels;
    for (size_t i = 0; i < 4 * count; i += 4, at += image->step) {
        if (image->form == FORM_HEIGHTS)
            floats[at] = (sample_at(rgba, image->depth, i) + sample_at(rgba, image->depth, i + 1) +
                          sample_at(rgba, image->depth, i + 2)) /
                         3;
        if (holds_bytes(image))
            to_bytes(image, rgba, i, (uint8_t *)image->pixels + 4 * at);
        for (size_t c = 0; c < 4 && image->form == FORM_FLOATS; c++)
            floats[4 * at + c] = sample_at(rgba, image->depth, i + c);
    }
}

photic_status stored_image_adopt(stored_image *image, int64_t width, int64_t height, uint8_t *rgba,
                                 photic_error *error) {
    image_layout layout = {width, height, DEPTH_BYTES, 0};
    if (holds_bytes(image)) {
        photic_status status = lay_out(image, layout, error);
        image->pixels = rgba;
        return status;
    }
    photic_status status = stored_image_begin(image, layout, error);
    for (size_t y = 0; status == PHOTIC_OK && image->pixels && y < image->height; y++)
        stored_image_put(image, y, 0, image->width, rgba + 4 * y * image->width);
    free(rgba);
    return status;
}
