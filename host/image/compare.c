#include "base/memory.h"
#include "image/encode.h"
#include "image/read.h"

#include <inttypes.h>
#include <math.h>

/* Levels are held as floats, so one level's difference may come out a little over 1/255. */
static const double ROUNDING_SLACK = 1.0001;

/* RGBA with the file's own values. */
typedef struct compared {
    uint32_t width, height;
    float *pixels;
    bool is_linear; /* floats with premultiplied alpha, or else levels with straight alpha */
} compared;

static size_t pixel_count(const compared *image) {
    return (size_t)image->width * image->height;
}

static photic_status convert_to_levels(compared *image, const photic_settings *settings,
                                       photic_error *error) {
    byte_raster bytes = {image->width, image->height, 4, memory_allocate(pixel_count(image), 4)};
    if (!bytes.levels)
        return FAIL_MEMORY(error);
    tonemap(image->pixels, settings, &bytes);
    for (size_t i = 0; i < 4 * pixel_count(image); i++)
        image->pixels[i] = (float)bytes.levels[i] / UINT8_MAX;
    free(bytes.levels);
    image->is_linear = false;
    return PHOTIC_OK;
}

/* Colour counts as far as it shows: not at all under an alpha of 0. */
static double visible_value(const compared *image, size_t pixel, size_t channel) {
    const float *rgba = image->pixels + 4 * pixel;
    return image->is_linear || channel == 3 ? rgba[channel] : (double)rgba[channel] * rgba[3];
}

static bool has_alpha(const compared *image) {
    for (size_t pixel = 0; pixel < pixel_count(image); pixel++)
        if (image->pixels[4 * pixel + 3] != 1)
            return true;
    return false;
}

/* Equal infinities, as in two depth passes, are no error. A NaN is an infinite one. */
static double absolute_error(double a, double b) {
    double gap = a == b ? 0 : fabs(a - b);
    return isnan(gap) ? INFINITY : gap;
}

/* Leaves each pixel's largest error in the first channel of `a`. */
static photic_difference measure(compared *a, const compared *b, double tolerance) {
    photic_difference found = {.width = a->width, .height = a->height};
    size_t channels = has_alpha(a) || has_alpha(b) ? 4 : 3;
    double sum = 0, squares = 0;
    for (size_t pixel = 0; pixel < pixel_count(a); pixel++) {
        double worst = 0;
        bool is_outlier = false;
        for (size_t c = 0; c < channels; c++) {
            double first = visible_value(a, pixel, c), second = visible_value(b, pixel, c);
            double gap = absolute_error(first, second);
            double scale = MAX(1, MIN(fabs(first), fabs(second)));
            is_outlier |= isinf(gap) || gap > tolerance * ROUNDING_SLACK * scale;
            worst = MAX(worst, gap);
            sum += isinf(gap) ? 0 : gap;
            squares += isinf(gap) ? 0 : gap * gap;
        }
        found.outliers += is_outlier;
        found.max = MAX(found.max, worst);
        a->pixels[4 * pixel] = (float)worst;
    }
    found.mean = sum / (double)(pixel_count(a) * channels);
    found.rmse = sqrt(squares / (double)(pixel_count(a) * channels));
    return found;
}

/* Black where the pictures agree, then through red and yellow to white at the largest error. The
 * square root keeps small errors in sight. */
static photic_status save_heat_map(compared *errors, const char *path, photic_error *error) {
    float largest = 0;
    for (size_t pixel = 0; pixel < pixel_count(errors); pixel++)
        if (isfinite(errors->pixels[4 * pixel]))
            largest = MAX(largest, errors->pixels[4 * pixel]);
    for (size_t pixel = 0; pixel < pixel_count(errors); pixel++) {
        float *rgba = errors->pixels + 4 * pixel;
        float heat = rgba[0] > 0 ? 3 * sqrtf(rgba[0] / largest) : 0;
        for (int c = 0; c < 3; c++)
            rgba[c] = MIN(MAX(heat - (float)c, 0), 1);
    }
    photic_picture map = {
        .width = errors->width, .height = errors->height, .color = errors->pixels};
    return photic_picture_save(&map, &(photic_settings){.tonemap = PHOTIC_TONEMAP_NONE}, path,
                               error);
}

static photic_status read_picture(const char *path, compared *picture, photic_error *error) {
    stored_image stored;
    TRY(stored_image_read(path, FORM_FLOATS, &stored, error));
    *picture = (compared){stored.width, stored.height, stored.pixels, stored.depth == DEPTH_FLOATS};
    return PHOTIC_OK;
}

static photic_status read_alike(const char *first, const char *second,
                                const photic_settings *settings, compared *a, compared *b,
                                photic_error *error) {
    TRY(read_picture(first, a, error));
    TRY(read_picture(second, b, error));
    if (a->width != b->width || a->height != b->height)
        return FAIL_INPUT(
            error, "the sizes differ: %s is %" PRIu32 "x%" PRIu32 " and %s is %" PRIu32 "x%" PRIu32,
            first, a->width, a->height, second, b->width, b->height);
    if (a->is_linear == b->is_linear)
        return PHOTIC_OK;
    return convert_to_levels(a->is_linear ? a : b, settings, error);
}

photic_status photic_compare(const char *first, const char *second, const photic_settings *settings,
                             double tolerance, const char *heat_map, photic_difference *difference,
                             photic_error *error) {
    if (!first || !second || !difference)
        return FAIL_INPUT(error, "photic_compare: an argument is NULL");
    if (!(tolerance >= 0))
        return FAIL_INPUT(error, "the tolerance must be 0 or more");
    TRY(tonemap_check(settings, error));
    compared a = {0}, b = {0};
    photic_status status = read_alike(first, second, settings, &a, &b, error);
    if (status == PHOTIC_OK)
        *difference = measure(&a, &b, tolerance);
    if (status == PHOTIC_OK && heat_map)
        status = save_heat_map(&a, heat_map, error);
    free(a.pixels);
    free(b.pixels);
    return status;
}
